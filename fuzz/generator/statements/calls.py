"""Calls, and effects whose order can be observed."""

from dataclasses import replace

from fuzz.generator.builder import Builder
from fuzz.generator.function import build_function
from fuzz.generator.signatures import is_float, is_integer
from fuzz.generator.statements.registry import statement
from ircore import Operation, Region
from ircore.symbols import function_type, is_public, make_function, symbol_name
from ircore.types import I32, Type


def _is_scalar(type: Type) -> bool:
    return is_integer(type) or is_float(type)


@statement("vector.print")
def print_value(b: Builder) -> None:
    value = b.recent(_is_scalar)
    b.emit("vector.print", [b.solid(b.scalar_type()) if value is None or value in b.fragile else value])


@statement("func.call/external")
def call_external(b: Builder) -> None:
    known = [op for op in b.symbols.newest if op.name == "func.func" and not op.regions[0].blocks]
    if known and not b.chance.odds(1 / (1 + len(known))):
        callee = b.chance.pick(known)
    else:
        value = b.recent(_is_scalar)
        inputs = [] if b.chance.odds(0.15) else [value.type if value else b.scalar_type(default=I32)]
        results = [b.scalar_type()] if b.chance.odds(0.5) else []
        callee = make_function(b.symbols.fresh_name("external"), inputs, results, Region(), private=True)
        b.symbols.ops.append(callee)
    _call(b, callee)


@statement("func.call", cost=3, nests=True)
def call_private(b: Builder) -> None:
    _call(b, _helper(b, private=True))


@statement("func.call/public", cost=3, nests=True)
def call_public(b: Builder) -> None:
    _call(b, _helper(b, private=False))


@statement("func.call/recursive", cost=8, nests=True)
def call_recursive(b: Builder) -> None:
    _call(b, _helper(b, private=not b.chance.odds(0.3), recursive=True))


@statement("func.call/twins", cost=6, nests=True)
def call_twins(b: Builder) -> None:
    """Two functions that are the same, or nearly."""
    first = _helper(b, private=True)
    twin = make_function(
        b.symbols.fresh_name("helper"), function_type(first).inputs, function_type(first).results,
        first.regions[0].clone(), private=True,
    )  # fmt: skip
    differences = [op for op in twin.walk() if op.name in ("arith.subi", "arith.subf", "arith.divf")]
    if differences and b.chance.odds(0.5):
        changed = b.chance.pick(differences)
        changed.set_operands(reversed(changed.operands))
    b.symbols.ops.append(twin)
    b.left -= len(twin.walk()) - 1
    _call(b, first)
    _call(b, twin)


def _helper(b: Builder, private: bool, recursive: bool = False) -> Operation:
    """A function with a body: an earlier one, or a new one."""
    known = [op for op in b.symbols.newest if op.name == "func.func" and op.regions[0].blocks]
    known = [op for op in known if is_public(op) != private]
    if known and b.trips == 1 and b.chance.odds(0.5):
        return b.chance.pick(known)
    inner = Builder(b.chance, replace(b.palette, anchors=(), risk=0), b.deck, b.symbols)
    inner.depth, inner.trips = b.depth + 1, b.trips * (1 + recursive)
    size = b.chance.between(1, max(2, min(b.left // 2, 12)))
    function = build_function(inner, b.symbols.fresh_name("helper"), size, private, recursive)
    b.left -= size - inner.left
    return function


def _call(b: Builder, callee: Operation) -> None:
    type = function_type(callee)
    operands = [b.solid(input) for input in type.inputs]
    b.emit("func.call", operands, type.results, f"callee = @{symbol_name(callee)}")
