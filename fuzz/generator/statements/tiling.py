"""Tiled `scf.for` nests on tensors, each followed by an elementwise consumer."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.generator.builder import Builder
from fuzz.generator.statements.buffers import allocate
from fuzz.generator.statements.flow import constant_bounds
from fuzz.generator.statements.linalg import Operand, drawn_body, generic, input_for
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.slices import Slice, extract_slice, insert_slice, read_element, reshaped
from fuzz.generator.statements.spelling import dims
from ircore import Value
from ircore.types import INDEX, ShapedType, element_type

_FLAWS = ("partial", "empty", "overlap", "inner-init", "other-target", "unyielded", "unyielded", "unyielded")


@dataclass(frozen=True)
class _Loop:
    dim: int
    extent: int
    step: int
    in_tiles: bool = False
    """It counts tiles, so that an offset is the counter times the step."""


@dataclass(frozen=True)
class _Tiling:
    loops: Sequence[_Loop]
    """Outermost first. Two loops on one dimension are two levels of tiles."""
    sizes: Sequence[int]
    dropped: Sequence[int]
    cell: Value | None
    """Memory that the producer reads or writes."""
    flaw: str | None


@statement("tensor.insert_slice/tiled", cost=14, nests=True)
def exact(b: Builder) -> None:
    """The tiles cover the tensor once, as they do after tiling."""
    _nest_with_consumer(b, None)


@statement("tensor.insert_slice/mistiled", cost=14, nests=True)
def flawed(b: Builder) -> None:
    """It looks like a tiling, but is none in one respect."""
    _nest_with_consumer(b, b.chance.pick(_FLAWS))


def _nest_with_consumer(b: Builder, flaw: str | None) -> None:
    chance, element = b.chance, b.scalar_type()
    rank = chance.pick((2, 1, 2, 2, 3))
    sizes = [chance.pick((2, 1, 2) if rank < 3 else (1, 2, 1)) for _ in range(rank)]
    tiled = chance.sample(range(rank), rank - (rank > 1 and chance.odds(0.25)))
    shape = [size * (chance.pick((2, 2, 1)) if dim in tiled else 1) for dim, size in enumerate(sizes)]
    loops = [_Loop(dim, shape[dim], sizes[dim], chance.odds(0.15)) for dim in tiled]
    if len(loops) == 1 and (flaw or chance.odds(0.5)):
        loops.insert(0, _Loop(tiled[0], 2 * loops[0].extent, loops[0].extent))
        shape[tiled[0]] *= 2
    units = [dim for dim, size in enumerate(sizes) if size == 1]
    dropped = units if rank > 1 and len(units) == 1 and chance.odds(0.2) else []
    cell = allocate(b, ShapedType("memref", (), element), "memref.alloca") if chance.odds(0.15) else None
    type = ShapedType("tensor", shape, element)
    inits = [b.argument(type, fresh=True) for _ in range(1 + chance.odds(0.2))]
    results = _loops(b, _Tiling(loops, sizes, dropped, cell, flaw), inits, inits, {})

    # What stands between the nest and its consumer decides whether either can move to the other.
    if cell is not None:
        b.emit("memref.store", [b.argument(element), cell]) if chance.odds(0.7) else read_element(b, cell)
    if chance.odds(0.15):
        read_element(b, chance.pick(results))
    if chance.odds(0.25):
        b.fill(chance.between(1, 2))
    _consumer(b, results, shape)


def _loops(
    b: Builder,
    tiling: _Tiling,
    inits: Sequence[Value],
    outermost: Sequence[Value],
    offsets: dict[int, Value],
    depth: int = 0,
) -> Sequence[Value]:
    chance, loop, flaw = b.chance, tiling.loops[depth], tiling.flaw
    is_innermost = depth == len(tiling.loops) - 1
    upper, step = (loop.extent // loop.step, 1) if loop.in_tiles else (loop.extent, loop.step)
    if is_innermost and flaw in ("partial", "empty"):
        upper = upper - step if flaw == "partial" else 0
    if is_innermost and flaw == "overlap":
        upper, step = upper - step + 1, 1
    bounds = constant_bounds(b, INDEX, 0, upper, step)
    types = [value.type for value in inits]
    with b.nested([INDEX, *types], bounds.trips) as (region, (counter, *carried)):
        b.hide_from(b.scope_start)
        offset = b.combine("arith.muli", counter, loop.step) if loop.in_tiles else counter
        if loop.dim in offsets:
            offset = b.combine("arith.addi", offsets[loop.dim], offset)
        offsets = {**offsets, loop.dim: offset}
        if is_innermost:
            part = Slice(
                [offsets.get(dim, 0) for dim in range(len(tiling.sizes))],
                tiling.sizes,
                [1] * len(tiling.sizes),
                tiling.dropped,
            )
            targets = outermost if flaw == "other-target" else carried
            tiles = [_tile(b, tiling, part, target) for target in carried]
            values: Sequence[Value] = [
                insert_slice(b, *pair, part, shown=False) for pair in zip(tiles, targets)
            ]
        else:
            values = _loops(
                b, tiling, outermost if flaw == "inner-init" else carried, outermost, offsets, depth + 1
            )
            if flaw == "unyielded" and not depth:
                values = chance.pick((carried, outermost, values[::-1] if len(values) > 1 else carried))
            elif chance.odds(0.1):
                b.combine("arith.addi", counter, counter)
        b.emit("scf.yield", values)
    return b.emit("scf.for", [*bounds[:3], *inits], types, regions=[region], shown=False).results


def _tile(b: Builder, tiling: _Tiling, part: Slice, carried: Value) -> Value:
    type = reshaped(carried, part.shape)
    if tiling.cell is not None:
        element = read_element(b, tiling.cell)
        if b.chance.odds(0.3):
            b.emit("memref.store", [b.argument(element.type), tiling.cell])
        return b.make("tensor.splat", [element], type, shown=False)
    tile = extract_slice(b, b.argument(carried.type), part, shown=False)
    if b.chance.odds(0.3):
        loops, reads = dims(range(len(part.shape))), b.chance.odds(0.5)
        output = extract_slice(b, carried, part, shown=False)
        generic(
            b,
            [(tile, loops)],
            [(output, loops)],
            ["parallel"] * len(loops),
            drawn_body(b, len(loops), 1, reads),
        )
        return b.visible[-1]
    return tile


def _consumer(b: Builder, results: Sequence[Value], shape: Sequence[int]) -> None:
    chance, rank = b.chance, len(shape)
    source, element = chance.pick(results), element_type(results[0].type)
    straight = list(range(rank))
    inputs: list[Operand] = [(source, dims(straight))]
    if chance.odds(0.2):  # the nest is read twice, perhaps through another map
        order = straight[::-1] if list(shape) == list(shape)[::-1] and chance.odds(0.6) else straight
        inputs.append((chance.pick(results), dims(order)))
    elif chance.odds(0.3):
        inputs.append(input_for(b, "tensor", shape, element))
    order = chance.shuffled(straight) if chance.odds(0.25) else straight
    output = b.argument(ShapedType("tensor", [shape[loop] for loop in order], element), fresh=True)
    if order == straight and chance.odds(0.05):
        output = chance.pick(results)
    body = drawn_body(b, rank, 1, reads_outputs=chance.odds(0.3))
    generic(b, chance.shuffled(inputs), [(output, dims(order))], ["parallel"] * rank, body)
    b.show(value for value in results if not value.uses or chance.odds(0.1))
