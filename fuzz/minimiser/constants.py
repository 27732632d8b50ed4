"""Constants: making them, and finding simpler ones."""

from ircore import Attribute, DictionaryAttr, Operation, Type
from ircore.attributes import DenseElementsAttr, FloatAttr, IntegerAttr
from ircore.types import FloatType, IndexType, IntegerType, ShapedType, element_type


def constant_op(value: Attribute, type: Type) -> Operation:
    return Operation("arith.constant", result_types=[type], properties=DictionaryAttr(value=value))


def placeholder(type: Type) -> Operation:
    """An op that gives some value of `type` out of nothing. One is safe as a divisor and as a step."""
    if (value := number(1, type)) is not None:
        return constant_op(value, type)
    return Operation("builtin.unrealized_conversion_cast", result_types=[type])


def number(value: int, type: Type) -> Attribute | None:
    """`value`, in every element if there are several; None for a type that `arith.constant` lacks."""
    element = element_type(type)
    if isinstance(element, FloatType):
        return from_bits(element.format.encode(value), type)
    is_integer = isinstance(element, IntegerType) and not element.signedness
    return from_bits(value, type) if is_integer or isinstance(element, IndexType) else None


def from_bits(bits: int, type: Type) -> Attribute | None:
    if isinstance(type, ShapedType):
        return DenseElementsAttr([bits], type) if type.kind != "memref" and type.count else None
    return FloatAttr(bits, type) if isinstance(type, FloatType) else IntegerAttr(bits, type)


def simpler_numbers(value: Attribute, positive: bool = False) -> list[Attribute]:
    """Values to try in place of a numeric attribute, simplest first."""
    if not isinstance(value, IntegerAttr | FloatAttr | DenseElementsAttr):
        return []
    options = [number(small, value.type) for small in ((1, 2) if positive else (0, 1, 2, -1))]
    if isinstance(value, IntegerAttr):
        options += [IntegerAttr(other, value.type) for other in (3, 4)]
    elif isinstance(value, DenseElementsAttr):
        options += [DenseElementsAttr([bits], value.type) for bits in value.elements[:2]]
    return [option for option in dict.fromkeys(options) if option and _rank(option) < _rank(value)]


def _rank(value: Attribute) -> tuple[int, str]:
    return len(value.text), value.text


def converted(bits: int, old: Type, new: Type) -> int:
    """An element of type `old` as one of type `new`. What lay near an end of the range still does."""
    if isinstance(old, FloatType) and isinstance(new, FloatType):
        return bits if old is new else new.format.encode(old.format.decode(bits))
    if isinstance(old, IntegerType) and isinstance(new, IntegerType) and old.width > 2:
        old_end, new_end = 1 << old.width - 1, 1 << new.width - 1
        if old_end - abs(bits) <= 1:
            return bits + (new_end - old_end if bits > 0 else old_end - new_end)
        if abs(bits) > new_end:
            return bits >> old.width - new.width
    return bits
