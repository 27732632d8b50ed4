"""`vector` ops."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ircore import Operation
from ircore.affine import Variable
from ircore.attributes import AffineMapAttr, ArrayAttr, enum_cases
from ircore.types import FloatType, ShapedType, element_type
from oracles.algebra.values import Truth, any_of, both, either, negate
from oracles.semantics.elements import Place, add, as_place, mixed, points
from oracles.semantics.elementwise import flags_of
from oracles.semantics.machine import Machine, runs
from oracles.semantics.ops.floats import bits_of
from oracles.semantics.reductions import ORDERLESS, combine, in_any_order
from oracles.semantics.shaped import element_at, get, integers, put, result_shape, shaped_type, updated
from oracles.semantics.values import (
    Datum,
    Scalar,
    Tensor,
    Unsupported,
    element_count,
    merge,
    row_major_strides,
    scalars_of,
)


def _positions(datum: Datum) -> Any:
    """An array in the shape of `datum` that numbers its elements, for NumPy to rearrange."""
    return np.arange(len(scalars_of(datum))).reshape(getattr(datum, "shape", ()))


def _picked(datum: Datum, positions: Any) -> Tensor:
    elements = scalars_of(datum)
    return Tensor(positions.shape, [elements[position] for position in positions.flat])


def _rearranges(names: str, arrange: Callable[[Operation, Any, tuple[int, ...]], Any]) -> None:
    @runs(names)
    def rearrange(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
        shape = result_shape(machine, op)
        element_count(shape)
        return [_picked(operands[0], arrange(op, _positions(operands[0]), shape))]


def _window(op: Operation, sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(offset, offset + size) for offset, size in zip(integers(op, "offsets"), sizes))


_rearranges("vector.broadcast", lambda op, source, shape: np.broadcast_to(source, shape))
_rearranges("vector.shape_cast", lambda op, source, shape: source.reshape(shape))
_rearranges("vector.transpose", lambda op, source, shape: source.transpose(integers(op, "permutation")))
_rearranges("vector.extract_strided_slice", lambda op, source, shape: source[_window(op, shape)])
runs("vector.to_elements")(lambda machine, op, operands: operands[0].elements)


@runs("vector.insert_strided_slice")
def insert_strided_slice(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, target = operands
    places = _positions(target)[_window(op, (1,) * (len(target.shape) - len(source.shape)) + source.shape)]
    return [updated(target, list(zip(places.ravel().tolist(), source.elements)))]


@runs("vector.step")
def step(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    shape = result_shape(machine, op)
    return [Tensor(shape, [machine.index(i) for i in range(element_count(shape))])]


@runs("vector.shuffle")
def shuffle(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    shape, pool = result_shape(machine, op), [*operands[0].elements, *operands[1].elements]
    row, blank = math.prod(shape[1:]), machine.poison(shaped_type(op.result).element)
    return [
        Tensor(
            shape, [blank if i < 0 else pool[i * row + j] for i in integers(op, "mask") for j in range(row)]
        )
    ]


@runs("vector.bitcast")
def bitcast(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    """Little-endian, like every target that MLIR's own patterns assume."""
    element, pieces = shaped_type(op.result).element, [bits_of(x) for x in operands[0].elements]
    width, piece_width = machine.world.width(element), pieces[0].value.width
    elements = []
    for start in range(0, len(pieces) * piece_width, width):
        first = start // piece_width
        parts = pieces[first : (start + width - 1) // piece_width + 1]
        joined = machine.algebra.integer(0, len(parts) * piece_width)
        for number, part in enumerate(parts):
            joined |= part.value.unsigned_to(joined.width) << (number * piece_width)
        bits = (joined >> (start - first * piece_width)).unsigned_to(width)
        elements.append(machine.world.scalar(bits, element, any_of(part.poison for part in parts)))
        elements[-1].loose = any_of(part.loose for part in parts)
    return [Tensor(result_shape(machine, op), elements)]


def _position(op: Operation, vector: Tensor, dynamic: Sequence[Scalar]) -> tuple[Place, int, Truth, Truth]:
    """Where a sub-vector starts, its rank within, and whether the position is poison or loose."""
    position = (
        mixed(op, "static_position", iter(dynamic))
        if op.attr("position") is None
        else integers(op, "position")
    )
    place: Place = 0
    poison = loose = False
    for index, size, stride in zip(position, vector.shape, row_major_strides(vector.shape)):
        if isinstance(index, int):
            place, poison = add(place, max(index, 0) * stride), either(poison, index < 0)
        else:  # out of bounds "the result is undefined": LLVM's instructions give poison
            place = add(place, as_place(index.value) * stride)
            poison, loose = (
                any_of([poison, index.poison, negate(index.value.ult(size))]),
                either(loose, index.loose),
            )
    return place, len(position), poison, loose


def _marked(elements: Sequence[Scalar], poison: Truth, loose: Truth) -> list[Scalar]:
    return [Scalar(x.value, either(x.poison, poison), either(x.loose, loose), x.nan) for x in elements]


@runs("vector.extract")
def extract(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, type = operands[0], op.result.type
    start, rank, poison, loose = _position(op, source, operands[1:])
    found = [element_at(machine, source, add(start, i), type) for i in range(math.prod(source.shape[rank:]))]
    elements = _marked(found, poison, loose)
    return [Tensor(result_shape(machine, op), elements) if isinstance(type, ShapedType) else elements[0]]


@runs("vector.insert")
def insert(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, target = operands[:2]
    start, _, poison, loose = _position(op, target, operands[2:])
    result = updated(target, [(add(start, i), new) for i, new in enumerate(scalars_of(source))])
    return [Tensor(result.shape, _marked(result.elements, poison, loose))]


def _kind(op: Operation) -> str:
    kind, is_float = enum_cases(op.attr("kind"))[0], isinstance(element_type(op.result.type), FloatType)
    if kind in ("minf", "maxf"):
        raise Unsupported(f"a reduction by {kind}")
    return kind + ("f" if is_float else "i") if kind in ("add", "mul", "and", "or", "xor") else kind


@runs("vector.reduction")
def reduction(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    """In order from the accumulator, like LLVM's intrinsics."""
    kind = _kind(op)
    total = functools.reduce(
        functools.partial(combine, machine, op, kind), [*operands[1:], *operands[0].elements]
    )
    if flags_of(op):
        return [in_any_order(machine, total)]
    if kind == "addf" and len(operands) == 1:  # the lowering starts from +0, and the folds from nothing
        machine.unprovable = "the sign of a zero sum is open"
        total = _marked([total], False, total.value.is_zero())[0]
    return [total]


@runs("vector.multi_reduction")
def multi_reduction(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    (source, initial), kind, axes = operands, _kind(op), integers(op, "reduction_dims")
    starts = scalars_of(initial)
    rows = np.moveaxis(_positions(source), axes, range(-len(axes), 0)).reshape(len(starts), -1)
    step = functools.partial(combine, machine, op, kind)
    totals = [
        functools.reduce(step, _picked(source, row).elements, start) for row, start in zip(rows, starts)
    ]
    totals = totals if kind in ORDERLESS else [in_any_order(machine, total) for total in totals]
    return [Tensor(initial.shape, totals) if isinstance(initial, Tensor) else totals[0]]


def _transfers(
    machine: Machine, op: Operation, shape: tuple[int, ...], memory: Datum, starts: Sequence[Scalar]
) -> list[tuple[list[Scalar], Truth]]:
    """For each element of the vector, its indices in `memory` and whether it takes part."""
    if len(starts) != len(memory.shape):
        raise Unsupported(f"{op.name} with a mask")
    axes: Sequence[int | None] = range(len(starts) - len(shape), len(starts))
    promised = [True] * len(shape)
    if op.name.startswith("vector.transfer"):
        results = op.require("permutation_map", AffineMapAttr).results
        axes = [result.position if isinstance(result, Variable) else None for result in results]
        listed = op.attr("in_bounds")
        promised = [item.text == "true" for item in listed.items] if isinstance(listed, ArrayAttr) else []
    transfers = []
    for point in points(shape):
        indices, inside = list(starts), True
        for number, (axis, offset) in enumerate(zip(axes, point)):
            if axis is not None:
                index = machine.decisive(starts[axis]) + offset
                indices[axis] = Scalar(index)
                if not op.name.startswith("vector.transfer"):  # out of bounds is left to the target
                    machine.unsure_if(negate(index.ult(memory.shape[axis])))
                if not (promised and promised[number]):
                    inside = both(inside, index.slt(memory.shape[axis]))
        transfers.append((indices, inside))
    return transfers


@runs("vector.transfer_read vector.load")
def transfer_read(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, *starts = operands
    padding = starts.pop() if op.name == "vector.transfer_read" else None
    shape, elements = result_shape(machine, op), []
    for indices, inside in _transfers(machine, op, shape, source, starts):
        element = machine.under(both(machine.active, inside), get, machine, source, indices, op.result.type)
        elements.append(merge(inside, element, padding))
    return [Tensor(shape, elements)]


@runs("vector.transfer_write vector.store")
def transfer_write(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    vector, target, *starts = operands
    for new, (indices, inside) in zip(vector.elements, _transfers(machine, op, vector.shape, target, starts)):
        target = machine.under(both(machine.active, inside), put, machine, target, indices, new, inside)
    return [target]
