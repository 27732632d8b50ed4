"""`vector`."""

import math

from fuzz.generator.builder import Builder
from fuzz.generator.numbers import width_of
from fuzz.generator.signatures import is_float, is_index
from fuzz.generator.statements.buffers import buffer
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.slices import (
    draw_type,
    factors,
    mixed_array,
    of_kind,
    position,
    reshaped,
    shape_of,
    shaped_value,
)
from fuzz.generator.statements.spelling import affine_map, array, dims, listed, segments
from ircore import Value
from ircore.types import F32, INDEX, IntegerType, ShapedType, Type, element_type

_INTEGER_KINDS = ("add", "mul", "minsi", "minui", "maxsi", "maxui", "and", "or", "xor")
_FLOAT_KINDS = ("add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf")


def _vector(b: Builder) -> Value:
    return shaped_value(b, "vector")


def _part_type(value: Value, shape: tuple[int, ...] | list[int]) -> Type:
    return reshaped(value, shape) if shape else element_type(value.type)


def _place(b: Builder, value: Value) -> tuple[list[Value], str, Type]:
    """Some leading indices: those that are operands, the property, and the type of what lies there."""
    shape = shape_of(value)
    count = len(shape) - b.chance.below(len(shape))
    chosen = [position(b, size) if b.chance.odds(0.15) else b.chance.below(size) for size in shape[:count]]
    operands = [index for index in chosen if isinstance(index, Value)]
    return operands, f"static_position = {mixed_array(chosen)}", _part_type(value, shape[count:])


@statement("vector.extract")
def extract(b: Builder) -> None:
    source = _vector(b)
    indices, properties, type = _place(b, source)
    b.make("vector.extract", [source, *indices], type, properties)


@statement("vector.insert")
def insert(b: Builder) -> None:
    target = _vector(b)
    indices, properties, type = _place(b, target)
    b.make("vector.insert", [b.operand(type), target, *indices], target.type, properties)


@statement("vector.broadcast")
def broadcast(b: Builder) -> None:
    source = b.recent(of_kind("vector", range(1, 3)))
    if source is None:
        type = draw_type(b, "vector")
        b.make("vector.broadcast", [b.operand(type.element)], type)
        return
    stretched = [b.chance.between(1, 3) if size == 1 else size for size in shape_of(source)]
    leading = [b.chance.between(1, 2)] if b.chance.odds(0.7) and math.prod(stretched) <= 8 else []
    b.make("vector.broadcast", [source], reshaped(source, leading + stretched))


@statement("vector.shape_cast")
def shape_cast(b: Builder) -> None:
    source = _vector(b)
    shape = [math.prod(shape_of(source))]
    for _ in range(b.chance.below(3)):
        shape[-1:] = factors(b, shape[-1])
    b.make("vector.shape_cast", [source], reshaped(source, shape))


@statement("vector.transpose")
def transpose(b: Builder) -> None:
    source = _vector(b)
    shape = shape_of(source)
    order = b.chance.shuffled(range(len(shape))[::-1])
    b.make(
        "vector.transpose",
        [source],
        reshaped(source, [shape[dim] for dim in order]),
        f"permutation = {array(order)}",
    )


@statement("vector.shuffle")
def shuffle(b: Builder) -> None:
    one = _vector(b)
    size, *rest = shape_of(one)
    other = b.operand(one.type if b.chance.odds(0.7) else reshaped(one, [b.chance.between(1, 3), *rest]))
    total, count = size + shape_of(other)[0], b.chance.pick((size, size, 1, 2, 3))
    start = b.chance.below(total)
    in_order = b.chance.odds(0.3)
    mask = [(start + index) % total if in_order else b.chance.below(total) for index in range(count)]
    b.make("vector.shuffle", [one, other], reshaped(one, [count, *rest]), f"mask = {array(mask)}")


@statement("vector.extract_strided_slice")
def extract_strided_slice(b: Builder) -> None:
    source = _vector(b)
    shape = shape_of(source)
    sizes = [b.chance.between(1, extent) for extent in shape[: len(shape) - b.chance.below(len(shape))]]
    offsets = [b.chance.between(0, extent - size) for extent, size in zip(shape, sizes)]
    properties = f"offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}"
    b.make(
        "vector.extract_strided_slice", [source], reshaped(source, [*sizes, *shape[len(sizes) :]]), properties
    )


@statement("vector.insert_strided_slice")
def insert_strided_slice(b: Builder) -> None:
    target = _vector(b)
    shape = shape_of(target)
    sizes = [b.chance.between(1, extent) for extent in shape[b.chance.below(len(shape)) :]]
    padded = [1] * (len(shape) - len(sizes)) + sizes
    offsets = [b.chance.between(0, extent - size) for extent, size in zip(shape, padded)]
    operands = [b.operand(reshaped(target, sizes)), target]
    b.make(
        "vector.insert_strided_slice",
        operands,
        target.type,
        f"offsets = {offsets}, strides = {[1] * len(sizes)}",
    )


def _kind(b: Builder, value: Value) -> str:
    kinds = _FLOAT_KINDS if is_float(element_type(value.type)) else _INTEGER_KINDS
    return f"kind = #vector.kind<{b.chance.pick(kinds)}>"


@statement("vector.reduction")
def reduction(b: Builder) -> None:
    type = draw_type(b, "vector")
    source = b.recent(of_kind("vector", range(1, 2))) or b.operand(
        ShapedType("vector", type.shape[-1:], type.element)
    )
    element = element_type(source.type)
    start = [b.operand(element)] if b.chance.odds(0.5) else []
    b.make("vector.reduction", [source, *start], element, _kind(b, source))


@statement("vector.multi_reduction")
def multi_reduction(b: Builder) -> None:
    source = _vector(b)
    if is_float(element_type(source.type)):
        return  # the order in which it adds floats is not specified
    shape = shape_of(source)
    reduced = sorted(b.chance.sample(range(len(shape)), b.chance.between(1, len(shape))))
    type = _part_type(source, [size for dim, size in enumerate(shape) if dim not in reduced])
    properties = f"{_kind(b, source)}, reduction_dims = {array(reduced)}"
    b.make("vector.multi_reduction", [source, b.operand(type)], type, properties)


@statement("vector.step", needs=is_index)
def step(b: Builder) -> None:
    b.make("vector.step", (), ShapedType("vector", b.chance.pick(b.palette.shapes)[-1:], INDEX))


@statement("vector.fma", needs=is_float)
def fma(b: Builder) -> None:
    type = ShapedType("vector", b.chance.pick(b.palette.shapes), b.scalar_type(is_float, F32))
    b.make("vector.fma", [b.operand(type) for _ in range(3)], type)


@statement("vector.bitcast")
def bitcast(b: Builder) -> None:
    source = _vector(b)
    *leading, last = shape_of(source)
    if isinstance(element := element_type(source.type), IntegerType):
        bits = last * element.width

        def divides(type: Type) -> bool:
            return isinstance(type, IntegerType) and bits % type.width == 0 and bits <= 8 * type.width

        other = b.scalar_type(divides, element)
        b.make("vector.bitcast", [source], ShapedType("vector", [*leading, bits // width_of(other)], other))


def _has_whole_bytes(value: Value) -> bool:
    """Vectors of other elements have no agreed layout in memory."""
    return width_of(element_type(value.type)) in (8, 16, 32, 64, 128)


@statement("vector.{load,store}", cost=3)
def access(b: Builder, name: str) -> None:
    target = buffer(b, least_rank=1)
    if isinstance(target.type, ShapedType) and not target.type.extras and _has_whole_bytes(target):
        *leading, last = shape_of(target)
        size = b.chance.between(1, last)
        indices = [position(b, extent) for extent in (*leading, last - size + 1)]
        type = ShapedType("vector", [size], target.type.element)
        if name == "vector.load":
            b.make(name, [target, *indices], type)
        else:
            b.emit(name, [b.solid(type), target, *indices])


@statement("vector.{transfer_read,transfer_write}", cost=3)
def transfer(b: Builder, name: str) -> None:
    """On a tensor or a buffer; perhaps transposed, perhaps running over the end."""
    chance = b.chance
    on_tensor = b.recent(of_kind("tensor", range(1, 5))) or (
        "tensor" in b.palette.containers and shaped_value(b, "tensor")
    )
    target = on_tensor or buffer(b, least_rank=1)
    shape, element = shape_of(target), element_type(target.type)
    if not on_tensor and not _has_whole_bytes(target):
        return
    moved = list(range(len(shape))[-chance.between(1, 2) :])
    moved = chance.sample(range(len(shape)), len(moved)) if chance.odds(0.3) else moved
    sizes = {
        dim: chance.pick((shape[dim], min(2, shape[dim]), chance.between(1, shape[dim]))) for dim in moved
    }
    inside = {dim: not chance.odds(0.3) for dim in moved}
    indices = [
        position(b, extent - sizes[dim] + 1 if inside.get(dim) else extent)
        for dim, extent in enumerate(shape)
    ]
    type = ShapedType("vector", sizes.values(), element)
    permutation = affine_map(len(shape), dims(moved))
    properties = f"in_bounds = [{listed(inside.values()).lower()}], permutation_map = {permutation}"
    if name == "vector.transfer_read":
        operands = [target, *indices, b.operand(element)]
        b.make(name, operands, type, f"{properties}, {segments(1, len(shape), 1, 0)}")
    else:
        results = [target.type] if on_tensor else []
        b.emit(
            name, [b.solid(type), target, *indices], results, f"{properties}, {segments(1, 1, len(shape), 0)}"
        )
