"""Affine nests whose loads and stores depend on each other, within a nest and between nests."""

from collections.abc import Sequence

from fuzz.generator.builder import Builder
from fuzz.generator.statements.affine_maps import MapOperands, expression, plus, times
from fuzz.generator.statements.buffers import INTEGER_UPDATES, buffer
from fuzz.generator.statements.flow import accumulated, initial_values, next_values, outcomes
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.scalar import converted
from fuzz.generator.statements.slices import shape_of
from fuzz.generator.statements.spelling import affine_for_properties, affine_map, listed
from fuzz.generator.statements.structured import alternatives, types_of
from ircore import Value
from ircore.affine import header_text
from ircore.attributes import DenseElementsAttr
from ircore.types import I32, INDEX, IntegerType, ShapedType, element_type

_UNKNOWN_RANGE = (0, 1)
"""A counter with a dynamic bound is taken to be this small, and other inputs run out of bounds."""


def _subscript(b: Builder, operands: MapOperands, size: int, natural: Value | None) -> object:
    """An expression of the counters that stays below `size`."""
    chance = b.chance
    if natural is None or chance.odds(0.12):
        return chance.below(size)
    counter = chance.pick(b.affine_dims) if chance.odds(0.15) else natural
    text, (low, high) = operands.dim(counter), b.ranges.get(counter, _UNKNOWN_RANGE)
    kind = chance.below(16)
    if kind == 12:
        text, low, high = times(text, -1), -high, -low
    elif kind == 13:
        text, low, high = times(text, 2), 2 * low, 2 * high
    elif kind == 14:
        text, low, high = f"{text} floordiv 2", low // 2, high // 2
    elif kind == 15 and (other := chance.pick(b.affine_dims)) is not counter:
        other_low, other_high = b.ranges.get(other, _UNKNOWN_RANGE)
        text, low, high = f"{text} + {operands.dim(other)}", low + other_low, high + other_high
    if high - low >= size or (counter not in b.ranges and not b.risk):
        return f"({text}) mod {size}" if size > 1 else 0
    aligned = low >= 0 and high < size and chance.odds(0.4)
    return text if aligned else plus(text, chance.between(-low, size - 1 - high))


def _access(b: Builder, target: Value) -> tuple[list[Value], str]:
    """The innermost counters run along the last dimensions, mostly."""
    shape, operands = shape_of(target), MapOperands()
    padded: list[Value | None] = [None] * len(shape)
    natural = [*padded, *b.affine_dims][len(b.affine_dims) :]
    if len(b.affine_dims) != len(shape) and b.chance.odds(0.4) and b.affine_dims:
        natural = [b.chance.pick(b.affine_dims) for _ in shape]
    subscripts = [_subscript(b, operands, size, counter) for size, counter in zip(shape, natural)]
    return [target, *operands.values], f"map = {operands.map(subscripts)}"


def _load_from(b: Builder, source: Value) -> Value:
    operands, properties = _access(b, source)
    return b.make("affine.load", operands, element_type(source.type), properties)


def _store_to(b: Builder, target: Value, value: Value) -> None:
    operands, properties = _access(b, target)
    b.emit("affine.store", [value, *operands], (), properties)


@statement("affine.load")
def load(b: Builder) -> None:
    _load_from(b, buffer(b))


@statement("affine.store")
def store(b: Builder) -> None:
    target = buffer(b)
    _store_to(b, target, *outcomes(b, [element_type(target.type)]))


def _update(b: Builder, buffers: Sequence[Value]) -> None:
    """`a[...] = f(a[...], b[...])`."""
    target = b.chance.pick(buffers)
    for _ in range(b.chance.pick((1, 1, 2, 0))):
        _load_from(b, b.chance.pick(buffers))
    b.fill(b.chance.below(3), pure=not b.chance.odds(0.3))
    (value,) = outcomes(b, [element_type(target.type)])
    # A mere copy would often hide the order of the trips.
    _store_to(b, target, accumulated(b, value) if b.chance.odds(0.6) else value)


def _bounds(b: Builder, extent: int) -> tuple[str, str, list[list[Value]], tuple[int, int] | None]:
    """The two maps, their operands, and the counter's range if it is known."""
    chance, lower, upper = b.chance, MapOperands(), MapOperands()
    low, high = chance.pick((0, 0, 0, 1)), extent
    kind = chance.below(14)
    first: list[object] = [low]
    if kind < 8:
        high = extent - chance.pick((0, 0, 1, 2))
    elif kind == 8:
        first = [low := chance.between(-2, 2)]
        high = low + chance.between(-1, 2)
    last: list[object] = [high]
    outer = [counter for counter in b.affine_dims if counter in b.ranges]
    if kind in (9, 10) and outer:  # a triangle, or a tile of the outer loop
        counter = chance.pick(outer)
        least, greatest = b.ranges[counter]
        if chance.odds(0.5):
            first, low = [lower.dim(counter)], least
        if chance.odds(0.6):
            reach = chance.between(0, 2)
            last = [plus(upper.dim(counter), reach), *last][: chance.between(1, 2)]
            high = greatest + reach if len(last) == 1 else high
    elif kind == 11:
        first = [low, lower.symbol(b.argument(INDEX))]
    elif kind >= 12:
        last = [upper.symbol(b.argument(INDEX)), high]
        if b.risk and chance.odds(0.6):
            return lower.map(first), upper.map(last[:1]), [lower.values, upper.values], None
    return lower.map(first), upper.map(last), [lower.values, upper.values], (low, max(low, high - 1))


def _loops(
    b: Builder, extents: Sequence[int], buffers: Sequence[Value], inits: Sequence[Value]
) -> Sequence[Value]:
    chance = b.chance
    lower, upper, (lower_operands, upper_operands), known = _bounds(b, extents[0])
    step = chance.pick((1, 1, 1, 1, 1, 2, 3))
    with b.nested([INDEX, *types_of(inits)], extents[0]) as (region, (counter, *carried)):
        b.affine_dims.append(counter)
        if known:
            b.ranges[counter] = known
        if len(extents) > 1:
            if buffers and chance.odds(0.12):
                _update(b, buffers)
            values = _loops(b, extents[1:], buffers, carried)
            if buffers and chance.odds(0.12):
                _update(b, buffers)
        else:
            if not buffers:
                b.fill_some()
            elif carried:
                _load_from(b, chance.pick(buffers))
            for _ in range(chance.pick((0, 1) if carried else (1, 1, 1, 2)) if buffers else 0):
                _update(b, buffers)
            values = next_values(b, carried)
        b.emit("affine.yield", values)
        b.affine_dims.pop()
    properties = affine_for_properties(
        lower, upper, step, (len(lower_operands), len(upper_operands), len(inits))
    )
    return b.emit(
        "affine.for", [*lower_operands, *upper_operands, *inits], types_of(inits), properties, [region]
    ).results


def _nest(b: Builder, depth: int, carries: bool) -> None:
    buffers = [buffer(b) for _ in range(b.chance.between(1, 2))]
    shape = shape_of(buffers[0])
    extents = [3, 2, 3, *shape][-(depth or max(len(shape), 1)) :]
    inits = [b.operand(element_type(buffers[0].type)) for _ in range(b.chance.between(1, 2) * carries)]
    _loops(b, extents, buffers, inits)


@statement("affine.for", cost=6, nests=True)
def over_buffers(b: Builder) -> None:
    """One loop for each dimension of a buffer."""
    _nest(b, depth=0, carries=False)


@statement("affine.for/nest", cost=8, nests=True)
def deep_nest(b: Builder) -> None:
    _nest(b, depth=2 + (b.trips == 1 and b.chance.odds(0.1)), carries=b.chance.odds(0.2))


@statement("affine.for/reduction", cost=6, nests=True)
def reduction(b: Builder) -> None:
    _nest(b, depth=1, carries=True)


@statement("affine.for/values", cost=4, nests=True)
def over_values(b: Builder) -> None:
    _loops(b, [b.chance.between(1, 5) for _ in range(b.chance.pick((1, 1, 2)))], (), initial_values(b, 0))


@statement("affine.parallel", cost=5, nests=True)
def parallel(b: Builder) -> None:
    """Its body only computes, and its reduction is on integers, so the order of the trips is free."""
    chance, type = b.chance, b.scalar_type(lambda type: isinstance(type, IntegerType), I32)
    rank, operands = chance.pick((1, 1, 2)), MapOperands()
    lows = [chance.pick((0, 0, 1, -2)) for _ in range(rank)]
    highs: list[list[object]] = [[low + chance.between(0, 4)] for low in lows]
    if chance.odds(0.3):
        highs[0].append(operands.symbol(b.argument(INDEX)))
    with b.nested([INDEX] * rank, trips=8) as (region, counters):
        b.show(filter(None, [converted(b, chance.pick(counters), type)]))
        b.fill(chance.below(3), pure=True)
        b.emit("affine.yield", outcomes(b, [type]))
    groups = DenseElementsAttr(map(len, highs), ShapedType("tensor", [rank], I32))
    upper = operands.map([each for high in highs for each in high])
    properties = listed(
        [
            f"lowerBoundsGroups = dense<1> : tensor<{rank}xi32>, lowerBoundsMap = {affine_map(0, lows)}",
            f"upperBoundsGroups = {groups}, upperBoundsMap = {upper}",
            f"reductions = [{INTEGER_UPDATES[chance.pick(('addi', 'muli', 'ori', 'andi'))]}]",
            f"steps = {[chance.pick((1, 1, 2, 3)) for _ in lows]}",
        ]
    )
    b.emit("affine.parallel", operands.values, [type], properties, [region])


@statement("affine.if", cost=3, nests=True)
def branch(b: Builder) -> None:
    chance, operands = b.chance, MapOperands()
    variables = [operands.dim(counter) for counter in chance.sample(b.affine_dims, chance.between(1, 2))]
    if not variables or chance.odds(0.3):
        variables.append(
            operands.symbol(b.argument(INDEX) if chance.odds(0.85) else b.constant(INDEX, chance.below(5)))
        )
    sides = (expression(b, variables, chance.below(3)) for _ in range(chance.between(1, 2)))
    constraints = listed(
        f"{plus(side, chance.between(-3, 2))} {chance.pick(('>=', '>=', '=='))} 0" for side in sides
    )
    regions, types = alternatives(b, 2, "affine.yield")
    if not types and chance.odds(0.5):
        regions[1].blocks[0].erase()
    header = header_text(len(operands.dims), len(operands.symbols))
    b.emit(
        "affine.if", operands.values, types, f"condition = affine_set<{header} : ({constraints})>", regions
    )
