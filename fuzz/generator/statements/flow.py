"""What all loops and branches share: bounds, and the values that flow into and out of regions."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzz.generator.builder import Builder, is_buffer
from fuzz.generator.numbers import width_of
from fuzz.generator.signatures import is_float, is_integer
from fuzz.generator.statements.scalar import converted
from fuzz.generator.statements.spelling import affine_map
from ircore import Value
from ircore.types import INDEX, Type, element_type


class Bounds(NamedTuple):
    lower: Value
    upper: Value
    step: Value
    trips: int
    """About how many, on the inputs that are tried."""
    range: tuple[int, int] | None = None
    """The induction variable's least and greatest value, if they are known."""


def counter_type(b: Builder) -> Type:
    return b.scalar_type(lambda type: is_integer(type) and width_of(type) >= 5, INDEX)


def constant_bounds(b: Builder, type: Type, lower: int, upper: int, step: int = 1) -> Bounds:
    values = range(lower, upper, step)
    known = (lower, values[-1] if values else lower)
    return Bounds(
        b.constant(type, lower), b.constant(type, upper), b.constant(type, step), len(values), known
    )


def draw_bounds(b: Builder, type: Type, unsigned: bool = False) -> Bounds:
    """Constant or dynamic; empty, negative, uneven, or near the ends of the type."""
    chance = b.chance
    step, kind = chance.pick((1, 1, 2, 3, 1, 4)), chance.below(10)
    if kind < 4:
        lower = chance.pick((0, 0, 1, 2) if unsigned else (0, 0, 0, 1, 2, -1, -3))
        trips = chance.pick((2, 3, 1, 0, 4, 3, 5) if b.trips < 4 else (2, 1, 0, 3))
        extent = min(trips * step - chance.below(step), 12) if trips else -chance.below(3)
        return constant_bounds(b, type, lower, max(lower + extent, 0) if unsigned else lower + extent, step)
    if kind == 4 and b.risk:
        return _extreme_bounds(b, type, unsigned)
    lower_value = b.constant(type, chance.pick((0, 0, 0, 1) if unsigned else (0, 0, 0, 1, -2)))
    if kind >= 8:
        lower_value = small_value(b, type, unsigned)
    if kind == 9 and chance.odds(0.6):
        relative = chance.odds(0.5) and b.allows("arith.addi")
        upper = (
            b.combine("arith.addi", lower_value, chance.below(6))
            if relative
            else b.constant(type, chance.below(6))
        )
    else:
        upper = small_value(b, type, unsigned)
    step_value = b.constant(type, step)
    if chance.odds(0.15) and b.allows("arith.ori", "arith.andi"):
        step_value = b.combine(
            "arith.ori", b.combine("arith.andi", b.variable(type), 3), chance.between(1, 2)
        )
    return Bounds(lower_value, upper, step_value, 5)


def _extreme_bounds(b: Builder, type: Type, unsigned: bool) -> Bounds:
    """A few long steps over most of the type, or short ones at its middle. The counter never wraps."""
    chance, half = b.chance, 1 << (width_of(type) - 1)
    least = 0 if unsigned else -half
    greatest = least + 2 * half - 1
    trips = chance.between(1, 4)
    step = chance.pick((1, 2, half // 2 - 1, half // 4, half // 3))
    lower = chance.pick((least, least + 1, greatest - trips * step, least + half - 2))
    upper = min(lower + trips * step, greatest - step + 1) - chance.below(min(step, 3))
    return constant_bounds(b, type, lower, upper, step)._replace(range=None)


def small_value(b: Builder, type: Type, unsigned: bool = False) -> Value:
    """A value that is not known, and that is small on enough inputs."""
    chance = b.chance
    counters = [value for value in b.visible[-12:] if value.type is type and value in b.ranges]
    if counters and not unsigned and chance.odds(0.3):
        return chance.pick(counters)
    if type is INDEX and not unsigned and chance.odds(0.15) and b.allows("affine.min"):  # as tiling leaves it
        most = chance.between(2, 4)
        return b.make(
            "affine.min", [b.argument(type)], type, f"map = {affine_map(1, [most, 'd0'])}", shown=False
        )
    if (b.risk and chance.odds(4 * b.risk)) or not b.allows("arith.andi", "arith.remsi"):
        return b.argument(type)
    if unsigned or chance.odds(0.6):
        return b.combine("arith.andi", b.variable(type), chance.pick((3, 3, 7) if b.trips == 1 else (3, 1)))
    return b.combine("arith.remsi", b.variable(type), chance.between(3, 5))


def initial_values(b: Builder, least: int = 1) -> list[Value]:
    """What a loop carries."""
    values: list[Value] = []
    for _ in range(max(least, b.chance.pick((1, 1, 1, 2, 2, 0, 3)))):
        known = b.recent(lambda type: not is_buffer(type)) if b.chance.odds(0.5) else None
        values.append(
            known or b.operand(values[-1].type if values and b.chance.odds(0.6) else b.scalar_type())
        )
    return values


def outcomes(b: Builder, types: Sequence[Type]) -> list[Value]:
    """Values for a region to hand on: best those that would otherwise be lost."""
    leaves = b.leaves()
    values = []
    for type in types:
        leaf = next((value for value in reversed(leaves) if value.type is type), None)
        if leaf is None or b.wastes():
            values.append(b.operand(type))
        else:
            leaves.remove(leaf)
            values.append(leaf)
    return values


def result_values(b: Builder, most: int = 3) -> list[Value]:
    """What a region gives, where its result types are still open."""
    values = [value for value in b.leaves()[-most:] if not b.wastes()]
    if not values and not b.chance.odds(0.25):
        values.append(b.operand(b.scalar_type()))
    if values and b.wastes():
        values.append(b.chance.pick(values))
    return values


def next_values(b: Builder, carried: Sequence[Value]) -> list[Value]:
    """What a loop's body yields. Most values accumulate, so that every trip shows in the result."""
    values = []
    for value in carried:
        if b.chance.odds(0.15):  # passed on as it is, swapped with another, or invariant
            peers = [other for other in carried if other.type is value.type]
            values.append(b.chance.pick(peers) if b.chance.odds(0.7) else b.operand(value.type))
        else:
            values.append(accumulated(b, value))
    return values


def accumulated(b: Builder, total: Value) -> Value:
    """`total` combined with something that the body has computed."""
    type = total.type
    leaves = [value for value in b.leaves() if value is not total]
    term = converted(b, leaves[-1], type) if leaves else None
    if term is not None and total.uses and not b.chance.odds(0.4):
        return term
    floating = is_float(element_type(type))
    name = b.chance.pick(
        ("arith.addf", "arith.subf") if floating else ("arith.addi", "arith.addi", "arith.subi")
    )
    if not b.allows(name):
        return term or b.operand(type)
    return b.make(name, b.chance.shuffled([total, term or b.operand(type)]), type, shown=False)
