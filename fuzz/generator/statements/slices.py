"""What tensors, vectors and buffers share: shapes, positions that are in bounds, and slices."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from fuzz.generator.builder import Builder
from fuzz.generator.palette import Shape
from fuzz.generator.statements.spelling import array, listed, segments
from ircore import Value
from ircore.attributes import DYNAMIC
from ircore.types import INDEX, ShapedKind, ShapedType, Type, element_type


def shape_of(value: Value) -> Shape:
    """Values with dynamic shapes never come into scope."""
    return cast(Shape, cast(ShapedType, value.type).shape)


def reshaped(value: Value, shape: Sequence[int | None]) -> ShapedType:
    return ShapedType(cast(ShapedType, value.type).kind, shape, element_type(value.type))


def draw_type(b: Builder, kind: ShapedKind) -> ShapedType:
    return ShapedType(kind, b.chance.pick(b.palette.shapes), b.scalar_type())


def of_kind(kind: ShapedKind, ranks: range = range(5)) -> Callable[[Type], bool]:
    return lambda type: isinstance(type, ShapedType) and type.kind == kind and len(type.shape) in ranks


def shaped_value(b: Builder, kind: ShapedKind) -> Value:
    """A tensor or vector of rank 1 or more, best a new one."""
    return b.recent(of_kind(kind, range(1, 5)), reach=10) or b.operand(draw_type(b, kind))


def position(b: Builder, size: int) -> Value:
    """An index below `size`: an induction variable, a constant, or a remainder."""
    counters = [
        value
        for value in b.visible[-24:]
        if value.type is INDEX and value in b.ranges and b.ranges[value][0] >= 0 and b.ranges[value][1] < size
    ]
    if counters and not b.chance.odds(0.25):
        return b.chance.pick(counters)
    if size > 1 and b.chance.odds(0.25) and b.allows("arith.remui"):
        return b.combine("arith.remui", b.variable(INDEX), size)
    return b.constant(INDEX, b.chance.below(size))


def positions(b: Builder, value: Value) -> list[Value]:
    return [position(b, size) for size in shape_of(value)]


def read_element(b: Builder, value: Value) -> Value:
    kind, element = cast(ShapedType, value.type).kind, element_type(value.type)
    if kind == "vector":
        where = array(b.chance.below(size) for size in shape_of(value))
        return b.make("vector.extract", [value], element, f"static_position = {where}")
    return b.make(
        "tensor.extract" if kind == "tensor" else "memref.load", [value, *positions(b, value)], element
    )


class Slice(NamedTuple):
    offsets: Sequence[int | Value]
    sizes: Sequence[int]
    strides: Sequence[int]
    dropped: Sequence[int] = ()
    """Dimensions of size 1 that the slice's type leaves out."""

    @property
    def shape(self) -> list[int]:
        return [size for dim, size in enumerate(self.sizes) if dim not in self.dropped]

    @property
    def operands(self) -> list[Value]:
        return [offset for offset in self.offsets if isinstance(offset, Value)]

    def properties(self, shaped_operands: int) -> str:
        return slice_properties(shaped_operands, self.offsets, self.sizes, self.strides)


def slice_properties(shaped_operands: int, *lists: Sequence[int | Value]) -> str:
    """`lists` are the offsets, the sizes and the strides."""
    counts = [sum(isinstance(entry, Value) for entry in entries) for entries in lists]
    named = (
        f"static_{name} = {mixed_array(entries)}"
        for name, entries in zip(("offsets", "sizes", "strides"), lists)
    )
    return listed([segments(*[1] * shaped_operands, *counts), *named])


def mixed_array(entries: Sequence[int | Value]) -> str:
    return array(DYNAMIC if isinstance(entry, Value) else entry for entry in entries)


def draw_slice(b: Builder, shape: Shape, sizes: Sequence[int] | None = None) -> Slice:
    """A slice within `shape`; unless `sizes` are given it may reduce the rank."""
    chance = b.chance
    chosen = sizes or [chance.between(1, extent) for extent in shape]
    strides = [2 if 2 * size - 1 <= extent and chance.odds(0.3) else 1 for size, extent in zip(chosen, shape)]
    rooms = [extent - (size - 1) * stride for extent, size, stride in zip(shape, chosen, strides)]
    offsets = [position(b, room) if chance.odds(0.3) else chance.below(room) for room in rooms]
    units = [dim for dim, size in enumerate(chosen) if size == 1]
    reduces = sizes is None and len(shape) > 1 and len(units) == 1 and chance.odds(0.5)
    return Slice(offsets, chosen, strides, units if reduces else ())


def extract_slice(b: Builder, source: Value, part: Slice, shown: bool = True) -> Value:
    type = reshaped(source, part.shape)
    return b.make("tensor.extract_slice", [source, *part.operands], type, part.properties(1), shown)


def insert_slice(b: Builder, source: Value, target: Value, part: Slice, shown: bool = True) -> Value:
    operands = [source, target, *part.operands]
    return b.make("tensor.insert_slice", operands, target.type, part.properties(2), shown)


def factors(b: Builder, number: int) -> tuple[int, int]:
    first = b.chance.pick([factor for factor in range(1, number + 1) if number % factor == 0])
    return first, number // first


def reassociation(rank: int, joined: int) -> str:
    """Of `rank` dimensions, `joined` and the next are one group."""
    groups = [[dim, dim + 1] if dim == joined else [dim] for dim in range(rank) if dim != joined + 1]
    return f"reassociation = {groups}"


def expand(b: Builder, value: Value) -> Value:
    shape = shape_of(value)
    dim = b.chance.below(len(shape))
    type = reshaped(value, [*shape[:dim], *factors(b, shape[dim]), *shape[dim + 1 :]])
    properties = (
        f"{reassociation(len(shape) + 1, dim)}, static_output_shape = {array(cast(Shape, type.shape))}"
    )
    return b.make(f"{type.kind}.expand_shape", [value], type, properties)


def collapse(b: Builder, value: Value) -> Value:
    shape = shape_of(value)
    dim = b.chance.below(len(shape) - 1)
    type = reshaped(value, [*shape[:dim], shape[dim] * shape[dim + 1], *shape[dim + 2 :]])
    return b.make(f"{type.kind}.collapse_shape", [value], type, reassociation(len(shape), dim))
