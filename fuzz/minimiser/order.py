"""The size order. Each step of the minimiser goes down in it, so the minimiser ends."""

from functools import lru_cache
from typing import NamedTuple

from ircore import Operation, Type
from ircore.dialects import Trait, has_trait
from ircore.symbols import count_ops
from ircore.types import F16, F32, F64, I1, I8, I16, I32, I64, INDEX, ShapedType

PLAIN_INTEGERS = (I8, I16, I32, I64)
PLAIN_FLOATS = (F32, F64, F16)
"""Simplest first. Any other width is less simple, so one that stays in a reproducer matters to it."""

_PLAIN = (I1, *PLAIN_INTEGERS, INDEX, *PLAIN_FLOATS)


class Size(NamedTuple):
    """Compared field by field."""

    ops: int
    working_ops: int
    """All but constants; functions and modules count here."""
    blocks: int
    wires: int
    """Operands, results, block arguments and successors."""
    types: int
    attribute_length: int
    attributes: str


def size_of(program: Operation) -> Size:
    working_ops = blocks = wires = types = 0
    attributes: list[str] = []
    for op in program.walk():
        working_ops += not has_trait(op, Trait.CONSTANT)
        wires += len(op.operands) + len(op.results) + len(op.successors)
        for result in op.results:
            types += type_weight(result.type)
        for region in op.regions:
            blocks += 1 + len(region.blocks)
            for block in region.blocks:
                wires += len(block.arguments)
                types += sum(type_weight(argument.type) for argument in block.arguments)
        attributes += op.properties.text, op.attributes.text
    text = "".join(attributes)
    return Size(count_ops(program), working_ops, blocks, wires, types, len(text), text)


@lru_cache(maxsize=1024)
def type_weight(type: Type) -> int:
    if isinstance(type, ShapedType):
        return type_weight(type.element) + 1 + sum(1 + (size or 0) for size in type.shape)
    return _PLAIN.index(type) if type in _PLAIN else len(_PLAIN) + getattr(type, "width", 0)
