"""Truths, bit-vectors and IEEE numbers, as both back ends offer them."""

# Plain classes, since `isinstance` on a protocol or an ABC is slow.
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from ircore.float_formats import FloatFormat

Truth: TypeAlias = Any
"""A `bool` where all inputs agree; else the back end's own, with `&`, `|`, `~` and `any`."""


def either(a: Truth, b: Truth) -> Truth:
    if a is False or b is True:
        return b
    return a if b is False or a is True or a is b else a | b


def both(a: Truth, b: Truth) -> Truth:
    if a is True or b is False:
        return b
    return a if b is True or a is False or a is b else a & b


def negate(a: Truth) -> Truth:
    return not a if a is True or a is False else ~a


def unless(a: Truth, exception: Truth) -> Truth:
    return a if a is False or exception is False else both(a, negate(exception))


def differ(a: Truth, b: Truth) -> Truth:
    return False if a is b else either(unless(a, b), unless(b, a))


def any_of(truths: Iterable[Truth]) -> Truth:
    result: Truth = False
    for truth in truths:
        result = either(result, truth)
    return result


def pick_truth(condition: Truth, a: Truth, b: Truth) -> Truth:
    return a if a is b else either(both(condition, a), unless(b, condition))


def possible(a: Truth) -> bool:
    """False only if `a` is known to hold for no input."""
    return a is True or (a is not False and bool(a.any()))


class Int:
    """A bit-vector. A Python integer may stand for the right-hand operand.

    `>>` shifts in zeros. A division by zero gives some value; the meaning must make it undefined.
    """

    __slots__ = ()
    width: int
    algebra: Algebra

    @property
    def known(self) -> int | None:
        """The unsigned value, if it is the same for all inputs."""

    def __add__(self, other: Int | int) -> Int: ...
    def __sub__(self, other: Int | int) -> Int: ...
    def __mul__(self, other: Int | int) -> Int: ...
    def __and__(self, other: Int | int) -> Int: ...
    def __or__(self, other: Int | int) -> Int: ...
    def __xor__(self, other: Int | int) -> Int: ...
    def __lshift__(self, other: Int | int) -> Int: ...
    def __rshift__(self, other: Int | int) -> Int: ...
    def ashr(self, other: Int | int) -> Int: ...
    def udiv(self, other: Int | int) -> Int: ...
    def urem(self, other: Int | int) -> Int: ...
    def sdiv(self, other: Int | int) -> Int: ...
    def srem(self, other: Int | int) -> Int: ...
    def eq(self, other: Int | int) -> Truth: ...
    def ult(self, other: Int | int) -> Truth: ...
    def slt(self, other: Int | int) -> Truth: ...
    def unsigned_to(self, width: int) -> Int: ...  # truncates, or extends with zeros
    def signed_to(self, width: int) -> Int: ...  # truncates, or extends the sign
    def as_real(self, format: FloatFormat) -> Real: ...  # the number with these bits
    def to_real(self, format: FloatFormat) -> Real: ...  # unsigned, to nearest even
    def when(self, condition: Truth, otherwise: Int | int) -> Int: ...

    def like(self, value: int) -> Int:
        return self.algebra.integer(value, self.width)

    def __neg__(self) -> Int:
        return self.like(0) - self

    def __invert__(self) -> Int:
        return self ^ -1

    def __abs__(self) -> Int:
        return (-self).when(self.is_negative(), self)

    def ne(self, other: Int | int) -> Truth:
        return negate(self.eq(other))

    def is_negative(self) -> Truth:
        return self.slt(0)

    def is_minimum(self) -> Truth:
        return self.eq(1 << (self.width - 1))

    def same(self, other: Int) -> Truth:
        return self.eq(other)


class Real:
    """An IEEE number in f16, f32 or f64, with one NaN. Arithmetic rounds to nearest, ties to even."""

    __slots__ = ()
    format: FloatFormat
    algebra: Algebra

    def __add__(self, other: Real) -> Real: ...
    def __sub__(self, other: Real) -> Real: ...
    def __mul__(self, other: Real) -> Real: ...
    def __truediv__(self, other: Real) -> Real: ...
    def __neg__(self) -> Real: ...
    def __abs__(self) -> Real: ...
    def fma(self, factor: Real, addend: Real) -> Real: ...
    def fmod(self, other: Real) -> Real: ...
    def sqrt(self) -> Real: ...
    def integral(self, mode: str) -> Real: ...  # one of `ROUNDING_MODES`
    def approximate(self, function: str, *others: Real) -> Real: ...  # `exp`, `powf`
    def convert(self, format: FloatFormat) -> Real: ...
    def bits(self) -> Int: ...  # for NaN, some NaN's
    def to_int(self, width: int) -> Int: ...  # for a whole number that fits, unsigned
    def lt(self, other: Real) -> Truth: ...
    def eq(self, other: Real) -> Truth: ...  # the zeros are equal, NaN equals nothing
    def same(self, other: Real) -> Truth: ...  # the zeros differ, NaN is itself
    def is_nan(self) -> Truth: ...
    def is_negative(self) -> Truth: ...  # -0 is, NaN is not
    def when(self, condition: Truth, otherwise: Real) -> Real: ...

    def like(self, number: float) -> Real:
        return self.algebra.real(number, self.format)


class Algebra(Protocol):
    def integer(self, value: int, width: int) -> Int: ...

    def real(self, number: float, format: FloatFormat) -> Real: ...

    def sample(self, value: Any) -> Any:
        """A truth or value on the sampled inputs, as lanes: a guide for choices that are sound either way."""
