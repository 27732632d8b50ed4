"""`tensor` ops, and those of other dialects that do the same."""

import math
from collections.abc import Sequence

from ircore import Operation
from ircore.attributes import ArrayAttr, IntegerAttr
from ircore.types import INDEX
from oracles.algebra.lanes import LANES
from oracles.algebra.values import either, unless
from oracles.semantics.elements import add, kept_axes, mixed, offsets_in, sizes_of, slice_of, within
from oracles.semantics.machine import Machine, Meaning, runs
from oracles.semantics.shaped import element_at, get, put, result_shape, shaped_type, updated
from oracles.semantics.values import (
    Datum,
    Scalar,
    Tensor,
    element_count,
    row_major_strides,
    scalars_of,
    with_scalars,
)


def speculatable(meaning: Meaning) -> Meaning:
    """On tensors these ops are `Pure`, so a pass may run one where the source does not. If it fails there,
    that shows only through its result. A proof still takes the failure as undefined behaviour."""

    def run(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
        if machine.algebra is not LANES or not op.name.startswith("tensor."):
            return meaning(machine, op, operands)
        earlier, machine.undefined = machine.undefined, False
        results = meaning(machine, op, operands)
        failed, machine.undefined = machine.undefined, either(earlier, machine.undefined)
        if failed is False:
            return results
        machine.excused = either(machine.excused, unless(failed, earlier))
        spoilt = (
            Scalar(x.value, either(x.poison, failed), x.loose, x.nan, x.near) for x in scalars_of(results[0])
        )
        return [with_scalars(results[0], spoilt)]

    return run


@runs("tensor.empty")
def empty(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [machine.poison_tensor(result_shape(machine, op, operands), shaped_type(op.result).element)]


@runs("tensor.from_elements vector.from_elements")
def from_elements(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [Tensor(result_shape(machine, op), operands)]


@runs("tensor.splat vector.splat")
def splat(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    shape = result_shape(machine, op, operands[1:])
    return [Tensor(shape, operands[:1] * element_count(shape))]


@runs("tensor.extract memref.load")
@speculatable
def extract(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [get(machine, operands[0], operands[1:], op.result.type)]


@runs("tensor.insert memref.store")
@speculatable
def insert(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [put(machine, operands[1], operands[2:], operands[0])]


@runs("tensor.dim memref.dim")
def dimension(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    sizes = [machine.index(size) for size in operands[0].shape]
    return [
        element_at(machine, Tensor((len(sizes),), sizes), within(machine, operands[1], len(sizes)), INDEX)
    ]


@runs("tensor.cast")
@speculatable
def cast(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    promised = shaped_type(op.result).shape
    machine.undefined_if(any(size not in (None, actual) for size, actual in zip(promised, operands[0].shape)))
    return operands


@runs("tensor.extract_slice")
@speculatable
def extract_slice(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, type = operands[0], shaped_type(op.result)
    start, sizes, strides = slice_of(machine, op, operands[1:], source.shape, row_major_strides(source.shape))
    element_count(sizes)
    elements = [
        element_at(machine, source, add(start, offset), type) for offset in offsets_in(sizes, strides)
    ]
    return [Tensor(tuple(sizes[axis] for axis in kept_axes(op, type.shape)), elements)]


@runs("tensor.insert_slice")
@speculatable
def insert_slice(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, target = operands[:2]
    start, sizes, strides = slice_of(machine, op, operands[2:], target.shape, row_major_strides(target.shape))
    machine.undefined_if(
        [size for size in sizes if size != 1] != [size for size in source.shape if size != 1]
    )
    element_count(sizes)
    places = [add(start, offset) for offset in offsets_in(sizes, strides)]
    return [updated(target, list(zip(places, source.elements)))]


def reassociation(op: Operation) -> list[list[int]]:
    groups = [group for group in op.require("reassociation", ArrayAttr).items if isinstance(group, ArrayAttr)]
    return [[axis.value for axis in group.items if isinstance(axis, IntegerAttr)] for group in groups]


def reshaped(machine: Machine, op: Operation, operands: list[Datum]) -> tuple[int, ...]:
    """The shape that a `collapse_shape` or `expand_shape` gives."""
    source, groups = operands[0].shape, reassociation(op)
    if op.name.endswith("collapse_shape"):
        return tuple(math.prod(source[axis] for axis in group) for group in groups)
    if op.attr("static_output_shape") is None:
        return result_shape(machine, op)
    shape = sizes_of(machine, mixed(op, "static_output_shape", iter(operands[1:])))
    machine.undefined_if(
        any(math.prod(shape[axis] for axis in group) != size for group, size in zip(groups, source))
    )
    return shape


@runs("tensor.collapse_shape tensor.expand_shape")
@speculatable
def reshape(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    shape = reshaped(machine, op, operands)
    if math.prod(shape) != len(operands[0].elements):  # undefined, as noted
        return [machine.poison_tensor(shape, shaped_type(op.result).element)]
    return [Tensor(shape, operands[0].elements)]
