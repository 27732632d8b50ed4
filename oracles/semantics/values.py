"""The values that a program computes with."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ircore.limits import MAX_ELEMENTS
from oracles.algebra.values import Truth, pick_truth


class Unsupported(Exception):
    """The program holds something that has no meaning here. The message names it."""


class Scalar:
    """An `Int` or a `Float`, and what else is known of it on each input."""

    __slots__ = ("loose", "nan", "near", "poison", "value")

    def __init__(
        self,
        value: Any,
        poison: Truth = False,
        loose: Truth = False,
        nan: Scalar | None = None,
        near: Truth = False,
    ) -> None:
        self.value, self.poison = value, poison
        self.loose = loose
        """It depends on a choice that MLIR leaves open, so `value` is only one of the right answers."""
        self.nan = nan
        """Its bits, should it be NaN. Kept only for programs that can look at them."""
        self.near = near
        """It is loose in its last bits alone."""

    def when(self, condition: Truth, other: Scalar) -> Scalar:
        return Scalar(
            self.value.when(condition, other.value),
            pick_truth(condition, self.poison, other.poison),
            pick_truth(condition, self.loose, other.loose),
            self.nan and other.nan and self.nan.when(condition, other.nan),
            pick_truth(condition, self.near, other.near),
        )


@dataclass(frozen=True, eq=False)
class Tensor:
    """A tensor or a vector; its elements are row-major."""

    shape: tuple[int, ...]
    elements: Sequence[Scalar]

    def when(self, condition: Truth, other: Tensor) -> Tensor:
        if self.shape != other.shape:
            raise Unsupported("a tensor whose shape depends on the path taken")
        return Tensor(self.shape, merge_all(condition, self.elements, other.elements))


@dataclass(frozen=True)
class Buffer:
    """One allocation: a run of the memory's cells."""

    cells: range
    freed: int
    """The cell that says whether it has been freed."""
    writable: bool = True
    true_layout: bool = True
    """Its cells lie as one allocation's elements really do, so a program may compute with strides."""
    on_heap: bool = False


@dataclass(frozen=True, eq=False)
class MemRef:
    buffers: tuple[Buffer, ...]
    """Those that it may point into."""
    base: Scalar
    """The cell of its first element."""
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def when(self, condition: Truth, other: MemRef) -> MemRef:
        if (self.shape, self.strides) != (other.shape, other.strides):
            raise Unsupported("a memref whose shape depends on the path taken")
        buffers = tuple(dict.fromkeys(self.buffers + other.buffers))
        return replace(self, buffers=buffers, base=self.base.when(condition, other.base))


Datum = Any
"""A `Scalar`, `Tensor` or `MemRef`; the op's types say which."""


def merge(condition: Truth, chosen: Datum, other: Datum) -> Datum:
    if condition is True or chosen is other:
        return chosen
    return other if condition is False else chosen.when(condition, other)


def merge_all(condition: Truth, chosen: Sequence[Datum], others: Sequence[Datum] | None) -> list[Datum]:
    """With no `others` yet, what holds off `condition` does not matter."""
    return list(chosen) if others is None else [merge(condition, a, b) for a, b in zip(chosen, others)]


def scalars_of(datum: Datum) -> Sequence[Scalar]:
    if type(datum) is Tensor:
        return datum.elements
    return [datum.base if type(datum) is MemRef else datum]


def with_scalars(datum: Datum, scalars: Iterator[Scalar]) -> Datum:
    """The inverse of `scalars_of`: a value like `datum`, made of the next of `scalars`."""
    if type(datum) is Tensor:
        return Tensor(datum.shape, [next(scalars) for _ in datum.elements])
    return replace(datum, base=next(scalars)) if type(datum) is MemRef else next(scalars)


def element_count(shape: Sequence[int]) -> int:
    count = math.prod(shape)
    if count > MAX_ELEMENTS:
        raise Unsupported(f"a value of {count} elements; the limit is {MAX_ELEMENTS}")
    return count


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
