"""Passes that simplify widths and shapes. A type changes everywhere at once, so ops still fit together."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from fuzz.minimiser.constants import converted, from_bits
from fuzz.minimiser.draft import Draft, Edit
from fuzz.minimiser.order import PLAIN_FLOATS, PLAIN_INTEGERS, type_weight
from fuzz.minimiser.signatures import set_attribute
from ircore import Attribute, Operation, Type, Value
from ircore.attributes import DenseArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr, TypeAttr
from ircore.dialects import Trait, has_trait
from ircore.types import FloatType, FunctionType, IntegerType, ShapedType, element_type, with_element

Retyping = Callable[[Type], Type]


def simplify_widths(program: Operation) -> Iterator[Edit]:
    """Simpler types come first: they make room for the others."""
    for old in sorted({element_type(value.type) for value in values_in(program)}, key=_rank):
        if isinstance(old, FloatType) or (isinstance(old, IntegerType) and not old.signedness):
            for new in PLAIN_FLOATS if isinstance(old, FloatType) else PLAIN_INTEGERS:
                if type_weight(new) < type_weight(old):
                    yield Edit(_change_element, old, new)


def _change_element(draft: Draft, old: Type, new: Type) -> None:
    _retype(draft, lambda type: with_element(type, new) if element_type(type) is old else type)


def simplify_shapes(program: Operation) -> Iterator[Edit]:
    types = sorted({value.type for value in values_in(program)}, key=_rank)
    shaped = [type for type in types if isinstance(type, ShapedType)]
    if any(type.kind != "memref" for type in shaped):
        yield Edit(_retype, _scalar)
    for size in sorted({size for type in shaped for size in type.shape if size}):
        for smaller in sorted({1, 2, size // 2, size - 1}):
            if 0 < smaller < size:
                yield Edit(_change_size, size, smaller)


def _scalar(type: Type) -> Type:
    return type.element if isinstance(type, ShapedType) and type.kind != "memref" else type


def _change_size(draft: Draft, old: int, new: int) -> None:
    def resized(type: Type) -> Type:
        if not isinstance(type, ShapedType):
            return type
        return ShapedType(type.kind, [new if n == old else n for n in type.shape], type.element, type.extras)

    _retype(draft, resized)
    for op in draft.module.walk():
        if isinstance(sizes := op.attr("static_sizes"), DenseArrayAttr):
            set_attribute(op, "static_sizes", DenseArrayAttr(new if n == old else n for n in sizes.values))
        elif op.name.endswith(".from_elements") and isinstance(type := op.result.type, ShapedType):
            for index in range(type.count or 0, len(op.operands)):
                draft.drop_operand((op, index))


def _retype(draft: Draft, change: Retyping) -> None:
    for value in values_in(draft.module):
        value.type = change(value.type)
    retyped = cache(partial(_retyped_attribute, change))
    for op in draft.module.walk():
        for name, attribute in (*op.properties.items(), *op.attributes.items()):
            # Other numbers, such as a predicate, have a type of their own.
            if isinstance(attribute, TypeAttr | DenseElementsAttr) or has_trait(op, Trait.CONSTANT):
                set_attribute(op, name, retyped(attribute))


def _retyped_attribute(change: Retyping, attribute: Attribute) -> Attribute | None:
    if isinstance(attribute, TypeAttr):
        if isinstance(type := attribute.type, FunctionType):
            return TypeAttr(FunctionType(map(change, type.inputs), map(change, type.results)))
        return TypeAttr(change(type))
    if isinstance(attribute, IntegerAttr):
        elements: tuple[int, ...] = (attribute.value,)
    elif isinstance(attribute, FloatAttr):
        elements = (attribute.bits,)
    elif isinstance(attribute, DenseElementsAttr):
        elements = attribute.elements
    else:
        return attribute
    old, new = attribute.type, change(attribute.type)
    elements = tuple(converted(bits, element_type(old), element_type(new)) for bits in elements)
    if isinstance(new, ShapedType):
        return DenseElementsAttr(elements[: new.count], new)
    return from_bits(elements[0], new)


def values_in(program: Operation) -> Iterator[Value]:
    for op in program.walk():
        yield from op.results
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments


def _rank(type: Type) -> tuple[int, str]:
    return type_weight(type), type.text
