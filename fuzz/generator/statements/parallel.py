"""`scf.parallel`. No two trips race, and no result depends on their order."""

from collections.abc import Callable, Sequence

from fuzz.generator.builder import Builder
from fuzz.generator.statements.buffers import INTEGER_UPDATES, allocate
from fuzz.generator.statements.flow import Bounds, accumulated, constant_bounds, draw_bounds
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.scalar import converted
from fuzz.generator.statements.spelling import segments
from ircore import Value
from ircore.types import I32, INDEX, IntegerType, ShapedType, Type

_REDUCERS = (
    "arith.addi",
    "arith.addi",
    "arith.xori",
    "arith.muli",
    "arith.maxsi",
    "arith.minui",
    "arith.ori",
)


def _parallel(
    b: Builder,
    bounds: Sequence[Bounds],
    inits: Sequence[Value],
    body: Callable[[Sequence[Value]], Sequence[Value]],
) -> None:
    """`body` gets the counters, and gives a term for each reduction."""
    with b.nested([INDEX] * len(bounds), trips=12) as (region, counters):
        terms, reducers = body(counters), []
        for term in terms:
            with b.nested([term.type] * 2) as (reducer, (left, right)):
                b.emit("scf.reduce.return", [b.combine(b.chance.pick(_REDUCERS), left, right)])
            reducers.append(reducer)
        b.emit("scf.reduce", terms, regions=reducers)
    operands = [value for part in zip(*(loop[:3] for loop in bounds)) for value in part]
    properties = segments(*[len(bounds)] * 3, len(inits))
    b.emit("scf.parallel", [*operands, *inits], [value.type for value in inits], properties, [region])


def _any_bounds(b: Builder) -> list[Bounds]:
    return [draw_bounds(b, INDEX) for _ in range(b.chance.pick((1, 1, 2)))]


def _fixed_type(b: Builder) -> Type:
    return b.scalar_type(lambda type: isinstance(type, IntegerType) and type.width > 4, I32)


def _term(b: Builder, counters: Sequence[Value], type: Type) -> Value:
    """Something that differs from trip to trip."""
    if b.chance.odds(0.25):
        return b.operand(type)
    mixed = counters[0]
    for counter in counters[1:]:
        mixed = b.combine("arith.addi", b.combine("arith.muli", mixed, 7), counter)
    value = converted(b, mixed, type) or b.operand(type)
    b.show([value])
    b.fill(b.chance.below(3), pure=True)
    return b.visible[-1] if b.visible[-1].type is type else value


@statement("scf.parallel", cost=9, nests=True)
def reduction(b: Builder) -> None:
    types = [b.chance.pick((INDEX, _fixed_type(b))) for _ in range(b.chance.pick((1, 1, 2)))]
    bounds, inits = _any_bounds(b), [b.operand(type) for type in types]
    _parallel(b, bounds, inits, lambda counters: [_term(b, counters, type) for type in types])


@statement("scf.parallel/atomic", cost=9, nests=True)
def atomic_updates(b: Builder) -> None:
    """The old value that an update gives depends on the order, so nothing uses it."""
    type = _fixed_type(b)
    cell = allocate(b, ShapedType("memref", (), type))
    kind = INTEGER_UPDATES[b.chance.pick(("addi", "addi", *INTEGER_UPDATES))]

    def body(counters: Sequence[Value]) -> Sequence[Value]:
        b.make(
            "memref.atomic_rmw", [_term(b, counters, type), cell], type, f"kind = {kind} : i64", shown=False
        )
        return ()

    _parallel(b, _any_bounds(b), (), body)
    b.make("memref.load", [cell], type)


@statement("scf.parallel/buffers", cost=14, nests=True)
def producers_and_consumers(b: Builder) -> None:
    """Loops over one space. Each writes one local buffer, a different element each trip, and reads
    the other buffer anywhere."""
    chance, element = b.chance, b.scalar_type()
    rank, extent = chance.pick((1, 1, 2)), chance.between(2, 3)
    type = ShapedType("memref", [extent + 1] * rank, element)
    buffers = [allocate(b, type) for _ in range(2)]
    bounds = [constant_bounds(b, INDEX, 0, extent, chance.pick((1, 1, 1, 2))) for _ in range(rank)]

    def place(counters: Sequence[Value]) -> list[Value]:
        order = chance.shuffled(counters) if chance.odds(0.2) else counters
        return [b.combine("arith.addi", counter, 1) if chance.odds(0.2) else counter for counter in order]

    def body(counters: Sequence[Value]) -> Sequence[Value]:
        target, source = chance.shuffled(buffers)
        written = place(counters)
        if chance.odds(0.3):
            b.make("memref.load", [target, *written], element)
        read = (
            [b.constant(INDEX, chance.below(extent)) for _ in counters]
            if chance.odds(0.15)
            else place(counters)
        )
        value = b.make("memref.load", [source, *read], element)
        b.emit("memref.store", [accumulated(b, value), target, *written])
        return ()

    for _ in range(chance.pick((2, 2, 1, 3))):
        _parallel(b, bounds, (), body)
    for value in buffers:
        b.emit("memref.copy", [value, b.argument(type, fresh=True)])
