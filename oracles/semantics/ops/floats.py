"""Floating-point ops of `arith` and `math`."""

import math
from collections.abc import Callable

from ircore.attributes import IntegerAttr
from ircore.dialects.scalar import FLOAT_PREDICATES, ROUNDING_MODES
from ircore.float_formats import FORMATS, Specials
from ircore.types import FloatType
from oracles.algebra.floats import F64, NEAREST, Float
from oracles.algebra.values import Int, Truth, any_of, both, differ, either, negate, pick_truth, unless
from oracles.semantics.elementwise import Evaluation, meaning
from oracles.semantics.values import Scalar

meaning("arith.addf")(lambda op, a, b: a + b)
meaning("arith.subf")(lambda op, a, b: a - b)
meaning("arith.mulf")(lambda op, a, b: a * b)
meaning("arith.remf")(lambda op, a, b: a.fmod(b))
meaning("math.fma vector.fma")(lambda op, a, b, c: a.fma(b, c))
meaning("math.sqrt")(lambda op, a: a.sqrt())
meaning("math.ceil")(lambda op, a: a.integral("upward"))
meaning("math.floor")(lambda op, a: a.integral("downward"))
meaning("math.trunc")(lambda op, a: a.integral("toward_zero"))
meaning("math.round")(lambda op, a: a.integral("to_nearest_away"))
meaning("math.roundeven")(lambda op, a: a.integral(NEAREST))
meaning("math.isnan")(lambda op, a: a.is_nan())
meaning("math.isinf")(lambda op, a: a.is_infinite())
meaning("math.isfinite")(lambda op, a: negate(either(a.is_nan(), a.is_infinite())))
meaning("arith.sitofp")(lambda op, a: Float.from_int(a, True, op.result_format))
meaning("arith.uitofp")(lambda op, a: Float.from_int(a, False, op.result_format))


@meaning("math.isnormal")
def is_normal(op: Evaluation, a: Float) -> Truth:
    return negate(
        any_of([a.is_nan(), a.is_infinite(), abs(a).lt(a.like(math.ldexp(1, a.format.min_exponent)))])
    )


@meaning("arith.divf")
def divide(op: Evaluation, a: Float, b: Float) -> Float:
    return _without_infinity(a / b, b.is_zero)


def _without_infinity(result: Float, is_infinite: Callable[[], Truth]) -> Float:
    """In a format of finite numbers only, an infinity is as homeless as a NaN."""
    return result.like(math.nan).when(result.format.specials is Specials.NONE and is_infinite(), result)


@meaning("arith.extf arith.truncf")
def convert(op: Evaluation, a: Float) -> Float:
    given = op.op.attr("roundingmode")
    mode = ROUNDING_MODES[given.value] if isinstance(given, IntegerAttr) else NEAREST
    return _without_infinity(Float.nearest(a.real, op.result_format, mode), a.is_infinite)


@meaning("arith.scaling_extf arith.scaling_truncf")
def convert_scaled(op: Evaluation, a: Float, scale: Float) -> Float:
    """The scale's power of two multiplies or divides, in the wider of the two types."""
    wide = op.result_format if op.name == "arith.scaling_extf" else a.format
    power = Float.nearest(scale.real, FORMATS["f8E8M0FNU"])
    x, factor = Float.nearest(a.real, wide), Float.nearest(power.real, wide)
    result = convert(op, x * factor if op.name == "arith.scaling_extf" else x / factor)
    inexact = negate(power.real.same(scale.real.convert(F64)))  # lowerings differ on how to round it
    op.open_if(inexact)
    return op.unspecified(result).when(inexact, result)


@meaning("arith.fptosi arith.fptoui")
def to_integer(op: Evaluation, a: Float) -> Int:
    result, fits = a.to_int(op.result_width, signed=op.name == "arith.fptosi")
    op.poison_if(negate(fits))
    return result


@meaning("arith.bitcast")
def bitcast(op: Evaluation, a: Int | Float) -> Scalar:
    bits = bits_of(op.operands[0])
    result = op.machine.world.scalar(bits.value, op.result_type, bits.poison)
    result.loose = bits.loose
    return op.operands[0] if isinstance(a, Float) and op.result_type is FloatType(a.format.name) else result


def bits_of(x: Scalar) -> Scalar:
    if not isinstance(x.value, Float):
        return x
    assert x.nan is not None, "the world tracks NaN bits for any program that looks at them"
    is_nan = x.value.is_nan()
    return Scalar(
        x.nan.value.when(is_nan, x.value.bits()), x.poison, either(x.loose, both(is_nan, x.nan.loose))
    )


def _with_sign(
    op: Evaluation, a: Float, result: Float, sign: Truth | None, sign_is_open: Truth = False
) -> Scalar:
    """A NaN keeps its other bits. Its sign becomes `sign` or, given None, flips."""
    nan = op.operands[0].nan
    if nan is not None and a.format.specials is not Specials.NAN_NEGATIVE_ZERO:
        bits, sign_bit = nan.value, a.format.sign_bit
        bits = bits ^ sign_bit if sign is None else (bits | sign_bit).when(sign, bits & ~sign_bit)
        nan = Scalar(bits, loose=either(nan.loose, sign_is_open))
    return op.with_nan(result, nan)


meaning("arith.negf")(lambda op, a: _with_sign(op, a, -a, None))
meaning("math.absf")(lambda op, a: _with_sign(op, a, abs(a), False))


@meaning("math.copysign")
def copy_sign(op: Evaluation, a: Float, b: Float) -> Scalar:
    nan = op.operands[1].nan
    assert nan is not None, "the world tracks NaN bits for any program that looks at them"
    op.open_if(both(b.is_nan(), nan.loose))
    negative = a.format.signed and pick_truth(b.is_nan(), nan.value.is_negative(), b.is_negative())
    return _with_sign(op, a, (-abs(a)).when(negative, abs(a)), negative)


def _below(a: Float, b: Float) -> Truth:
    """Less than, with -0 below +0."""
    return either(a.lt(b), unless(a.is_negative(), b.is_negative()))


@meaning("arith.maximumf arith.minimumf")
def extreme(op: Evaluation, a: Float, b: Float) -> Float:
    b_wins = _below(a, b) if op.name == "arith.maximumf" else _below(b, a)
    return a.like(math.nan).when(either(a.is_nan(), b.is_nan()), b.when(b_wins, a))


@meaning("arith.maxnumf arith.minnumf")
def extreme_number(op: Evaluation, a: Float, b: Float) -> Float:
    b_wins = a.lt(b) if op.name == "arith.maxnumf" else b.lt(a)
    unlike_zeros = both(a.eq(b), differ(a.is_negative(), b.is_negative()))
    return op.either_zero(
        b.when(either(b_wins, a.is_nan()), a), unlike_zeros, b, a, a.like(0.0), a.like(-0.0)
    )


@meaning("math.clampf")
def clamp(op: Evaluation, value: Float, low: Float, high: Float) -> Float:
    """The formula in the op's description swaps the bounds that its syntax names, so the result is open."""
    result = low.when(value.lt(low), high.when(high.lt(value), value))
    op.open_if(True)
    return op.unspecified(result)


@meaning("arith.cmpf")
def compare(op: Evaluation, a: Float, b: Float) -> Truth:
    predicate = FLOAT_PREDICATES[op.op.require("predicate", IntegerAttr).value]
    if predicate in ("true", "false"):
        return predicate == "true"
    unordered = (predicate[0] == "u" or predicate == "ord") and either(a.is_nan(), b.is_nan())
    if predicate == "ord":
        return negate(unordered)
    relation = predicate[1:]
    less = relation in ("lt", "le", "ne") and a.lt(b)
    greater = relation in ("gt", "ge", "ne") and b.lt(a)
    return any_of([unordered, less, greater, relation in ("eq", "le", "ge") and a.eq(b)])


def _approximation(op: Evaluation, result: Float) -> Float:
    """A domain error is NaN in every library. Any other result is open in its last bits."""
    number = negate(result.is_nan())
    op.near = unless(number, op.loose)
    op.open_if(number)
    return op.unspecified(result)


@meaning("math.{exp,exp2,expm1,log,log2,log10,log1p,erf,erfc,rsqrt,cbrt,powf,atan2}")
@meaning("math.{sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,asinh,acosh,atanh}")
def transcendental(op: Evaluation, a: Float, *others: Float) -> Float:
    return _approximation(op, a.approximate(op.name.removeprefix("math."), *others))


@meaning("math.sincos")
def sine_and_cosine(op: Evaluation, a: Float) -> tuple[Scalar, Scalar]:
    sine, cosine = (Evaluation(op.machine, op.op, name, op.flags, op.operands).run()[0] for name in _SINCOS)
    return sine, cosine


_SINCOS = ("math.sin", "math.cos")


@meaning("math.fpowi")
def integer_power(op: Evaluation, a: Float, exponent: Int) -> Float:
    """Lowerings multiply repeatedly, which may overflow on the way, so not even closeness is promised."""
    wide = Float(a.real.convert(F64), F64).approximate("powf", Float.from_int(exponent, True, F64))
    op.open_if(True)
    return op.unspecified(Float.nearest(wide.real, a.format))
