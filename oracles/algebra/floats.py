"""Every float format, on either back end.

A number is carried in an IEEE format that holds it exactly. f16, f32 and f64 carry themselves.
Any other format computes in its carrier and rounds the result once more. The carrier has more
than twice the precision, so for +, -, *, / and sqrt the two roundings equal one.
"""

from __future__ import annotations

import math

from ircore.float_formats import FORMATS, FloatFormat, Specials
from oracles.algebra.values import Algebra, Int, Real, Truth, both, differ, either, negate, unless

F32, F64 = FORMATS["f32"], FORMATS["f64"]
NEAREST = "to_nearest_even"

# Among f32's subnormals, tf32 would have too few spare bits and f8E8M0FNU no exponent.
_CARRIERS = dict.fromkeys(FORMATS.values(), F32) | {
    FORMATS["f16"]: FORMATS["f16"],
    **{FORMATS[name]: F64 for name in ("f64", "tf32", "f8E8M0FNU")},
}


class Float:
    """A number of one format. Operators round as the format does."""

    __slots__ = ("format", "real")

    def __init__(self, real: Real, format: FloatFormat) -> None:
        self.real, self.format = real, format

    @staticmethod
    def constant(algebra: Algebra, number: float, format: FloatFormat) -> Float:
        """`number` must be one of the format's own."""
        return Float(algebra.real(number, _CARRIERS[format]), format)

    @staticmethod
    def nearest(real: Real, format: FloatFormat, mode: str = NEAREST) -> Float:
        """`real`, rounded. Where the format has nothing like it (NaN in f4E2M1FN), the result is NaN."""
        if real.format is format:
            return Float(real, format)
        carrier = _CARRIERS[format]
        if carrier is not format or (mode != NEAREST and format.width < real.format.width):
            real = _round(real.convert(carrier) if real.format.width < carrier.width else real, format, mode)
        return Float(real.convert(carrier), format)

    @staticmethod
    def from_bits(bits: Int, format: FloatFormat) -> Float:
        return Float(bits.as_real(format) if _CARRIERS[format] is format else _decode(bits, format), format)

    @staticmethod
    def from_int(value: Int, signed: bool, format: FloatFormat) -> Float:
        magnitude = abs(value) if signed else value
        if format is F64 or (_CARRIERS[format] is format and value.width <= 64):
            real = magnitude.to_real(format)
        else:
            real = _with_sticky_bit(magnitude).to_real(F64)
        return Float.nearest((-real).when(value.is_negative(), real) if signed else real, format)

    def like(self, number: float) -> Float:
        return Float(self.real.like(number), self.format)

    def __add__(self, other: Float) -> Float:
        return Float.nearest(self.real + other.real, self.format)

    def __sub__(self, other: Float) -> Float:
        return Float.nearest(self.real - other.real, self.format)

    def __mul__(self, other: Float) -> Float:
        return Float.nearest(self.real * other.real, self.format)

    def __truediv__(self, other: Float) -> Float:
        return Float.nearest(self.real / other.real, self.format)

    def __neg__(self) -> Float:
        return Float(_fit_zero(-self.real, self.format), self.format)

    def __abs__(self) -> Float:
        return Float(abs(self.real), self.format)

    def sqrt(self) -> Float:
        return Float.nearest(self.real.sqrt(), self.format)

    def fmod(self, other: Float) -> Float:
        return Float(_fit_zero(self.real.fmod(other.real), self.format), self.format)

    def integral(self, mode: str) -> Float:
        return Float.nearest(self.real.integral(mode), self.format)

    def fma(self, factor: Float, addend: Float) -> Float:
        if self.real.format is self.format:
            return Float(self.real.fma(factor.real, addend.real), self.format)
        product = self.real.convert(F64) * factor.real.convert(F64)  # exact
        return Float.nearest(_sum_to_odd(product, addend.real.convert(F64)), self.format)

    def approximate(self, function: str, *others: Float) -> Float:
        """One of the values that a library may give for a transcendental function."""
        return Float.nearest(self.real.approximate(function, *(other.real for other in others)), self.format)

    def bits(self) -> Int:
        """The bit pattern; for NaN, any at all."""
        return self.real.bits() if self.real.format is self.format else _encode(self.real, self.format)

    def to_int(self, width: int, signed: bool) -> tuple[Int, Truth]:
        """The number without its fraction, and whether that fits."""
        whole = self.real.integral("toward_zero")
        bits = width - signed
        limit = whole.like(math.ldexp(1, bits) if bits <= whole.format.bias else math.inf)
        lowest = -limit if signed else whole.like(0)
        fits = unless(whole.lt(limit), either(whole.lt(lowest), whole.eq(whole.like(-math.inf))))
        magnitude = abs(whole).to_int(width)
        return (-magnitude).when(whole.is_negative(), magnitude) if signed else magnitude, fits

    def lt(self, other: Float) -> Truth:
        return self.real.lt(other.real)

    def eq(self, other: Float) -> Truth:
        return self.real.eq(other.real)

    def same(self, other: Float) -> Truth:
        return self.real.same(other.real)

    def is_nan(self) -> Truth:
        return self.real.is_nan()

    def is_infinite(self) -> Truth:
        return abs(self.real).eq(self.real.like(math.inf))

    def is_zero(self) -> Truth:
        return self.real.eq(self.real.like(0))

    def is_negative(self) -> Truth:
        return self.real.is_negative()

    def when(self, condition: Truth, otherwise: Float) -> Float:
        return Float(self.real.when(condition, otherwise.real), self.format)


def is_nan_pattern(bits: Int, format: FloatFormat) -> Truth:
    if format.specials is Specials.NAN_NEGATIVE_ZERO:
        return bits.eq(format.sign_bit)
    last_number = format.largest_bits + (format.specials is Specials.IEEE)
    return format.specials is not Specials.NONE and bits.like(last_number).ult(bits & format.magnitude_mask)


def _round(x: Real, format: FloatFormat, mode: str) -> Real:
    """Round `x` to a number of `format`, by clearing low bits of its own pattern."""
    wide, bits = x.format, x.bits()
    magnitude, negative = bits & wide.magnitude_mask, bits.is_negative()
    away = {"upward": negate(negative), "downward": negative, "toward_zero": False}.get(mode)
    dropped = bits.like(wide.fraction_bits - format.fraction_bits)
    lowest_normal = format.min_exponent + wide.bias
    if lowest_normal > 1:  # each step below the format's normal numbers costs one more bit
        exponent = magnitude >> wide.fraction_bits
        dropped += (bits.like(lowest_normal) - exponent).when(exponent.ult(lowest_normal), 0)
    below_unit = (bits.like(1) << dropped) - 1
    if away is not None:
        nudge = below_unit.when(away, 0)
    else:
        odd = ((magnitude | 1 << wide.fraction_bits) >> dropped) & 1
        nudge = (below_unit >> 1) + (odd if mode == NEAREST else 1)
    rounded = (magnitude + nudge) & ~below_unit

    if lowest_normal > 1:  # below the smallest number, nothing of the significand is left
        smallest, half = (bits.like(wide.encode(format.smallest / n)) for n in (1, 2))
        if away is not None:
            up = both(away, magnitude.ne(0))
        else:
            up = half.ult(magnitude) if mode == NEAREST else negate(magnitude.ult(half))
        rounded = smallest.when(up, 0).when(magnitude.ult(smallest), rounded)

    largest, infinity = bits.like(wide.encode(format.largest)), wide.largest_bits + 1
    beyond = {Specials.IEEE: bits.like(infinity), Specials.NONE: largest}.get(format.specials)
    beyond = bits.like(wide.encode(math.nan)) if beyond is None else beyond
    overflowed = beyond if away is None else beyond.when(either(away, magnitude.eq(infinity)), largest)
    rounded = overflowed.when(largest.ult(rounded), rounded) | (bits & wide.sign_bit)
    result = x.when(x.is_nan(), _fit_zero(rounded.as_real(wide), format))
    return result if format.has_zero else result.when(x.like(0).lt(result), x.like(math.nan))


def _fit_zero(x: Real, format: FloatFormat) -> Real:
    if format.specials is Specials.NAN_NEGATIVE_ZERO:
        return x.like(0).when(x.eq(x.like(0)), x)
    return x


def _decode(bits: Int, format: FloatFormat) -> Real:
    wide = _CARRIERS[format]
    magnitude = (bits & format.magnitude_mask).unsigned_to(wide.width)
    shifted = magnitude << (wide.fraction_bits - format.fraction_bits)
    rebias = (wide.bias - format.bias) << wide.fraction_bits
    x = (shifted + rebias).as_real(wide)
    if rebias:
        if format.has_zero:  # read a subnormal as if it had a leading one, then take that one away
            subnormal = (shifted + rebias + (1 << wide.fraction_bits)).as_real(wide)
            subnormal -= x.like(math.ldexp(1, format.min_exponent))
            x = subnormal.when(magnitude.ult(1 << format.fraction_bits), x)
        if format.specials is Specials.IEEE:
            x = x.like(math.inf).when(magnitude.eq(format.largest_bits + 1), x)
        x = x.like(math.nan).when(is_nan_pattern(bits, format), x)
    return (-x).when(bits.is_negative(), x) if format.signed else x


def _encode(x: Real, format: FloatFormat) -> Int:
    wide, bits = x.format, x.bits()
    magnitude, spare = bits & wide.magnitude_mask, wide.fraction_bits - format.fraction_bits
    rebias = wide.bias - format.bias
    narrow = (magnitude - (rebias << wide.fraction_bits)) >> spare
    if rebias and format.has_zero:
        exponent, leading_one = magnitude >> wide.fraction_bits, 1 << wide.fraction_bits
        significand = (magnitude & (leading_one - 1)) | leading_one
        subnormal = significand >> (bits.like(rebias + 1 + spare) - exponent)
        narrow = subnormal.when(exponent.ult(rebias + 1), narrow)
        narrow = bits.like(format.largest_bits + 1).when(magnitude.eq(wide.largest_bits + 1), narrow)
    return (narrow | bits.like(format.sign_bit).when(bits.is_negative(), 0)).unsigned_to(format.width)


def _sum_to_odd(a: Real, b: Real) -> Real:
    """An inexact sum gets an odd last bit, so that a later, coarser rounding is as good as the only one."""
    total = a + b
    b_part = total - a
    error = (a - (total - b_part)) + (b - b_part)  # Knuth's two-sum; NaN if the sum is not finite
    bits = total.bits()
    toward_zero = (bits - 1).when(differ(error.is_negative(), total.is_negative()), bits)
    return (toward_zero | 1).as_real(total.format).when(total.like(0).lt(abs(error)), total)


def _with_sticky_bit(magnitude: Int) -> Int:
    """Fold low bits into one, leaving 28 to 53: f64 then holds the number, and it rounds as it did."""
    result = magnitude
    for top in range(53, magnitude.width, 26):
        low = (1 << (top - 27)) - 1
        folded = (magnitude | ((magnitude & low) + low)) & ~low
        result = result.when(magnitude.ult(1 << top), folded)
    return result
