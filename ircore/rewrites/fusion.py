"""`fuse-consumer`: compute an elementwise consumer of a tiled nest within the nest, tile by tile."""

from collections.abc import Sequence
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
        apply_patterns_greedily(module, [self.fuse_at_slice], self.rewriter, erase_dead=False)

    def fuse_at_slice(self, insert: Operation, rewriter: Rewriter) -> bool:
        if insert.name != "tensor.insert_slice":
            return False
        nest = self.tiled_nest(insert)
        if isinstance(nest, str):
            return rewriter.notify_match_failure(insert, nest)
        return any(self.fuse(nest, consumer) for consumer in nest.result.users)

    def tiled_nest(self, insert: Operation) -> TiledNest | str:
        """The nest whose tiles `insert` writes, or why there is none."""
        part, destination = insert.operands[:2]
        result = loops.result_for(destination)
        if result is None or loops.yielded_value(result) is not insert.result:
            return "the slice does not update a tensor that its loop carries"
        results = [result]

        def carries_on(outer: Operation) -> bool:
            following = loops.result_for(loops.initial_value(results[-1]))
            if (
                following is None
                or following.owner is not outer
                or not self.yields_inner_result(outer, results[-1])
            ):
                return False
            results.append(following)
            return True

        nest = loops.outer_loops_while(result.owner, carries_on)
        if loops.result_for(loops.initial_value(results[-1])) and not results[-1].uses:
            return "an outer loop does not yield the result of the loop within it"
        tile, whole = tiles.tile_of(insert), destination.type
        if (
            tile is None
            or not _is_static_tensor(destination)
            or part.type is not tiles.tile_type(destination, tile)
        ):
            return "the slice is strided or rank-reducing, or its tensor is not plain and static"
        assert isinstance(whole, ShapedType)
        if not self.covers_exactly(nest, tile, whole.shape):
            return "the tiles are not known to cover the tensor exactly once"
        return TiledNest(nest, results[-1], part, tile)

    def yields_inner_result(self, loop: Operation, inner: OpResult) -> bool:
        return loops.yields_inner_result(loop, inner)

    def covers_exactly(self, nest: list[Operation], tile: list[Span], shape: Sequence[int | None]) -> bool:
        return tiles.covers_exactly(nest, tile, shape)

    def fuse(self, nest: TiledNest, consumer: Operation) -> bool:
        refuse, outermost = self.rewriter.notify_match_failure, nest.loops[0]
        block = outermost.parent
        if not (
            block
            and runs_in_order(block)
            and consumer.parent is block
            and outermost.is_before_in_block(consumer)
        ):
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


def _is_static_tensor(value: Value) -> bool:
    type = value.type
    return (
        isinstance(type, ShapedType) and type.kind == "tensor" and None not in type.shape and not type.extras
    )


def elementwise_indexing(consumer: Operation, rank: int) -> list[Dimensions] | None:
    """For each operand, then each result that has no operand of its own; None unless elementwise."""
    shaped = [
        value
        for value in (*consumer.operands, *consumer.results)
        if value.type.text.startswith(("tensor", "memref"))
    ]
    if not rank or not consumer.results or not all(map(_is_static_tensor, shaped)):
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
