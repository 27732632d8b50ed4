"""The last touch, which makes equal bugs read alike: plain names, and one order for what may move."""

from fuzz.minimiser.channels import is_function
from fuzz.minimiser.passes.types import values_in
from fuzz.minimiser.signatures import set_attribute, update_signature
from ircore import BlockArgument, Operation
from ircore.attributes import StringAttr, SymbolRefAttr
from ircore.dialects import Trait, has_trait
from ircore.symbols import referenced_symbols, symbol_name, symbol_table
from ircore.types import ShapedType


def tidied(program: Operation) -> list[Operation]:
    """Tidier spellings of `program`, the tidiest first. A failure may depend on any of this."""
    located = _without_locations(program.clone())
    renamed = _renamed(located.clone())
    return [_reordered(_unshared(renamed.clone())), _reordered(renamed.clone()), renamed, located]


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


def _unshared(program: Operation) -> Operation:
    """Gives each use of a scalar argument an argument of its own: what is still shared then matters."""
    for function in _open_functions(program):
        for argument in list(function.body.arguments):
            for user, index in [] if isinstance(argument.type, ShapedType) else list(argument.uses)[1:]:
                user.set_operand(index, function.body.add_argument(argument.type))
    return program


def _reordered(program: Operation) -> Operation:
    """In each function, constants come first; they and the arguments stand in the order of first use."""
    open_functions = set(_open_functions(program))
    for function in filter(is_function, program.walk()):
        entry = function.body
        used = list(dict.fromkeys(value for op in function.walk() for value in op.operands))
        for op in filter(None, (value.defining_op for value in reversed(used))):
            if has_trait(op, Trait.CONSTANT):
                entry.insert(op, entry.first)
        if function in open_functions:
            first_use = {value: position for position, value in enumerate(used)}
            entry.arguments.sort(key=lambda argument: first_use.get(argument, len(used)))
            for index, argument in enumerate(entry.arguments):
                argument.index = index
            update_signature(function)
    return program


def _open_functions(program: Operation) -> list[Operation]:
    """Those whose arguments nothing else knows of."""
    referenced = set(referenced_symbols(program))
    functions = filter(is_function, program.walk())
    return [op for op in functions if symbol_name(op) not in referenced and op.attr("arg_attrs") is None]
