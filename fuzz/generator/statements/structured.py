"""`scf` branches and sequential loops."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzz.generator.builder import Builder
from fuzz.generator.signatures import is_integer
from fuzz.generator.statements.flow import (
    Bounds,
    accumulated,
    counter_type,
    draw_bounds,
    initial_values,
    next_values,
    outcomes,
    result_values,
    small_value,
)
from fuzz.generator.statements.ranges import compare, condition
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.spelling import array
from ircore import Region, Value
from ircore.types import INDEX, Type


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def alternatives(b: Builder, count: int, terminator: str = "scf.yield") -> tuple[list[Region], list[Type]]:
    """Regions that all yield the same types, and those types."""
    regions: list[Region] = []
    types: list[Type] = []
    for _ in range(count):
        with b.nested() as (region, _):
            b.fill_some()
            values = outcomes(b, types) if regions else result_values(b)
            b.emit(terminator, values)
        regions.append(region)
        types = types_of(values)
    return regions, types


@statement("scf.if", cost=3, nests=True)
def branch(b: Builder) -> None:
    test = condition(b)
    regions, types = alternatives(b, 2)
    if not types and b.chance.odds(0.5):
        regions[1].blocks[0].erase()
    b.emit("scf.if", [test], types, regions=regions)


@statement("scf.if/guard", cost=6, nests=True, needs=is_integer)
def guarded_division(b: Builder) -> None:
    """An op that is defined only under the branch around it."""
    names = [name for name in ("arith.divui", "arith.remui", "arith.divsi", "arith.remsi") if b.allows(name)]
    type = counter_type(b)
    dividend, divisor = b.operand(type), b.variable(type)
    test = compare(b, "sgt", divisor, b.constant(type, 0))
    with b.nested() as (then, _):
        b.emit("scf.yield", [b.combine(b.chance.pick(names), dividend, divisor) if names else divisor])
    with b.nested() as (otherwise, _):
        b.emit("scf.yield", outcomes(b, [type]))
    b.emit("scf.if", [test], [type], regions=[then, otherwise])


@statement("scf.index_switch", cost=4, nests=True, needs=is_integer)
def switch(b: Builder) -> None:
    flag = b.solid(INDEX)
    cases = b.chance.sample(dict.fromkeys((0, 1, 2, -1, 5, 1 << 32, *b.numbers[-2:])), b.chance.below(4))
    cases = [case for case in cases if -(1 << 63) <= case < (1 << 63) - 2]
    regions, types = alternatives(b, len(cases) + 1)
    b.emit("scf.index_switch", [flag], types, f"cases = {array(cases)}", regions)


@statement("scf.execute_region", cost=3, nests=True)
def execute_region(b: Builder) -> None:
    with b.nested(may_branch=True) as (region, _):
        b.fill_some(1)
        values = result_values(b)
        b.emit("scf.yield", values)
    b.emit("scf.execute_region", (), types_of(values), regions=[region])


def for_nest(
    b: Builder, bounds: Sequence[Bounds], inits: Sequence[Value], properties: str = ""
) -> Sequence[Value]:
    """Perfectly nested loops that carry `inits` to a drawn body."""
    loop, *inner = bounds
    with b.nested([loop.lower.type, *types_of(inits)], loop.trips) as (region, (counter, *carried)):
        if loop.range:
            b.ranges[counter] = loop.range
        if inner:
            values = for_nest(b, inner, carried, properties)
            if len(values) > 1 and b.chance.odds(0.2):
                values = [b.chance.pick([v for v in (*values, *carried) if v.type is w.type]) for w in values]
        else:
            if b.chance.odds(0.5):
                b.show([counter])  # newest, so that the body starts from it
            b.fill_some(0 if inits else 1)
            values = next_values(b, carried)
        b.emit("scf.yield", values)
    return b.emit("scf.for", [*loop[:3], *inits], types_of(inits), properties, [region]).results


@statement("scf.for", cost=6, nests=True)
def index_loop(b: Builder) -> None:
    for_nest(b, [draw_bounds(b, INDEX)], initial_values(b, 0))


@statement("scf.for/integer", cost=6, nests=True)
def integer_loop(b: Builder) -> None:
    for_nest(b, [draw_bounds(b, counter_type(b))], initial_values(b, 0))


@statement("scf.for/unsigned", cost=6, nests=True)
def unsigned_loop(b: Builder) -> None:
    type = counter_type(b)
    bounds = [draw_bounds(b, type, unsigned=True) for _ in range(b.chance.pick((1, 1, 1, 2)))]
    for_nest(b, bounds, initial_values(b), "unsignedCmp")


@statement("scf.for/nest", cost=9, nests=True)
def perfect_nest(b: Builder) -> None:
    type = counter_type(b) if b.chance.odds(0.25) and b.allows("scf.for/integer") else INDEX
    outer_trips, bounds = b.trips, list[Bounds]()
    while len(bounds) < 2 or (len(bounds) == 2 and b.trips < 10 and b.chance.odds(0.2)):
        bounds.append(draw_bounds(b, type))
        b.trips *= max(bounds[-1].trips, 1)
    b.trips = outer_trips
    for_nest(b, bounds, initial_values(b, 0))


class _Counter(NamedTuple):
    start: Value
    limit: Value
    step: int

    def stepped(self, b: Builder, value: Value) -> Value:
        return b.combine("arith.addi", value, self.step)

    def test(self, b: Builder, value: Value) -> Value:
        low, high = (value, self.limit) if self.step > 0 else (self.limit, value)
        return compare(b, "sgt", high, low) if b.chance.odds(0.25) else compare(b, "slt", low, high)


def _draw_counter(b: Builder) -> _Counter:
    chance, type = b.chance, counter_type(b)
    start = small_value(b, type) if chance.odds(0.4) else b.constant(type, chance.pick((0, 0, 1, -2, 5)))
    limit = b.constant(type, chance.between(-1, 6)) if chance.odds(0.4) else small_value(b, type)
    is_small = limit.defining_op is not None and limit.defining_op.name != "affine.min"
    # A long step could jump over the end of the type, and the loop would never stop.
    step = chance.pick((1, 1, 2, 3, 4)) if is_small else 1
    return _Counter(start, limit, -step if chance.odds(0.15) else step)


@statement("scf.while/counted", cost=8, nests=True)
def counted_while(b: Builder) -> None:
    """An `scf.for` in disguise."""
    counter = _draw_counter(b)
    inits = initial_values(b, 0)[:2]
    place = b.chance.between(0, len(inits))
    inits.insert(place, counter.start)
    with b.nested(types_of(inits)) as (before, arguments):
        b.emit("scf.condition", [counter.test(b, arguments[place]), *arguments])
    with b.nested(types_of(inits), trips=5) as (after, arguments):
        b.fill_some()
        values = next_values(b, [*arguments[:place], *arguments[place + 1 :]])
        values.insert(place, counter.stepped(b, arguments[place]))
        b.emit("scf.yield", values)
    b.emit("scf.while", inits, types_of(inits), regions=[before, after])


@statement("scf.while", cost=8, nests=True)
def while_loop(b: Builder) -> None:
    """Both regions work. Beside the counter, values are carried, forwarded, dropped and repeated."""
    chance, counter = b.chance, _draw_counter(b)
    inits, steps_first = initial_values(b, 0)[:2], chance.odds(0.25)
    with b.nested(types_of([counter.start, *inits]), trips=5) as (before, (count, *carried)):
        count = counter.stepped(b, count) if steps_first else count
        test = counter.test(b, count)
        b.fill_some(chance.pick((3, 0, 1)))
        computed = result_values(b, 2)
        repeated = chance.sample([*computed, *computed, *carried, count, test], chance.pick((0, 1, 1, 2)))
        kept = [value for value in carried if value not in computed and not chance.odds(0.3)]
        forwarded = chance.shuffled([count, *kept, *computed, *repeated])
        b.emit("scf.condition", [test, *forwarded])
    with b.nested(types_of(forwarded), trips=5) as (after, arguments):
        count = arguments[forwarded.index(count)]
        if chance.odds(0.15):  # the loop's own test, or a relative of it
            compare(b, chance.pick(("slt", "sge", "sgt", "sle", "ult")), count, counter.limit)
        b.fill_some()
        values = [
            accumulated(b, value) if chance.odds(0.5) else value for value in outcomes(b, types_of(inits))
        ]
        b.emit("scf.yield", [count if steps_first else counter.stepped(b, count), *values])
    b.emit("scf.while", [counter.start, *inits], types_of(forwarded), regions=[before, after])
