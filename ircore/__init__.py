"""Represent and change MLIR: types, attributes, operations, generic-form text and the rewriter."""

from ircore.attributes import Attribute, DictionaryAttr
from ircore.errors import InputError, ParseError
from ircore.ir import Block, BlockArgument, Operation, OpResult, Region, Value
from ircore.text.parser import parse_attribute, parse_module, parse_type
from ircore.text.printer import print_op
from ircore.types import Type

__all__ = [
    "Attribute",
    "Block",
    "BlockArgument",
    "DictionaryAttr",
    "InputError",
    "OpResult",
    "Operation",
    "ParseError",
    "Region",
    "Type",
    "Value",
    "parse_attribute",
    "parse_module",
    "parse_type",
    "print_op",
]
