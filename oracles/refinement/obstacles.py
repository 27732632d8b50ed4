"""What bars a proof although no run of the function shows it: attributes that promise or permit."""

from collections.abc import Iterator, Sequence

from ircore import Operation
from ircore.symbols import symbol_name
from oracles.semantics.elementwise import PERMISSIONS, flags_of
from oracles.semantics.promises import ALL_MODELLED, promises_in

_INERT = {"sym_name", "sym_visibility", "function_type", "no_inline", "llvm.linkage"}
"""The attributes that a private function may change freely."""
_ALLOCATIONS = ("memref.alloc", "memref.alloca", "memref.global")


def obstacles(before: Sequence[Operation], after: Sequence[Operation]) -> Iterator[str]:
    """Each side is the function, then the symbols that it reaches."""
    earlier = {symbol_name(op): op for op in before}
    for new in after:
        name, is_root = symbol_name(new), new is after[0]
        entries = {**new.attributes.entries, **new.properties.entries}
        if old := earlier.get(name):
            keys = {*entries, *old.attributes.entries, *old.properties.entries}
            for key in sorted(keys - ({"sym_visibility", "no_inline"} if is_root else _INERT)):
                if old.attr(key) != new.attr(key):
                    yield f"'{key}' of @{name} changed"
        elif new.name == "func.func" and (added := entries.keys() - _INERT):
            yield f"the new function @{name} has '{min(added)}'"
        given = promises_in(new.attr("arg_attrs"))
        if unmodelled := (given - ALL_MODELLED if is_root else given) | promises_in(new.attr("res_attrs")):
            yield f"@{name} promises '{min(unmodelled)}'"

    old_ops, new_ops = ([op for root in side for op in root.walk()[1:]] for side in (before, after))
    for op in new_ops:
        if op.attr("alignment") and op.name not in _ALLOCATIONS:
            yield f"{op.name} promises an alignment"
        if op.name == "func.call" and (op.attr("arg_attrs") or op.attr("res_attrs")):
            yield "a call has attributes on its operands or results"
    if added := _permissions(new_ops) - _permissions(old_ops):
        yield f"the rewrite adds the fastmath flag '{min(added)}'"


def _permissions(ops: Sequence[Operation]) -> set[str]:
    return {flag for op in ops if op.attr("fastmath") for flag in flags_of(op)} & {*PERMISSIONS, "nsz"}
