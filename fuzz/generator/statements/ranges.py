"""Values with known ranges, and comparisons that show what an analysis believes of them."""

from fuzz.generator.builder import Builder, is_buffer
from fuzz.generator.numbers import draw_number, related, width_of
from fuzz.generator.signatures import is_integer
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.spelling import predicate
from ircore import Attribute, Value
from ircore.attributes import IntegerAttr
from ircore.dialects.scalar import INTEGER_PREDICATES
from ircore.types import I1, I32, Type, element_type, with_element

_MAX_FOLDED = 8


def _unbounded(b: Builder) -> Value:
    type = b.scalar_type(is_integer, I32)
    return b.variable(type) if b.chance.odds(0.3) else b.argument(type)


@statement("arith.andi/mask", cost=2, pure=True, needs=is_integer)
def mask(b: Builder) -> None:
    """A few low bits, perhaps moved so that the range straddles zero or the end of the type."""
    value = _unbounded(b)
    width = width_of(value.type)
    ones = (1 << min(b.chance.pick((2, 1, 3, 4, 7, 8, 8, 15, 16, 31, 32)), max(width - 1, 1))) - 1
    moved = b.chance.odds(0.4) and b.allows("arith.addi")
    value = b.combine("arith.andi", value, ones, shown=not moved)
    if moved:
        offsets = (
            -(ones + 1) // 2,
            -ones - 1,
            1,
            1 << (width - 1),
            draw_number(b.chance, value.type, b.numbers),
        )
        b.combine("arith.addi", value, b.chance.pick(offsets), shown=True)


@statement(
    "arith.{minsi/bound,maxsi/bound,minui/bound,maxui/bound,ori/bound}", cost=2, pure=True, needs=is_integer
)
def bound(b: Builder, name: str) -> None:
    value = _unbounded(b)
    b.combine(name, value, b.constant(value.type), shown=True)


@statement("arith.maxsi/clamp", cost=4, pure=True, needs=is_integer)
def clamp(b: Builder) -> None:
    value = _unbounded(b)
    low, high = sorted(draw_number(b.chance, value.type, b.numbers) for _ in range(2))
    if b.allows("arith.minsi"):
        value = b.combine("arith.minsi", value, high)
    b.combine("arith.maxsi", value, low, shown=True)


@statement("arith.select/constants", cost=3, pure=True)
def either_constant(b: Builder) -> None:
    type = b.scalar_type()
    b.make("arith.select", [b.argument(I1), b.constant(type), b.constant(type)], type)


@statement("arith.cmpi/threshold", cost=2, pure=True, needs=is_integer)
def threshold(b: Builder) -> None:
    """A wrong range shows only when something folds on it, most surely at a value that is really reached."""

    def comparable(type: Type) -> bool:
        return is_integer(element_type(type)) and element_type(type) is not I1 and not is_buffer(type)

    value = b.recent(comparable) or _unbounded(b)
    element = element_type(value.type)
    for _ in range(b.chance.between(1, 2)):
        kind, case = b.chance.below(4), b.chance.pick(INTEGER_PREDICATES)
        if b.chance.odds(0.6) and isinstance(example := _example(b, value, {}), IntegerAttr):
            number, case = example.value, b.chance.pick(("eq", "eq", "sle", "sge", "ule", "uge"))
        elif kind == 0:
            number = 0
        elif kind < 3 and b.numbers:
            number = related(b.chance, width_of(element), b.numbers)
        else:
            number = draw_number(b.chance, element, b.numbers)
        operands = [value, b.constant(value.type, number)]
        b.make("arith.cmpi", operands, with_element(value.type, I1), predicate(case))


def _example(b: Builder, value: Value, known: dict[Value, Attribute | None]) -> Attribute | None:
    """What `value` is when the values that it starts from are at the ends of their types."""
    from oracles.semantics.folding import fold

    op = value.defining_op
    if value in known or len(known) > _MAX_FOLDED or not is_integer(value.type):
        return known.get(value)
    known[value] = None
    if op is None or op.regions:
        half = 1 << (width_of(value.type) - 1)
        known[value] = IntegerAttr(b.chance.pick((half, half - 1, -1, 0, half, 1)), value.type)
    elif not op.operands:
        known[value] = op.attr("value")
    else:
        operands = [example for operand in op.operands if (example := _example(b, operand, known))]
        if len(operands) == len(op.operands):
            known.update(zip(op.results, fold(op, operands) or ()))
    return known[value]


def compare(b: Builder, case: str, left: Value, right: Value, shown: bool = True) -> Value:
    return b.make("arith.cmpi", [left, right], I1, predicate(case), shown)


def condition(b: Builder) -> Value:
    """Something to branch on: often what an earlier branch tested, at times a constant."""
    known = b.recent(lambda type: type is I1, reach=10)
    if known is not None and known not in b.fragile:
        return known
    if b.chance.odds(0.35) and b.allows("arith.cmpi"):
        type = b.scalar_type(is_integer, I1)
        return compare(b, b.chance.pick(INTEGER_PREDICATES), b.variable(type), b.solid(type))
    return b.constant(I1) if b.chance.odds(b.palette.constants / 2) else b.argument(I1)
