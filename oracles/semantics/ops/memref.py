"""`memref` ops, and `affine`'s loads and stores. Plain loads and stores are with the `tensor` ops."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ircore import Operation
from ircore.attributes import IntegerAttr, SymbolRefAttr
from ircore.types import ShapedType
from oracles.algebra.values import negate
from oracles.semantics.elements import PLACE_BITS, kept_axes, locate, mixed, offsets_in, sizes_of, slice_of
from oracles.semantics.machine import Machine, runs
from oracles.semantics.ops.affine import apply_map
from oracles.semantics.ops.control import execute_region
from oracles.semantics.ops.tensor import cast as cast_sizes
from oracles.semantics.ops.tensor import reshaped
from oracles.semantics.reductions import ORDERLESS, atomic_kind, combine, in_any_order
from oracles.semantics.shaped import get, overlapping, put, result_shape, shaped_type
from oracles.semantics.values import Buffer, Datum, MemRef, Scalar, Unsupported, row_major_strides


@runs("memref.alloc memref.alloca")
def allocate(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    type = shaped_type(op.result)
    contents = machine.poison_tensor(result_shape(machine, op, operands), type.element)
    memref = machine.memory.allocate(contents, true_layout=not type.extras, on_heap=op.name == "memref.alloc")
    if op.name == "memref.alloca":
        machine.memory.stack += memref.buffers
    if _layout_of(type):
        machine.unprovable = "an allocation's layout is taken to be contiguous"
    return [memref]


@runs("memref.alloca_scope")
def allocation_scope(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    with machine.memory.allocation_scope():
        return execute_region(machine, op, operands)


@runs("memref.cast")
def cast(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    """Beside sizes, it may promise an offset or strides that its operand's type leaves open."""
    (memref,), types = operands, (shaped_type(op.operands[0]), shaped_type(op.result))
    given, promised = (_stated_layout(type, memref.shape) for type in types)
    claims = {axis: new for axis, (old, new) in enumerate(zip(given, promised)) if new not in (None, old)}
    if claims and len(memref.buffers) == 1 and memref.buffers[0].true_layout:
        offset = memref.base.value - memref.buffers[0].cells.start
        machine.undefined_if(0 in claims and offset.ne(claims.pop(0) or 0))
        machine.undefined_if(
            any(memref.strides[i - 1] != claims[i] and memref.shape[i - 1] > 1 for i in claims)
        )
    elif claims:
        machine.unsure_if(True)
        machine.unprovable = "memref.cast promises a layout that is not known"
    return cast_sizes(machine, op, operands)


def _layout_of(type: ShapedType) -> str | None:
    return next((extra for extra in type.extras if extra.startswith(("affine_map", "strided"))), None)


def _stated_layout(type: ShapedType, shape: tuple[int, ...]) -> list[int | None]:
    """The offset, then the strides."""
    layout = _layout_of(type)
    if layout is None:
        return [0, *row_major_strides(shape)]
    if layout.startswith("affine_map"):
        raise Unsupported("memref.cast with an affine map for a layout")
    numbers = [None if word == "?" else int(word) for word in re.findall(r"\?|-?\d+", layout)]
    return [numbers[-1] if "offset" in layout else 0, *numbers[: len(shape)]]


@runs("memref.dealloc")
def deallocate(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    machine.memory.free(operands[0])
    return []


@runs("memref.get_global")
def get_global(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    name = op.require("name", SymbolRefAttr).name
    if name not in machine.memory.globals:
        raise Unsupported(f"the global @{name}")
    return [machine.memory.globals[name]]


@runs("affine.load")
def affine_load(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [get(machine, operands[0], apply_map(machine, op, "map", operands[1:]), op.result.type)]


@runs("affine.store")
def affine_store(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    put(machine, operands[1], apply_map(machine, op, "map", operands[2:]), operands[0])
    return []


@runs("memref.copy")
def copy(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, target = operands
    machine.undefined_if(source.shape != target.shape)
    # Overlap is undefined for the lowering, `memcpy`. The op does not say so, so it is no finding.
    machine.unsure_if(overlap := overlapping(source, target, in_step=True))
    machine.undefined_if(overlap)
    machine.memory.fill(target, machine.memory.contents(source, shaped_type(op.operands[0]).element).elements)
    return []


@runs("memref.atomic_rmw")
def atomic_update(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    value, memref, *indices = operands
    memory, kind = machine.memory, atomic_kind(op.require("kind", IntegerAttr).value)
    place = locate(machine, indices, memref.shape, memref.strides)
    old = memory.load(memref, place, op.result.type, access=kind)
    new = combine(machine, op, kind, old, value)
    if memory.parallel_loops:
        new = new if kind in ORDERLESS else in_any_order(machine, new)
        old = in_any_order(machine, old) if op.result.uses else old
    memory.store(memref, place, new, access=kind)
    return [old]


@runs("memref.subview")
def subview(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source = operands[0]
    start, sizes, strides = slice_of(machine, op, operands[1:], source.shape, source.strides)
    kept = kept_axes(op, shaped_type(op.result).shape)
    base = Scalar(source.base.value + start, source.base.poison, source.base.loose)
    return [
        MemRef(
            source.buffers, base, tuple(sizes[axis] for axis in kept), tuple(strides[axis] for axis in kept)
        )
    ]


@runs("memref.collapse_shape memref.expand_shape")
def reshape(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, shape = operands[0], reshaped(machine, op, operands)
    offsets = offsets_in(source.shape, source.strides)
    strides = tuple(offsets[step] if step < len(offsets) else 0 for step in row_major_strides(shape))
    if offsets_in(shape, strides) != offsets:
        raise Unsupported(f"{op.name} of a view with gaps")
    return [replace(source, shape=shape, strides=strides)]


def _allocation(machine: Machine, op: Operation, memref: MemRef) -> Buffer:
    machine.decisive(memref.base)
    if len(memref.buffers) > 1 or not memref.buffers[0].true_layout:
        raise Unsupported(f"{op.name} of a memref whose layout is not known")
    return memref.buffers[0]


@runs("memref.extract_strided_metadata")
def metadata(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source = operands[0]
    start = source.base.value.like(_allocation(machine, op, source).cells.start)
    offset = Scalar((source.base.value - start).signed_to(machine.world.index_bits))
    return [
        MemRef(source.buffers, Scalar(start), (), ()),
        offset,
        *map(machine.index, source.shape + source.strides),
    ]


@runs("memref.reinterpret_cast")
def reinterpret(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    source, dynamic = operands[0], iter(operands[1:])
    cells = _allocation(machine, op, source).cells
    (offset,) = mixed(op, "static_offsets", dynamic)
    sizes, strides = (
        sizes_of(machine, mixed(op, name, dynamic)) for name in ("static_sizes", "static_strides")
    )
    start = machine.decisive(machine.index(offset) if isinstance(offset, int) else offset)
    room = len(cells) - sum((size - 1) * stride for size, stride in zip(sizes, strides))
    outside = min(strides, default=0) < 0 or negate(start.ult(max(room, 0)))
    if outside is not False and 0 not in sizes:  # only the accesses that fall outside are undefined
        machine.unsure_if(outside)
        machine.unprovable = "a reinterpreted memref may reach past its allocation"
    return [MemRef(source.buffers, Scalar(start.unsigned_to(PLACE_BITS) + cells.start), sizes, strides)]
