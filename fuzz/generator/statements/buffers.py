"""Memory: arguments, globals and allocations, views that alias them, and accesses."""

import math
from itertools import product
from typing import cast

from fuzz.generator.builder import REACH, Builder, is_buffer, parse_properties
from fuzz.generator.numbers import draw_number
from fuzz.generator.signatures import is_float
from fuzz.generator.statements.flow import accumulated, result_values
from fuzz.generator.statements.ranges import condition
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.slices import (
    collapse,
    draw_slice,
    draw_type,
    expand,
    of_kind,
    positions,
    read_element,
    reshaped,
    shape_of,
)
from fuzz.generator.statements.spelling import affine_for_properties, affine_map, dims, listed, segments
from ircore import Operation, Value
from ircore.attributes import DenseElementsAttr, TypeAttr
from ircore.symbols import symbol_name
from ircore.types import INDEX, IntegerType, ShapedKind, ShapedType, element_type

_ALLOCATIONS = ("memref.alloca", "memref.alloc")
# The values of `arith::AtomicRMWKind`.
FLOAT_UPDATES = {"addf": 0, "assign": 3, "maximumf": 4, "minimumf": 8, "mulf": 12}
INTEGER_UPDATES = {"addi": 1, "andi": 2, "maxs": 6, "maxu": 7, "mins": 10, "minu": 11, "muli": 13, "ori": 14}


def buffer(b: Builder, least_rank: int = 0) -> Value:
    """A buffer in scope, or a new one."""
    known = [value for value in b.visible[-REACH:] if of_kind("memref", range(least_rank, 5))(value.type)]
    if known and not b.chance.odds(0.4 / len(known) ** 2):
        return b.chance.pick(known[-4:])
    type = draw_type(b, "memref")
    if len(type.shape) < least_rank:
        type = ShapedType("memref", (2, *type.shape), type.element)
    return new_buffer(b, type)


def new_buffer(b: Builder, type: ShapedType) -> Value:
    kind = b.chance.below(8)
    if kind >= 5 and b.allows("memref.alloca"):
        return allocate(b, type)
    if kind == 4 and b.allows("memref.get_global"):
        return _global(b, type)
    b.show([b.argument(type)])
    return b.visible[-1]


def allocate(b: Builder, type: ShapedType, name: str | None = None) -> Value:
    """A local buffer with every element set."""
    name = name or ("memref.alloc" if b.chance.odds(0.4) and b.allows("memref.alloc") else "memref.alloca")
    value = b.make(name, (), type, segments(0, 0))
    shape = shape_of(value)
    if math.prod(shape) <= 3:
        for place in product(*map(range, shape)):
            indices = [b.constant(INDEX, index) for index in place]
            b.emit("memref.store", [b.solid(type.element), value, *indices])
    elif b.chance.odds(0.5) and b.allows("affine.for"):
        _fill_in_loops(b, value, b.solid(type.element), [])
    else:
        b.emit("memref.copy", [b.argument(type), value])
    return value


def _fill_in_loops(b: Builder, target: Value, element: Value, counters: list[Value]) -> None:
    shape, depth = shape_of(target), len(counters)
    if depth == len(shape):
        b.emit(
            "affine.store", [element, target, *counters], (), f"map = {affine_map(depth, dims(range(depth)))}"
        )
        return
    with b.nested([INDEX]) as (region, arguments):
        _fill_in_loops(b, target, element, [*counters, *arguments])
        b.emit("affine.yield")
    properties = affine_for_properties(affine_map(0, [0]), affine_map(0, [shape[depth]]), 1, (0, 0, 0))
    b.emit("affine.for", (), (), properties, [region])


def _global(b: Builder, type: ShapedType, constant: bool = False) -> Value:
    """Each use of a global fetches it anew, which gives aliases that look distinct."""
    known = [op for op in b.symbols.newest if op.attr("type") == TypeAttr(type) and not op.attr("constant")]
    if known and not constant:
        name = symbol_name(b.chance.pick(known))
    else:
        name = b.symbols.fresh_name("global")
        numbers = [
            draw_number(b.chance, type.element, ()) for _ in range(b.chance.pick((1, type.count or 1)))
        ]
        initial = DenseElementsAttr(numbers, ShapedType("tensor", type.shape, type.element))
        text = f'{"constant, " * constant}sym_name = "{name}", sym_visibility = "private", type = {type}'
        b.symbols.ops.append(
            Operation("memref.global", properties=parse_properties(text).updated(initial_value=initial))
        )
        b.left -= 1
    return b.make("memref.get_global", (), type, f"name = @{name}", shown=not constant)


def observe_buffers(b: Builder) -> None:
    """Read the local buffers in scope, whose contents would otherwise be lost."""
    for value in dict.fromkeys(b.visible[b.scope_start :]):
        source = value.defining_op
        if source is not None and source.name in (*_ALLOCATIONS, "memref.get_global"):
            if math.prod(shape_of(value)) > 3 and b.chance.odds(0.5) and b.allows("memref.copy"):
                b.emit("memref.copy", [value, b.argument(value.type)])
            elif b.allows("memref.load"):
                read_element(b, value)


@statement("memref.{alloca,alloc}", cost=4)
def allocation(b: Builder, name: str) -> None:
    allocate(b, draw_type(b, "memref"), name)


@statement("memref.alloca/cell", cost=2)
def cell(b: Builder) -> None:
    """Small enough to be promoted to values."""
    allocate(
        b, ShapedType("memref", b.chance.pick(((), (), (1,), (2,), (1, 2))), b.scalar_type()), "memref.alloca"
    )


@statement("memref.get_global", cost=2)
def get_global(b: Builder) -> None:
    known = b.recent(is_buffer, reach=30)
    _global(b, reshaped(known, shape_of(known)) if known else draw_type(b, "memref"))


@statement("memref.get_global/constant", cost=4)
def read_constant(b: Builder) -> None:
    read_element(b, _global(b, draw_type(b, "memref"), constant=True))


@statement("memref.load", cost=2)
def load(b: Builder) -> None:
    read_element(b, buffer(b))


@statement("memref.load/again", cost=4)
def load_again(b: Builder) -> None:
    """The same load twice, around something that may change the element."""
    source = buffer(b)
    place, element = positions(b, source), element_type(source.type)
    b.make("memref.load", [source, *place], element)
    if b.chance.odds(0.6) and b.allows("memref.store"):
        b.emit("memref.store", [b.argument(element), source, *place])
    else:
        b.fill(b.chance.between(1, 3))
    b.make("memref.load", [source, *place], element)


@statement("memref.store", cost=2)
def store(b: Builder) -> None:
    target = buffer(b)
    b.emit("memref.store", [b.solid(element_type(target.type)), target, *positions(b, target)])


@statement("memref.atomic_rmw", cost=2)
def atomic_update(b: Builder) -> None:
    target = buffer(b)
    element = element_type(target.type)
    if is_float(element) or isinstance(element, IntegerType):
        kind = b.chance.pick([*(FLOAT_UPDATES if is_float(element) else INTEGER_UPDATES).values()])
        operands = [b.solid(element), target, *positions(b, target)]
        b.make("memref.atomic_rmw", operands, element, f"kind = {kind} : i64")


@statement("memref.copy", cost=2)
def copy(b: Builder) -> None:
    """One side is a new allocation, so the two do not overlap."""
    other = buffer(b)
    fresh = b.make("memref.alloca", (), reshaped(other, shape_of(other)), segments(0, 0))
    b.emit("memref.copy", [other, fresh])
    if b.chance.odds(0.5):
        b.fill_some()
        b.emit("memref.copy", [fresh, other])


@statement("memref.dealloc", cost=6, nests=True)
def scratch(b: Builder) -> None:
    """A buffer that lives for a few statements."""
    start, may_branch = len(b.visible), b.may_branch
    value = allocate(b, draw_type(b, "memref"), "memref.alloc")
    b.may_branch, b.depth = False, b.depth + 1
    b.fill_some()
    read_element(b, value)
    b.may_branch, b.depth = may_branch, b.depth - 1
    b.emit("memref.dealloc", [value])
    b.show([value for value in b.hide_from(start) if not is_buffer(value.type)])


@statement("memref.alloca_scope", cost=5, nests=True)
def alloca_scope(b: Builder) -> None:
    with b.nested() as (region, _):
        cell(b)
        b.fill_some()
        observe_buffers(b)
        values = result_values(b)
        b.emit("memref.alloca_scope.return", values)
    b.emit("memref.alloca_scope", (), [value.type for value in values], regions=[region])


@statement("arith.select/buffer", cost=2)
def either_buffer(b: Builder) -> None:
    one = buffer(b)
    peers = [value for value in b.visible[-REACH:] if value.type is one.type and value is not one]
    type = cast(ShapedType, one.type)
    if peers or not type.extras:
        other = b.chance.pick(peers) if peers else new_buffer(b, type)
        b.make("arith.select", [condition(b), one, other], type)


@statement("memref.subview", cost=2)
def subview(b: Builder) -> None:
    source = buffer(b, least_rank=1)
    part = draw_slice(b, shape_of(source))
    strides, offset = _layout(cast(ShapedType, source.type))
    for start, stride in zip(part.offsets, strides):
        offset = None if offset is None or isinstance(start, Value) else offset + start * stride
    kept = [
        one * other for dim, (one, other) in enumerate(zip(strides, part.strides)) if dim not in part.dropped
    ]
    suffix = "" if offset == 0 else f", offset: {'?' if offset is None else offset}"
    type = ShapedType("memref", part.shape, element_type(source.type), [f"strided<[{listed(kept)}]{suffix}>"])
    b.make("memref.subview", [source, *part.operands], type, part.properties(1))


def _layout(type: ShapedType) -> tuple[list[int], int | None]:
    """The strides and the offset of a type that this module made."""
    if not type.extras:
        return [math.prod(cast(tuple[int, ...], type.shape[dim + 1 :])) for dim in range(len(type.shape))], 0
    strides, _, rest = type.extras[0].removeprefix("strided<[").partition("]")
    offset = rest.removeprefix(", offset: ").rstrip(">") or "0"
    return [int(stride) for stride in strides.split(",")], None if offset == "?" else int(offset)


@statement("memref.{expand_shape,collapse_shape}", cost=2)
def reshape(b: Builder, name: str) -> None:
    collapses = name == "memref.collapse_shape"
    source = buffer(b, least_rank=1 + collapses)
    if not cast(ShapedType, source.type).extras and of_kind("memref", range(4))(source.type):
        (collapse if collapses else expand)(b, source)


@statement("memref.dim tensor.dim", cost=8, nests=True)
def dynamic_sum(b: Builder, name: str) -> None:
    """A loop over a value whose size its type does not tell."""
    kind: ShapedKind = "memref" if name == "memref.dim" else "tensor"
    element = b.scalar_type()
    type = ShapedType(kind, [None], element)
    if b.chance.odds(0.5) or b.palette.sealed:
        static = b.operand(ShapedType(kind, [b.chance.between(1, 4)], element))
        source = b.make(f"{kind}.cast", [static], type, shown=False)
    else:
        source = b.argument(type)
    zero = b.constant(INDEX, 0)
    size, init = b.make(name, [source, zero], INDEX), b.operand(element)
    with b.nested([INDEX, element], trips=4) as (region, (counter, total)):
        b.make("memref.load" if kind == "memref" else "tensor.extract", [source, counter], element)
        b.emit("scf.yield", [accumulated(b, total)])
    b.emit("scf.for", [zero, size, b.constant(INDEX, 1), init], [element], regions=[region])
