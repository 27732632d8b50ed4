"""One description of each floating-point format, with exact conversion of single values."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property


class Specials(Enum):
    """Which bit patterns are not finite numbers."""

    IEEE = auto()  # the top exponent holds the infinities and the NaNs
    NAN_ALL_ONES = auto()  # no infinity; NaN sets every exponent and fraction bit
    NAN_NEGATIVE_ZERO = auto()  # no infinity; NaN takes the place of -0
    NONE = auto()


@dataclass(frozen=True, eq=False)
class FloatFormat:
    name: str
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials = Specials.IEEE
    signed: bool = True
    has_zero: bool = True
    """Without a zero there are no subnormals either: exponent field 0 is a normal number."""

    @cached_property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.fraction_bits

    @cached_property
    def sign_bit(self) -> int:
        return self.signed << (self.width - 1)

    @cached_property
    def magnitude_mask(self) -> int:
        return (1 << (self.exponent_bits + self.fraction_bits)) - 1

    @cached_property
    def min_exponent(self) -> int:
        """The power of two of the smallest normal number."""
        return self.has_zero - self.bias

    @cached_property
    def largest_bits(self) -> int:
        """The pattern of the largest finite number. The next one is infinity, where there is one."""
        reserved = {Specials.IEEE: 1 << self.fraction_bits, Specials.NAN_ALL_ONES: 1}
        return self.magnitude_mask - reserved.get(self.specials, 0)

    @cached_property
    def largest(self) -> float:
        return self.decode(self.largest_bits)

    @cached_property
    def smallest(self) -> float:
        """The smallest positive number."""
        return self.decode(int(self.has_zero))

    @cached_property
    def nan_bits(self) -> int | None:
        """The usual quiet NaN."""
        return {
            Specials.IEEE: self.largest_bits + 1 + (1 << self.fraction_bits >> 1),
            Specials.NAN_ALL_ONES: self.magnitude_mask,
            Specials.NAN_NEGATIVE_ZERO: self.sign_bit,
        }.get(self.specials)

    def decode(self, bits: int) -> float:
        sign = -1.0 if bits & self.sign_bit else 1.0
        magnitude = bits & self.magnitude_mask
        if self.specials is Specials.IEEE and magnitude == self.largest_bits + 1:
            return sign * math.inf
        if magnitude > self.largest_bits or bits == self.nan_bits:
            return math.nan
        exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
        if exponent or not self.has_zero:
            fraction += 1 << self.fraction_bits
        return sign * math.ldexp(fraction, max(exponent - self.bias, self.min_exponent) - self.fraction_bits)

    def encode(self, number: float) -> int:
        """The nearest pattern, ties to even. Overflow gives infinity, else NaN, else the largest number."""
        sign = self.sign_bit if math.copysign(1, number) < 0 else 0
        if math.isnan(number):
            return self.nan_bits or 0
        magnitude = self._nearest(abs(number)) if math.isfinite(number) else self.largest_bits + 1
        if self.specials is Specials.NAN_NEGATIVE_ZERO and not 0 < magnitude <= self.largest_bits:
            return self.sign_bit if magnitude else 0
        return sign | min(magnitude, self.largest_bits + (self.specials is not Specials.NONE))

    def _nearest(self, magnitude: float) -> int:
        if not magnitude:
            return 0
        exponent = max(math.frexp(magnitude)[1] - 1, self.min_exponent)
        significand = round(math.ldexp(magnitude, self.fraction_bits - exponent))
        return max(((exponent + self.bias - 1) << self.fraction_bits) + significand, 0)


FORMATS = {
    format.name: format
    for format in (
        FloatFormat("f64", 11, 52, 1023),
        FloatFormat("f32", 8, 23, 127),
        FloatFormat("tf32", 8, 10, 127),
        FloatFormat("f16", 5, 10, 15),
        FloatFormat("bf16", 8, 7, 127),
        FloatFormat("f8E5M2", 5, 2, 15),
        FloatFormat("f8E4M3", 4, 3, 7),
        FloatFormat("f8E3M4", 3, 4, 3),
        FloatFormat("f8E4M3FN", 4, 3, 7, Specials.NAN_ALL_ONES),
        FloatFormat("f8E5M2FNUZ", 5, 2, 16, Specials.NAN_NEGATIVE_ZERO),
        FloatFormat("f8E4M3FNUZ", 4, 3, 8, Specials.NAN_NEGATIVE_ZERO),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, 11, Specials.NAN_NEGATIVE_ZERO),
        FloatFormat("f8E8M0FNU", 8, 0, 127, Specials.NAN_ALL_ONES, signed=False, has_zero=False),
        FloatFormat("f6E3M2FN", 3, 2, 3, Specials.NONE),
        FloatFormat("f6E2M3FN", 2, 3, 1, Specials.NONE),
        FloatFormat("f4E2M1FN", 2, 1, 1, Specials.NONE),
    )
}
