"""`tensor`."""

from fuzz.generator.builder import Builder
from fuzz.generator.statements.flow import draw_bounds, outcomes
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.slices import (
    collapse,
    draw_slice,
    draw_type,
    expand,
    extract_slice,
    insert_slice,
    of_kind,
    position,
    positions,
    read_element,
    reshaped,
    shape_of,
    shaped_value,
    slice_properties,
)
from ircore import Value
from ircore.types import INDEX, element_type


@statement("tensor.from_elements vector.from_elements", cost=2)
def from_elements(b: Builder, name: str) -> None:
    type = draw_type(b, "tensor" if name.startswith("tensor") else "vector")
    few = [b.operand(type.element) for _ in range(min(type.count or 0, 4))]
    b.make(name, [few[index] if index < 4 else b.chance.pick(few) for index in range(type.count or 0)], type)


@statement("tensor.splat")
def splat(b: Builder) -> None:
    type = draw_type(b, "tensor")
    b.make("tensor.splat", [b.operand(type.element)], type)


@statement("tensor.extract", cost=2)
def extract(b: Builder) -> None:
    read_element(b, shaped_value(b, "tensor"))


@statement("tensor.insert", cost=2)
def insert(b: Builder) -> None:
    target = shaped_value(b, "tensor")
    b.make(
        "tensor.insert", [b.operand(element_type(target.type)), target, *positions(b, target)], target.type
    )


@statement("tensor.extract_slice")
def slice_out(b: Builder) -> None:
    source = shaped_value(b, "tensor")
    extract_slice(b, source, draw_slice(b, shape_of(source)))


@statement("tensor.cast", cost=4)
def dynamic_detour(b: Builder) -> None:
    """A slice whose source or sizes the types do not tell, though a canonicalizer can work them out."""
    source = shaped_value(b, "tensor")
    shape = shape_of(source)
    part = draw_slice(b, shape)._replace(dropped=())
    if b.chance.odds(0.6):
        vague = [None if b.chance.odds(0.6) else size for size in shape]
        source = b.make("tensor.cast", [source], reshaped(source, vague), shown=False)
    sizes = [b.constant(INDEX, size) if b.chance.odds(0.6) else size for size in part.sizes]
    type = reshaped(source, [None if isinstance(size, Value) else size for size in sizes])
    properties = slice_properties(1, part.offsets, sizes, part.strides)
    operands = [source, *part.operands, *(size for size in sizes if isinstance(size, Value))]
    piece = b.make("tensor.extract_slice", operands, type, properties, shown=False)
    if b.chance.odds(0.3):
        b.make("tensor.dim", [piece, position(b, len(shape))], INDEX)
    b.make("tensor.cast", [piece], reshaped(source, part.sizes))


@statement("tensor.insert_slice")
def slice_in(b: Builder) -> None:
    """What goes in is often what came out of this tensor or another."""
    source = b.recent(of_kind("tensor", range(1, 5)))
    if source is not None and b.chance.odds(0.6):
        sizes = shape_of(source)
        larger = [
            value
            for value in b.visible[-10:]
            if of_kind("tensor")(value.type) and value.type is reshaped(source, shape_of(value))
            if len(shape_of(value)) == len(sizes) and all(map(int.__ge__, shape_of(value), sizes))
        ]
        grown = reshaped(source, [size + b.chance.below(2) for size in sizes])
        target = b.chance.pick(larger) if larger and b.chance.odds(0.5) else b.operand(grown)
        insert_slice(b, source, target, draw_slice(b, shape_of(target), sizes))
    else:
        target = shaped_value(b, "tensor")
        part = draw_slice(b, shape_of(target))
        insert_slice(b, b.operand(reshaped(target, part.shape)), target, part)


@statement("tensor.expand_shape")
def expand_shape(b: Builder) -> None:
    expand(b, b.recent(of_kind("tensor", range(1, 4))) or b.operand(draw_type(b, "tensor")))


@statement("tensor.collapse_shape")
def collapse_shape(b: Builder) -> None:
    source = shaped_value(b, "tensor")
    collapse(b, source if len(shape_of(source)) > 1 else b.operand(reshaped(source, (2, *shape_of(source)))))


@statement("tensor.insert_slice/loop", cost=9, nests=True)
def update_slices(b: Builder) -> None:
    """A loop that takes parts out of the tensor it carries, changes them, and puts them back."""
    init = shaped_value(b, "tensor")
    loop = draw_bounds(b, INDEX)
    parts = [draw_slice(b, shape_of(init)) for _ in range(b.chance.between(1, 2))]
    with b.nested([INDEX, init.type], loop.trips) as (region, (counter, carried)):
        if loop.range:
            b.ranges[counter] = loop.range
        current = carried
        for part in parts:
            piece = extract_slice(b, b.chance.pick((carried, current)), part)
            b.fill_some(1)
            (piece,) = outcomes(b, [piece.type])
            place = draw_slice(b, shape_of(init), part.sizes)._replace(dropped=part.dropped)
            current = insert_slice(b, piece, current, place if b.chance.odds(0.2) else part)
        b.emit("scf.yield", [current])
    b.emit("scf.for", [*loop[:3], init], [init.type], regions=[region])
