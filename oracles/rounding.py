"""Can the middle type of a chain of two casts be removed, and what does it cost if not?"""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ircore import Block, InputError, Operation, Region, Type, Value
from ircore.float_formats import FORMATS
from ircore.symbols import make_function
from ircore.types import F64, FloatType, IntegerType
from oracles.algebra.lanes import integer_lanes, quietly
from oracles.effort import Effort
from oracles.outcome import Verdict, Witness
from oracles.refinement.concrete import attempt
from oracles.refinement.decide import decide
from oracles.refinement.inputs import Given
from oracles.refinement.pair import Pair
from oracles.semantics.values import Scalar
from oracles.semantics.world import Scenario

Number = IntegerType | FloatType
_MAX_INTEGER_WIDTH = 1000


@dataclass(frozen=True)
class Rounding:
    chain: tuple[str, str, str]
    verdict: Verdict
    method: str
    reason: str
    witness: Witness | None = None
    """`before` is what the chain gives, and `after` what one cast gives."""
    worst_error: str | None = None
    hazards: list[str] = field(default_factory=list)


def check_chain(first: Type, middle: Type, last: Type, effort: Effort) -> Rounding:
    """An integer type is signed, unless it is spelt `ui32` or the like."""
    a, b, c = map(_number, (first, middle, last))
    pair = Pair([_casts(a, b, c)], [_casts(a, c)], {}, {}, effort)
    found = decide("chain", pair, unchanged=False)
    rounding = Rounding((a.text, b.text, c.text), found.verdict, found.method, found.reason, found.witness)
    if found.witness is None:
        return rounding
    with quietly():
        worst_error, hazards = _errors(pair, a, b, c, found.witness.values[0][1])
    return replace(rounding, worst_error=worst_error, hazards=hazards)


def round_trips(effort: Effort) -> list[Rounding]:
    """Each float format, through each other and back."""
    types = [FloatType(name) for name in FORMATS]
    return [
        check_chain(outer, middle, outer, effort)
        for outer in types
        for middle in types
        if middle is not outer
    ]


def _number(type: Type) -> Number:
    if isinstance(type, FloatType) or (
        isinstance(type, IntegerType) and 0 < type.width <= _MAX_INTEGER_WIDTH
    ):
        return type
    raise InputError(
        f"{type} is neither an integer of 1 to {_MAX_INTEGER_WIDTH} bits nor one of {', '.join(FORMATS)}"
    )


def _casts(*chain: Number) -> Operation:
    block = Block([_signless(chain[0])])
    value: Value = block.arguments[0]
    for source, target in pairwise(chain):
        for name, type in _cast_ops(source, target):
            value = block.append(Operation(f"arith.{name}", [value], [type])).result
    block.append(Operation("func.return", [value]))
    return make_function("chain", [block.arguments[0].type], [value.type], Region([block]))


def _signless(type: Number) -> Number:
    return IntegerType(type.width) if isinstance(type, IntegerType) else type


def _cast_ops(source: Number, target: Number) -> list[tuple[str, Type]]:
    if _signless(source) is _signless(target):
        return []
    if isinstance(source, IntegerType):
        sign = source.signedness or "s"
        resize = f"ext{sign}i" if source.width < target.width else "trunci"
        return [(f"{sign}itofp" if isinstance(target, FloatType) else resize, _signless(target))]
    if isinstance(target, IntegerType):
        return [(f"fpto{target.signedness or 's'}i", _signless(target))]
    if source.width == target.width:  # no op converts these, and f64 holds both exactly
        return [("extf", F64), ("truncf", target)]
    return [("extf" if source.width < target.width else "truncf", target)]


def _candidates(source: Number, *others: Number) -> list[int]:
    """All patterns of a narrow type; of a wide one, those around the others' ties at each exponent."""
    if source.width <= 16:
        return list(range(1 << source.width))
    if isinstance(source, FloatType):
        fraction = source.format.fraction_bits
        binades = [(exponent << fraction, fraction) for exponent in range(1 << source.format.exponent_bits)]
    else:
        binades = [(1 << top, top) for top in range(source.width)]
    kept = [0, *(other.format.fraction_bits for other in others if isinstance(other, FloatType))]
    return [
        max(start + (odd << bits >> (fraction + 1)) + step, 0) % (1 << source.width)
        for start, bits in binades
        for fraction in kept
        for odd in (0, 1, 3)
        for step in (-1, 0, 1)
    ]


def _errors(pair: Pair, a: Number, b: Number, c: Number, witness: int) -> tuple[str | None, list[str]]:
    inputs = Given({("argument", 0): (integer_lanes([witness, *_candidates(a, b, c)], a.width).data, False)})
    trial = attempt(pair, inputs, Scenario(), 0)
    first_cast = replace(pair, before=[_casts(a, b)])
    middle_run = first_cast.run_before(first_cast.world(inputs, Scenario()), 0)
    x, middle = _numbers(trial.before.arguments[0], a), _numbers(middle_run.results[0], b)
    chained, direct = _numbers(trial.before.results[0], c), _numbers(trial.after.results[0], c)

    wrong = trial.failing & np.isfinite(x) & np.isfinite(direct)
    largest = b.format.largest if isinstance(b, FloatType) else math.inf
    hazards = {
        "overflow to infinity": np.isinf(chained),
        "overflow to NaN": np.isnan(chained) & (abs(x) > largest),
        "saturation": (abs(x) > largest * 1.25) & (abs(middle) == largest),
        "flush to zero": (middle == 0) & (direct != 0) & isinstance(b, FloatType),
    }
    error = abs(chained - direct)
    relative = np.where(wrong & (direct != 0) & np.isfinite(error), error / abs(direct), 0)
    smallest_normal = math.ldexp(1, b.format.min_exponent) if isinstance(b, FloatType) else 0
    normal = np.where((abs(x) >= smallest_normal) & (abs(x) <= largest) & (chained != 0), relative, 0)
    named = [name for name, lanes in hazards.items() if (wrong & lanes).any()]
    if not relative.any():
        return None, named
    lane = int(np.argmax(normal if normal.any() else relative))
    size = f"{error[lane]:g}"
    if isinstance(c, FloatType):
        exponent = max(math.frexp(direct[lane])[1] - 1, c.format.min_exponent)
        size = f"{error[lane] / math.ldexp(1, exponent - c.format.fraction_bits):.10g} ulp of {c}"
    scope = f"within the normal range of {b}, " if normal.any() and isinstance(b, FloatType) else ""
    return f"{scope}a relative {relative[lane]:.3g} ({size}), at {float(x[lane])!r}", named


def _numbers(scalar: Scalar, type: Number) -> Any:
    if isinstance(type, FloatType):
        return np.float64(scalar.value.real.data)
    negative = type.signedness != "u" and scalar.value.is_negative()
    magnitude = (-scalar.value).when(negative, scalar.value).data.astype(np.float64)
    return np.where(scalar.poison, np.nan, np.where(negative, -magnitude, magnitude))
