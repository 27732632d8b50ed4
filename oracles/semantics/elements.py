"""Finds elements by their indices, which may differ from one input to the next."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from typing import TYPE_CHECKING

from ircore import Operation
from ircore.attributes import DYNAMIC, DenseArrayAttr
from oracles.algebra.values import Int, Truth, both, negate, possible
from oracles.semantics.values import Scalar, merge

if TYPE_CHECKING:
    from oracles.semantics.machine import Machine

Place = int | Int
"""A position among elements or cells: a Python integer wherever it is known, since most are."""

PLACE_BITS = 32


def points(shape: Iterable[int]) -> Iterator[tuple[int, ...]]:
    """All indices of a shape, row-major."""
    return itertools.product(*map(range, shape))


def as_place(value: Int) -> Place:
    known = value.known
    return value.unsigned_to(PLACE_BITS) if known is None else known


def add(a: Place, b: Place) -> Place:
    return a + b if isinstance(a, Int) or isinstance(b, int) else b + a  # type: ignore[operator]


def locate(
    machine: Machine, indices: Sequence[Scalar | int], shape: Sequence[int], strides: Sequence[int]
) -> Place:
    """The place of an element. Out of bounds is undefined."""
    place: Place = 0
    for index, size, stride in zip(indices, shape, strides):
        place = add(place, within(machine, index, size) * stride)
    return place


def within(machine: Machine, index: Scalar | int, size: int) -> Place:
    """An index that must lie in `range(size)`."""
    if isinstance(index, int):
        machine.undefined_if(not 0 <= index < size)
        return index
    value = machine.decisive(index)
    machine.undefined_if(negate(value.ult(max(size, 0))))
    return as_place(value)


def matches(place: Place, candidates: Sequence[range]) -> Iterator[tuple[int, Truth]]:
    """Each position that `place` may be, and when."""
    if isinstance(place, int):
        if any(place in positions for positions in candidates):
            yield place, True
        return
    for position in itertools.chain(*candidates):
        if possible(hit := place.eq(position)):
            yield position, hit


def read(elements: Sequence[Scalar], hits: Iterable[tuple[int, Truth]]) -> Scalar | None:
    """None if every input is out of bounds."""
    found = None
    for position, hit in hits:
        found = elements[position] if found is None else merge(hit, elements[position], found)
    return found


def write(
    elements: MutableSequence[Scalar], hits: Iterable[tuple[int, Truth]], guard: Truth, new: Scalar
) -> None:
    for position, hit in hits:
        elements[position] = merge(both(guard, hit), new, elements[position])


def mixed(op: Operation, name: str, dynamic: Iterator[Scalar]) -> list[Scalar | int]:
    """A list such as `static_offsets`, with the next operand in place of each dynamic entry."""
    return [next(dynamic) if entry == DYNAMIC else entry for entry in op.require(name, DenseArrayAttr).values]


def sizes_of(machine: Machine, entries: Iterable[Scalar | int]) -> tuple[int, ...]:
    return tuple(entry if isinstance(entry, int) else machine.size(entry) for entry in entries)


def slice_of(
    machine: Machine, op: Operation, dynamic: Sequence[Scalar], shape: Sequence[int], strides: Sequence[int]
) -> tuple[Place, tuple[int, ...], tuple[int, ...]]:
    """The first place, sizes and strides of the slice that an op's offsets, sizes and strides describe."""
    operands = iter(dynamic)
    offsets = mixed(op, "static_offsets", operands)
    sizes = sizes_of(machine, mixed(op, "static_sizes", operands))
    steps = sizes_of(machine, mixed(op, "static_strides", operands))
    if min(steps, default=0) < 0:
        machine.unsure_if(True)
        machine.unprovable = "a slice with a negative stride"
    # An empty slice may start at the very end.
    starts = [
        bound - (size - 1) * step if size else bound + 1 for bound, size, step in zip(shape, sizes, steps)
    ]
    return locate(machine, offsets, starts, strides), sizes, tuple(a * b for a, b in zip(strides, steps))


def offsets_in(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    """How far each element of a strided shape lies from the first."""
    offsets = [0]
    for size, stride in zip(shape, strides):
        offsets = [offset + index * stride for offset in offsets for index in range(size)]
    return offsets


def kept_axes(op: Operation, reduced: Sequence[int | None]) -> list[int]:
    """The axes that remain when a slice drops static unit dimensions to get the shape `reduced`."""
    sizes = op.require("static_sizes", DenseArrayAttr).values
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        missing = len(reduced) - len(kept)
        if missing and (size != 1 or reduced[len(kept)] == 1 or missing == len(sizes) - axis):
            kept.append(axis)
    return kept
