"""`fuse-consumer`: compute an elementwise consumer of a tiled nest within the nest, tile by tile."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ircore.affine import Variable
from ircore.attributes import AffineMapAttr, ArrayAttr, IntegerAttr, enum_cases
from ircore.dialects import Effect, Trait, has_trait
from ircore.drivers import apply_patterns_greedily
from ircore.effects import conflict, ordering_effects, runs_in_order
from ircore.ir import Operation, OpResult, Value
from ircore.rewriter import Rewriter
from ircore.rewrites import loops, tiles
from ircore.rewrites.dependencies import move_value_definitions
from ircore.rewrites.rewrite import Rewrite
from ircore.rewrites.tiles import Span
from ircore.types import INDEX, ShapedType

Dimensions = tuple[int, ...]
"""The consumer's loop dimension that indexes each dimension of an operand."""


@dataclass(frozen=True)
class TiledNest:
    loops: list[Operation]
    """Outermost first."""
    result: OpResult
    """The tensor that the tiles make up."""
    part: Value
    """One trip's tile."""
    tile: list[Span]


class FuseConsumer(Rewrite):
    """Fuse an elementwise consumer into the tiled `scf.for` nest, of any depth, that makes its operand."""

    def run(self, module: Operation) -> None:
        self.exact: dict[Hashable, bool] = {}
        """Whether a tiling is exact: fusing adds slices to it, but leaves that as it was."""
        apply_patterns_greedily(module, [self.fuse_at_slice], self.rewriter, ["tensor.insert_slice"])

    def fuse_at_slice(self, insert: Operation, rewriter: Rewriter) -> bool:
        part, whole = insert.operands[:2]
        innermost, tile = loops.result_for(whole), tiles.tile_of(insert)
        if innermost is None or loops.yielded_value(innermost) is not insert.result:
            return rewriter.notify_match_failure(insert, "the slice does not update what its loop carries")
        shape = _static_shape(whole)
        if tile is None or shape is None or part.type is not tiles.tile_type(whole, tile):
            return rewriter.notify_match_failure(insert, "the slice is strided, rank-reducing or not static")
        nest, result = self.nest_around(innermost)
        if not result.uses and loops.result_for(loops.initial_value(result)):
            return rewriter.notify_match_failure(
                insert, "an outer loop does not yield the inner one's result"
            )
        tiling = insert.parent, len(nest), shape, *tile
        if tiling not in self.exact:
            self.exact[tiling] = self.covers_exactly(nest, tile, shape)
        if not self.exact[tiling]:
            return rewriter.notify_match_failure(insert, "the tiles may not cover the tensor exactly once")
        return any(self.fuse(TiledNest(nest, result, part, tile), consumer) for consumer in result.users)

    def nest_around(self, innermost: OpResult) -> tuple[list[Operation], OpResult]:
        """The loops that hand a tensor down to the innermost one and back up, and their last result."""
        results = [innermost]

        def carries_it(outer: Operation) -> bool:
            result = loops.result_for(loops.initial_value(results[-1]))
            if (
                result is None
                or result.owner is not outer
                or not self.yields_inner_result(outer, results[-1])
            ):
                return False
            results.append(result)
            return True

        return loops.outer_loops_while(innermost.owner, carries_it), results[-1]

    def yields_inner_result(self, loop: Operation, inner: OpResult) -> bool:
        return loops.yields_inner_result(loop, inner)

    def covers_exactly(self, nest: list[Operation], tile: list[Span], shape: Sequence[int | None]) -> bool:
        return tiles.covers_exactly(nest, tile, shape)

    def fuse(self, nest: TiledNest, consumer: Operation) -> bool:
        refuse, outermost = self.rewriter.notify_match_failure, nest.loops[0]
        if not _follows(consumer, outermost):
            return refuse(consumer, "the consumer does not follow the nest in its block")
        indexing = elementwise_indexing(consumer, len(nest.tile))
        if indexing is None:
            return refuse(consumer, f"'{consumer.name}' is not elementwise on static tensors")
        inputs = len(consumer.operands) - (len(consumer.results) if consumer.regions else 0)
        fused = [index for index, value in enumerate(consumer.operands) if value is nest.result]
        order = indexing[fused[0]]
        if len(order) != len(nest.tile) or any(
            index >= inputs or indexing[index] != order for index in fused
        ):
            return refuse(consumer, "the consumer needs more of the nest's result than one tile")
        if not _may_run_early(consumer, outermost):
            return refuse(consumer, "fusing would reorder effects")
        others = [value for value in consumer.operands if value is not nest.result]
        if not self.hoist([*others, *consumer.captured_values()], outermost):
            return False
        space = [nest.tile[order.index(dimension)] for dimension in range(len(order))]
        self.tile_into(nest, consumer, inputs, space, indexing)
        return True

    def hoist(self, values: list[Value], outermost: Operation) -> bool:
        return move_value_definitions(self.rewriter, values, outermost)

    def tile_into(
        self, nest: TiledNest, consumer: Operation, inputs: int, space: list[Span], indexing: list[Dimensions]
    ) -> None:
        """`space` is one trip's share of the consumer's iterations."""
        rewriter, count = self.rewriter, len(consumer.results)
        reads_tile = [value is nest.result for value in consumer.operands]
        rewriter.set_insertion_point(nest.loops[0])
        carried: Sequence[Value] = consumer.operands[inputs:] or [
            rewriter.create("tensor.empty", (), [result.type]).result for result in consumer.results
        ]
        longer = []
        for loop in nest.loops:
            longer.append(loops.add_carried_values(rewriter, loop, carried))
            carried = longer[-1].body.arguments[-count:]

        rewriter.set_insertion_point(longer[-1].body.terminator)
        spans = [[space[dimension] for dimension in dimensions] for dimensions in indexing]
        wholes = [*consumer.operands[:inputs], *carried][: len(consumer.operands)]
        operands = [
            nest.part if is_tile else tiles.extract_slice(rewriter, whole, tile) if tile else whole
            for whole, tile, is_tile in zip(wholes, spans, reads_tile)
        ]
        types = [tiles.tile_type(whole, tile) for whole, tile in zip(carried, spans[inputs:])]
        tiled = rewriter.create(
            consumer.name, operands, types, consumer.properties, consumer.attributes, len(consumer.regions)
        )
        results: Sequence[Value] = [
            tiles.insert_slice(rewriter, part, whole, tile)
            for part, whole, tile in zip(tiled.results, carried, spans[inputs:])
        ]
        for region, new_region in zip(consumer.regions, tiled.regions):
            rewriter.inline_region_before(region, new_region)
        self.offset_indices(tiled, space)

        for loop in reversed(longer):
            loops.yield_also(rewriter, loop, results)
            results = loop.results[-count:]
        rewriter.replace_op(consumer, results)

    def offset_indices(self, tiled: Operation, space: list[Span]) -> None:
        """A `linalg.index` now counts from the tile's corner."""
        rewriter = self.rewriter
        for op in tiled.walk():
            if op.name == "linalg.index":
                offset = space[op.require("dim", IntegerAttr).value].offset
                rewriter.set_insertion_point_after(op)
                if isinstance(offset, int):
                    constant = {"value": IntegerAttr(offset, INDEX)}
                    offset = rewriter.create("arith.constant", (), [INDEX], constant).result
                total = rewriter.create("arith.addi", (op.result, offset), [INDEX])
                rewriter.replace_all_uses_except(op.result, total.result, total)


def _static_shape(value: Value) -> tuple[int | None, ...] | None:
    """None unless the value is a static tensor with no encoding."""
    type = value.type
    if not isinstance(type, ShapedType) or type.kind != "tensor" or type.extras or None in type.shape:
        return None
    return type.shape


def elementwise_indexing(consumer: Operation, rank: int) -> list[Dimensions] | None:
    """For each operand, then each result that has no operand of its own; None unless elementwise."""
    shaped = [
        value
        for value in (*consumer.operands, *consumer.results)
        if value.type.text.startswith(("tensor", "memref"))
    ]
    if not rank or not consumer.results or None in map(_static_shape, shaped):
        return None
    if has_trait(consumer, Trait.ELEMENTWISE):
        return [
            tuple(range(rank)) if value in shaped else () for value in (*consumer.operands, *consumer.results)
        ]
    if consumer.name != "linalg.generic" or any(
        op.name.startswith("linalg.") and op.regions for op in consumer.walk()[1:]
    ):
        return None
    iterators = consumer.require("iterator_types", ArrayAttr).items
    if [enum_cases(iterator) for iterator in iterators] != [["parallel"]] * rank:
        return None
    indexing = []
    for function in consumer.require("indexing_maps", ArrayAttr).items:
        assert isinstance(function, AffineMapAttr)
        indexing.append(tuple(result.position for result in function.results if isinstance(result, Variable)))
        if len(set(indexing[-1])) != len(function.results):
            return None
    whole_results = all(len(dimensions) == rank for dimensions in indexing[-len(consumer.results) :])
    return indexing if whole_results else None


def _follows(consumer: Operation, outermost: Operation) -> bool:
    block = outermost.parent
    if block is None or consumer.parent is not block:
        return False
    return runs_in_order(block) and outermost.is_before_in_block(consumer)


def _may_run_early(consumer: Operation, outermost: Operation) -> bool:
    """Whether the consumer's work may be spread through the nest, ahead of the ops between the two."""
    work = consumer.body if consumer.regions else [consumer]
    effects = Effect.NONE
    for op in work:
        effects |= Effect.NONE if op.name == "linalg.index" else ordering_effects(op)
    if effects & ~Effect.UNDEFINED:
        return False
    between: Operation | None = outermost
    while effects and between is not None and between is not consumer:
        if conflict(effects, ordering_effects(between)):
            return False
        between = between.next
    return True
