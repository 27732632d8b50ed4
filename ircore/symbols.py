"""Modules, functions and the symbols that tie them together."""

import re
from collections.abc import Iterable, Mapping

from ircore.attributes import DictionaryAttr, StringAttr, TypeAttr
from ircore.ir import Block, MalformedOp, Operation, Region
from ircore.text.scanner import STRING, unquoted
from ircore.types import FunctionType, Type

_REFERENCE = re.compile(rf"{STRING}|@([\w$.-]+|{STRING})")


def make_module(ops: Iterable[Operation] = ()) -> Operation:
    return Operation("builtin.module", regions=[Region([Block(ops=ops)])])


def make_function(
    name: str, inputs: Iterable[Type], results: Iterable[Type], body: Region, private: bool = False
) -> Operation:
    """A `func.func`; with an empty region, a declaration."""
    entries = {"function_type": TypeAttr(FunctionType(inputs, results)), "sym_name": StringAttr(name)}
    if private:
        entries["sym_visibility"] = StringAttr("private")
    return Operation("func.func", properties=DictionaryAttr(entries), regions=[body])


def symbol_name(op: Operation) -> str | None:
    name = op.attr("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def is_public(op: Operation) -> bool:
    """Whether code outside the module can name the symbol."""
    visibility = op.attr("sym_visibility")
    return not isinstance(visibility, StringAttr) or visibility.value != "private"


def function_type(function: Operation) -> FunctionType:
    type = function.require("function_type", TypeAttr).type
    if not isinstance(type, FunctionType):
        raise MalformedOp(f"'{function.name}' has the type {type}, which is not a function's")
    return type


def symbol_table(module: Operation) -> dict[str, Operation]:
    ops = (op for block in module.regions[0].blocks for op in block)
    return {name: op for op in ops if (name := symbol_name(op)) is not None}


def referenced_symbols(root: Operation) -> list[str]:
    """Each name after an `@` in the attributes of `root` and of the ops within it."""
    names = [
        name
        for op in root.walk()
        for text in (op.properties.text, op.attributes.text)
        if "@" in text
        for name in _REFERENCE.findall(text)
        if name
    ]
    return [unquoted(name) if name[0] == '"' else name for name in dict.fromkeys(names)]


def with_dependencies(roots: Iterable[Operation], table: Mapping[str, Operation]) -> list[Operation]:
    """`roots`, then every symbol of `table` that they reach."""
    reached = list(roots)
    seen = set(reached)
    for op in reached:
        for name in referenced_symbols(op):
            if name in table and table[name] not in seen:
                seen.add(table[name])
                reached.append(table[name])
    return reached


def count_ops(root: Operation) -> int:
    """The size of a program: terminators count, modules and functions do not."""
    return sum(op.name not in ("builtin.module", "func.func") for op in root.walk())
