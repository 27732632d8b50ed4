"""Pairs the public symbols of two modules, and settles those that need not be run."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from ircore import Operation
from ircore.identical import identical
from ircore.symbols import (
    function_type,
    is_public,
    make_module,
    referenced_symbols,
    symbol_name,
    symbol_table,
)
from ircore.text.parser import RESOURCES
from oracles.effort import Effort
from oracles.outcome import FunctionVerdict, Verdict


def check_modules(before: Operation, after: Operation, effort: Effort) -> list[FunctionVerdict]:
    """A verdict for each public function of either module, and for anything else in them that changed."""
    return list(_check(before, after, effort, "", before.attr(RESOURCES) == after.attr(RESOURCES)))


class _Symbols:
    def __init__(self, module: Operation) -> None:
        self._module, self.table = module, symbol_table(module)
        self._references: Callable[[Operation], list[str]] = (
            cache(referenced_symbols) if len(self.table) > 1 else lambda _: []
        )

    @cached_property
    def unread(self) -> set[str]:
        """The private globals that are only ever stored to."""
        private = {
            name for name, op in self.table.items() if op.name == "memref.global" and not is_public(op)
        }
        users = (op for op in self._module.walk()[1:] if not op.regions) if private else ()
        return private.difference(*(referenced_symbols(op) for op in users if not _is_only_stored_to(op)))

    def reached(self, root: Operation) -> list[Operation]:
        """`root` and the symbols that it leads to."""
        reached, seen = [root], {root}
        for op in reached:
            for name in self._references(op):
                if name in self.table and self.table[name] not in seen:
                    seen.add(self.table[name])
                    reached.append(self.table[name])
        return reached


def _check(
    before: Operation, after: Operation, effort: Effort, scope: str, same_data: bool
) -> Iterator[FunctionVerdict]:
    source = _Symbols(before)
    result = source if after is before else _Symbols(after)
    doubt = _layout_in_doubt(before, after, effort)

    kept_ops: dict[Operation, bool] = {}

    def is_kept(op: Operation) -> bool:
        if op not in kept_ops:
            twin = result.table.get(symbol_name(op) or "")
            kept_ops[op] = twin is op or (same_data and twin is not None and identical(op, twin))
        return kept_ops[op]

    def undecided(name: str, reason: str) -> FunctionVerdict:
        return FunctionVerdict(scope + name, Verdict.INCONCLUSIVE, "none", reason)

    for name in source.table | result.table:
        old, new = (
            op if op and is_public(op) else None for op in (source.table.get(name), result.table.get(name))
        )
        if old is None or new is None:
            if old or new:
                yield undecided(name, f"it is public only {'before' if old else 'after'} the rewrite")
        elif old.name == new.name == "builtin.module":
            yield from _check(old, new, effort, f"{scope}{name}::", same_data)
        else:
            reached = source.reached(old)
            unchanged = all(map(is_kept, reached))
            runnable = _is_definition(old) and _is_definition(new)
            if runnable and doubt and (not unchanged or before.attributes != after.attributes):
                yield undecided(name, doubt)
            elif runnable and function_type(old) is not function_type(new):
                yield undecided(
                    name, f"its signature changed from {function_type(old)} to {function_type(new)}"
                )
            elif runnable and (effort.run_unchanged or not unchanged):
                from oracles.refinement.decide import decide  # NumPy loads only now
                from oracles.refinement.pair import Pair

                others = reached if unchanged else result.reached(new)
                unread = result.unread if len(reached) > 1 and not unchanged else frozenset()
                pair = Pair(reached, others, source.table, result.table, effort, unread)
                yield decide(scope + name, pair, unchanged)
            elif not unchanged:
                yield undecided(name, f"this {old.name} changed, and has no meaning here")
            elif any(region.blocks for region in old.regions):
                yield FunctionVerdict(scope + name, Verdict.PROVED, "structure", "it is unchanged")

    (old_modules, old_rest), (new_modules, new_rest) = _unnamed(before), _unnamed(after)
    for old, new in zip(old_modules, new_modules):
        yield from _check(old, new, effort, scope, same_data)
    if len(old_modules) != len(new_modules):
        yield undecided("(module)", "the number of unnamed modules changed")
    if (old_rest or new_rest) and after is not before:
        kept = all(is_kept(symbol) for op in old_rest for symbol in source.reached(op)[1:])
        if not (kept and same_data and identical(_gathered(old_rest), _gathered(new_rest))):
            names = ", ".join(dict.fromkeys(op.name for op in old_rest + new_rest))
            yield undecided("(module)", f"ops outside any function changed, or what they refer to: {names}")


def _is_only_stored_to(op: Operation) -> bool:
    uses = (use for result in op.results for use in result.uses)
    stores = ("memref.store", "affine.store")
    return op.name == "memref.get_global" and all(user.name in stores and at == 1 for user, at in uses)


def _layout_in_doubt(before: Operation, after: Operation, effort: Effort) -> str | None:
    old, new = (module.attr("dlti.dl_spec") for module in (before, after))
    if old != new:
        return "the module's data layout changed"
    stated = old and re.search(r"\bindex ?[=,] ?(\d+)", old.text)
    if stated and int(stated[1]) != effort.index_bits:
        return f"the module's data layout gives index {stated[1]} bits; add --index-bits {stated[1]}"
    return None


def _is_definition(op: Operation) -> bool:
    return op.name == "func.func" and bool(op.regions[0].blocks)


def _unnamed(module: Operation) -> tuple[list[Operation], list[Operation]]:
    """The nested modules without a name, and the other ops that are no symbols."""
    ops = [op for block in module.regions[0].blocks for op in block if symbol_name(op) is None]
    return [op for op in ops if op.name == "builtin.module"], [
        op for op in ops if op.name != "builtin.module"
    ]


def _gathered(ops: list[Operation]) -> Operation:
    mapping: dict[object, object] = {}
    return make_module(op.clone(mapping) for op in ops)
