"""The concrete back end: each value is a NumPy array with one lane for each input."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ircore.float_formats import FORMATS, FloatFormat
from oracles.algebra.values import Algebra, Int, Real, Truth, differ

_DTYPES: dict[FloatFormat, tuple[Any, Any]] = {
    FORMATS["f16"]: (np.float16, np.uint16),
    FORMATS["f32"]: (np.float32, np.uint32),
    FORMATS["f64"]: (np.float64, np.uint64),
}


_MASKS = [np.array((1 << width) - 1, np.uint64) for width in range(64)]
"""As arrays, which NumPy takes twice as fast as Python integers."""


def quietly() -> np.errstate:
    """Overflow and NaN are results here, not accidents: compute on lanes within this context."""
    return np.errstate(all="ignore")


class Lanes:
    def integer(self, value: int, width: int) -> LaneInt:
        return LaneInt(value & ((1 << width) - 1), width)

    def real(self, number: float, format: FloatFormat) -> LaneReal:
        return LaneReal(_DTYPES[format][0](number), format)

    def sample(self, value: Any) -> Any:
        return value


LANES = Lanes()


def integer_lanes(values: Any, width: int) -> LaneInt:
    return LaneInt(np.array(values, dtype=np.uint64 if width <= 64 else object), width)


class LaneInt(Int):
    """`data` is unsigned: a Python integer if all lanes agree, else `uint64` or, past 64 bits, objects."""

    __slots__ = ("data", "mask", "width")
    algebra: Algebra = LANES

    def __init__(self, data: Any, width: int) -> None:
        self.data, self.width, self.mask = data, width, (1 << width) - 1

    @property
    def known(self) -> int | None:
        return self.data if type(self.data) is int else None

    def lane(self, index: int) -> int:
        return self.data if type(self.data) is int else int(self.data[index])

    def _of(self, other: Any) -> Any:
        return other & self.mask if type(other) is int else other.data

    def _wrap(self, data: Any) -> LaneInt:
        """`data` is new, so it may be masked in place."""
        if type(data) is int or self.width > 64:
            data &= self.mask
        elif self.width < 64:
            data &= _MASKS[self.width]
        return LaneInt(data, self.width)

    def __add__(self, other: Int | int) -> Int:
        return self._wrap(self.data + self._of(other))

    def __sub__(self, other: Int | int) -> Int:
        return self._wrap(self.data - self._of(other))

    def __mul__(self, other: Int | int) -> Int:
        return self._wrap(self.data * self._of(other))

    def __and__(self, other: Int | int) -> Int:
        return LaneInt(self.data & self._of(other), self.width)

    def __or__(self, other: Int | int) -> Int:
        return LaneInt(self.data | self._of(other), self.width)

    def __xor__(self, other: Int | int) -> Int:
        return LaneInt(self.data ^ self._of(other), self.width)

    def _amount(self, other: Int | int) -> Any:
        amount = self._of(other)
        if type(amount) is int:
            return min(amount, self.width)
        return amount if self.width <= 64 else np.minimum(amount, self.width)  # NumPy shifts past 63 give 0

    def __lshift__(self, other: Int | int) -> Int:
        return self._wrap(self.data << self._amount(other))

    def __rshift__(self, other: Int | int) -> Int:
        return LaneInt(self.data >> self._amount(other), self.width)

    def ashr(self, other: Int | int) -> Int:
        signs = (self.data >> (self.width - 1)) * self.mask
        return LaneInt(((self.data ^ signs) >> self._amount(other)) ^ signs, self.width)

    def _divisor(self, other: Int | int) -> Any:
        divisor = self._of(other)
        return divisor + (divisor == 0)

    def udiv(self, other: Int | int) -> Int:
        return LaneInt(self.data // self._divisor(other), self.width)

    def urem(self, other: Int | int) -> Int:
        return LaneInt(self.data % self._divisor(other), self.width)

    def sdiv(self, other: Int | int) -> Int:
        divisor = LaneInt(self._of(other), self.width)
        quotient = abs(self).udiv(abs(divisor))
        return (-quotient).when(differ(self.is_negative(), divisor.is_negative()), quotient)

    def srem(self, other: Int | int) -> Int:
        remainder = abs(self).urem(abs(LaneInt(self._of(other), self.width)))
        return (-remainder).when(self.is_negative(), remainder)

    def eq(self, other: Int | int) -> Truth:
        return other is self or self.data == self._of(other)

    def ult(self, other: Int | int) -> Truth:
        return self.data < self._of(other)

    def slt(self, other: Int | int) -> Truth:
        sign = 1 << (self.width - 1)
        return (self.data ^ sign) < (self._of(other) ^ sign)

    def is_negative(self) -> Truth:
        return self.data > self.mask >> 1

    def unsigned_to(self, width: int) -> Int:
        data = self.data & ((1 << width) - 1) if width < self.width else self.data
        if type(data) is not int and (width > 64) != (self.width > 64):
            return integer_lanes(data, width)
        return LaneInt(data, width)

    def signed_to(self, width: int) -> Int:
        sign = 1 << (self.width - 1)
        return self.unsigned_to(width) if width <= self.width else (self.unsigned_to(width) ^ sign) - sign

    def as_real(self, format: FloatFormat) -> Real:
        floating, unsigned = _DTYPES[format]
        return LaneReal(unsigned(self.data).view(floating), format)

    def to_real(self, format: FloatFormat) -> Real:
        if self.width <= 64:
            return LaneReal(np.uint64(self.data).astype(_DTYPES[format][0]), format)
        assert format.width == 64, "anything else would round twice"
        return LaneReal(np.float64(_wide_to_float(self.data)), format)

    def when(self, condition: Truth, otherwise: Int | int) -> Int:
        mine, theirs = self.data, self._of(otherwise)
        if condition is True or mine is theirs:
            return self
        if condition is False:
            return LaneInt(theirs, self.width)
        if type(mine) is int and type(theirs) is int:
            if mine == theirs:
                return self
            if mine == 1 and theirs == 0 and self.width <= 64:
                return LaneInt(condition.astype(np.uint64), self.width)
            mine = np.array(mine, dtype=np.uint64 if self.width <= 64 else object)
        return LaneInt(np.where(condition, mine, theirs), self.width)


class LaneReal(Real):
    """`data` is a NumPy scalar if all lanes agree, else an array."""

    __slots__ = ("data", "format")
    algebra: Algebra = LANES

    def __init__(self, data: Any, format: FloatFormat) -> None:
        self.data, self.format = data, format

    def lane(self, index: int) -> float:
        return float(self.data[index] if self.data.ndim else self.data)

    def __add__(self, other: Any) -> Real:
        return LaneReal(self.data + other.data, self.format)

    def __sub__(self, other: Any) -> Real:
        return LaneReal(self.data - other.data, self.format)

    def __mul__(self, other: Any) -> Real:
        return LaneReal(self.data * other.data, self.format)

    def __truediv__(self, other: Any) -> Real:
        return LaneReal(self.data / other.data, self.format)

    def __neg__(self) -> Real:
        return LaneReal(-self.data, self.format)

    def __abs__(self) -> Real:
        return LaneReal(abs(self.data), self.format)

    def _through_f64(self, function: Callable[..., Any], *others: Any) -> Real:
        result = np.float64(function(*(np.float64(value.data) for value in (self, *others))))
        return LaneReal(_DTYPES[self.format][0](result), self.format)

    def fma(self, factor: Real, addend: Real) -> Real:
        return self._through_f64(_FMA_F64 if self.format.width == 64 else _fma_to_odd, factor, addend)

    def fmod(self, other: Real) -> Real:
        return self._through_f64(np.fmod, other)

    def sqrt(self) -> Real:
        return LaneReal(np.sqrt(self.data), self.format)

    def integral(self, mode: str) -> Real:
        return self._through_f64(_INTEGRAL[mode])

    def approximate(self, function: str, *others: Real) -> Real:
        return self._through_f64(_APPROXIMATE.get(function) or getattr(np, function), *others)

    def convert(self, format: FloatFormat) -> Real:
        return self if format is self.format else LaneReal(self.data.astype(_DTYPES[format][0]), format)

    def bits(self) -> Int:
        bits = self.data.view(_DTYPES[self.format][1])
        return LaneInt(bits.astype(np.uint64) if bits.ndim else int(bits), self.format.width)

    def to_int(self, width: int) -> Int:
        whole: Any = np.float64(self.data)
        whole = np.where((whole >= 0) & (whole < np.ldexp(1.0, width)), whole, 0)
        if not whole.ndim:
            return LaneInt(int(whole), width)
        return integer_lanes(whole if width <= 64 else [int(number) for number in whole], width)

    def lt(self, other: Any) -> Truth:
        return _truth(self.data < other.data)

    def eq(self, other: Any) -> Truth:
        return _truth(self.data == other.data)

    def same(self, other: Any) -> Truth:
        if other is self:
            return True
        unsigned = _DTYPES[self.format][1]
        a, b = self.data, other.data
        return _truth((a.view(unsigned) == b.view(unsigned)) | ((a != a) & (b != b)))

    def is_nan(self) -> Truth:
        return _truth(np.isnan(self.data))

    def is_negative(self) -> Truth:
        return _truth(np.signbit(self.data) & ~np.isnan(self.data))

    def when(self, condition: Truth, otherwise: Any) -> Real:
        if condition is True or otherwise is self:
            return self
        if condition is False:
            return LaneReal(otherwise.data, self.format)
        return LaneReal(np.where(condition, self.data, otherwise.data), self.format)


def _truth(answer: Any) -> Truth:
    return answer if answer.ndim else bool(answer)


def _fma_to_odd(a: Any, b: Any, c: Any) -> Any:
    """For floats whose product a double holds. An inexact sum is made odd, so it lands on no false tie."""
    product = a * b
    total = product + c
    error = (product - (total - (total - product))) + (c - (total - product))
    is_false = (abs(error) > 0) & (total.view(np.uint64) & 1 == 0)
    return np.where(is_false, np.nextafter(total, error * np.inf), total)


def _power(x: Any, y: Any) -> Any:
    """With one exponent for all lanes NumPy takes short cuts that differ at -inf, -0 and signalling NaNs."""
    power = np.where((y == 0.5) & ((x == 0) | np.isinf(x)), abs(x), np.power(x, y))
    return np.where((y == 0) | (x == 1), 1, power)


def _round_away(x: Any) -> Any:
    whole = np.trunc(x)
    return np.copysign(abs(whole) + (abs(x - whole) >= 0.5), x)


# NumPy has no fused multiply-add, and nor has Python before 3.13.
_FMA_F64 = np.frompyfunc(ctypes.CFUNCTYPE(*[ctypes.c_double] * 4)(("fma", ctypes.CDLL(None))), 3, 1)
_wide_to_float = np.frompyfunc(lambda n: float(n) if n < 2**1024 - 2**970 else math.inf, 1, 1)
_INTEGRAL: dict[str, Callable[..., Any]] = {
    "to_nearest_even": np.rint,
    "downward": np.floor,
    "upward": np.ceil,
    "toward_zero": np.trunc,
    "to_nearest_away": _round_away,
}
_APPROXIMATE: dict[str, Callable[..., Any]] = {
    "erf": np.frompyfunc(math.erf, 1, 1),
    "erfc": np.frompyfunc(math.erfc, 1, 1),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "powf": _power,
}
