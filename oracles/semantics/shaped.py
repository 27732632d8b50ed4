"""What the meanings of tensors, vectors and memrefs have in common."""

from collections.abc import Iterator, Sequence

from ircore import Operation, Type, Value
from ircore.attributes import ArrayAttr, DenseArrayAttr, IntegerAttr
from ircore.types import ShapedType, element_type
from oracles.algebra.values import Truth, any_of
from oracles.semantics.elements import Place, locate, matches, offsets_in, read, write
from oracles.semantics.machine import Machine
from oracles.semantics.values import Datum, MemRef, Scalar, Tensor, Unsupported, row_major_strides


def shaped_type(value: Value) -> ShapedType:
    if not isinstance(value.type, ShapedType):
        raise Unsupported(f"the type {value.type}")
    return value.type


def result_shape(machine: Machine, op: Operation, dynamic: Sequence[Scalar] = ()) -> tuple[int, ...]:
    """The shape of the result, with the next of `dynamic` for each `?`."""
    sizes: Iterator[Scalar] = iter(dynamic)
    shape = shaped_type(op.results[0]).shape
    if shape.count(None) > len(dynamic):
        raise Unsupported(f"{op.name} to a dynamic shape")
    return tuple(machine.size(next(sizes)) if size is None else size for size in shape)


def integers(op: Operation, name: str) -> list[int]:
    """A list of integers, in either of MLIR's spellings."""
    if isinstance(found := op.attr(name), DenseArrayAttr):
        return list(found.values)
    return [item.value for item in op.require(name, ArrayAttr).items if isinstance(item, IntegerAttr)]


def element_at(machine: Machine, tensor: Tensor, place: Place, type: Type) -> Scalar:
    found = read(tensor.elements, matches(place, [range(len(tensor.elements))]))
    element: Scalar = found or machine.poison(element_type(type))
    return element


def updated(tensor: Tensor, changes: Sequence[tuple[Place, Scalar]], guard: Truth = True) -> Tensor:
    elements = list(tensor.elements)
    for place, new in changes:
        write(elements, matches(place, [range(len(elements))]), guard, new)
    return Tensor(tensor.shape, elements)


def get(machine: Machine, source: Datum, indices: Sequence[Scalar | int], type: Type) -> Scalar:
    """An element of a tensor or memref of `type`."""
    if isinstance(source, MemRef):
        return machine.memory.load(
            source, locate(machine, indices, source.shape, source.strides), element_type(type)
        )
    return element_at(
        machine, source, locate(machine, indices, source.shape, row_major_strides(source.shape)), type
    )


def put(
    machine: Machine, target: Datum, indices: Sequence[Scalar | int], new: Scalar, guard: Truth = True
) -> Datum:
    """Change an element, and give the tensor with it or the same memref."""
    if isinstance(target, MemRef):
        machine.memory.store(target, locate(machine, indices, target.shape, target.strides), new)
        return target
    return updated(
        target, [(locate(machine, indices, target.shape, row_major_strides(target.shape)), new)], guard
    )


def overlapping(one: MemRef, other: MemRef, in_step: bool) -> Truth:
    """Where two memrefs share a cell. `in_step` excuses one that is the same element of both."""
    if set(one.buffers).isdisjoint(other.buffers):
        return False
    mine, theirs = (offsets_in(memref.shape, memref.strides) for memref in (one, other))
    clashes = {a - b for i, a in enumerate(mine) for j, b in enumerate(theirs) if i != j or not in_step}
    distance = other.base.value - one.base.value
    return any_of(distance.eq(clash) for clash in clashes)
