"""The last touch, which makes equal bugs read alike: plain names, and one order for what may move."""

from fuzz.minimiser.channels import is_function
from fuzz.minimiser.passes.types import values_in
from fuzz.minimiser.signatures import set_attribute, update_signature
from ircore import BlockArgument, Operation
from ircore.attributes import StringAttr, SymbolRefAttr
from ircore.dialects import Trait, has_trait
from ircore.symbols import referenced_symbols, symbol_name, symbol_table


def tidied(program: Operation) -> list[Operation]:
    """Tidier spellings of `program`, the tidiest first. A failure may depend on any of this."""
    located = _without_locations(program.clone())
    renamed = _renamed(located.clone())
    return [_reordered(renamed.clone()), renamed, located]


def _without_locations(program: Operation) -> Operation:
    for op in program.walk():
        op.location = None
    for value in values_in(program):
        if isinstance(value, BlockArgument):
            value.location = None
    return program


def _renamed(program: Operation) -> Operation:
    symbols = symbol_table(program)
    names = {old: "fgh"[index] if index < 3 else f"f{index}" for index, old in enumerate(symbols)}
    for old, op in symbols.items():
        set_attribute(op, "sym_name", StringAttr(names[old]))
    for op in program.walk():
        for name, value in (*op.properties.items(), *op.attributes.items()):
            if isinstance(value, SymbolRefAttr) and value.name in names:
                set_attribute(op, name, SymbolRefAttr(names[value.name]))
    return program


def _reordered(program: Operation) -> Operation:
    """In each function, constants come first; they and the arguments stand in the order of first use."""
    referenced = set(referenced_symbols(program))
    for function in filter(is_function, program.walk()):
        entry = function.body
        used = list(dict.fromkeys(value for op in function.walk() for value in op.operands))
        for op in filter(None, (value.defining_op for value in reversed(used))):
            if has_trait(op, Trait.CONSTANT):
                entry.insert(op, entry.first)
        if symbol_name(function) not in referenced and function.attr("arg_attrs") is None:
            first_use = {value: position for position, value in enumerate(used)}
            entry.arguments.sort(key=lambda argument: first_use.get(argument, len(used)))
            for index, argument in enumerate(entry.arguments):
                argument.index = index
            update_signature(function)
    return program
