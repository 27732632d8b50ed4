"""A copy of a program to which edits are made, and which mends itself afterwards.

Edits name the ops and values of the original. Any subset of them may be made together, so
positions never shift before `finish`, and an edit whose subject has gone does nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from fuzz.minimiser.channels import is_function
from fuzz.minimiser.constants import placeholder
from fuzz.minimiser.signatures import keep_arguments, keep_operands, keep_results, update_signature
from ircore import Block, BlockArgument, Operation, Type, Value
from ircore.dialects import Trait, has_trait
from ircore.ir import Use
from ircore.symbols import referenced_symbols, symbol_name

_GONE: Any = object()


class Edit:
    """A call of `change(draft, subject, *details)` that is yet to be made.

    Edits with the same `key` are alternatives: of those in one set, the first is made.
    """

    __slots__ = ("arguments", "change", "key")

    def __init__(self, change: Callable[..., None], subject: object, *details: object) -> None:
        self.change, self.arguments = change, (subject, *details)
        self.key = change, subject


Pass = Callable[[Operation], Iterator[Edit]]
"""Proposes edits to a program, those to users before those to the values that they use."""


def edited(program: Operation, edits: Iterable[Edit]) -> Operation:
    draft = Draft(program)
    made = set()
    for edit in edits:
        if edit.key not in made and (arguments := draft.counterpart(edit.arguments)) is not _GONE:
            made.add(edit.key)
            edit.change(draft, *arguments)
    return draft.finish()


class Draft:
    def __init__(self, program: Operation) -> None:
        self._original = program
        self._twins: dict[Any, Any] = {}
        self.module = program.clone(self._twins)
        self._deferred: dict[Callable[[Draft, list[Any]], None], list[Any]] = {}
        self._hole = BlockArgument(Block(), 0, Type("none"))  # fills dropped operands until the end
        self._dropped: dict[Value, None] = {}
        self._loose: dict[Value, None] = {}  # values that have lost a use
        self._stand_ins: dict[Value, None] = {}

    def counterpart(self, item: Any) -> Any:
        """The copy's own op, block or value, also within tuples."""
        if isinstance(item, tuple):
            parts = tuple(map(self.counterpart, item))
            return _GONE if any(part is _GONE for part in parts) else parts
        if not isinstance(item, Operation | Block | Value):
            return item
        twin = self._twins[item]
        return twin if self.holds(twin) else _GONE

    def holds(self, item: Operation | Block | Value) -> bool:
        if isinstance(item, Value):
            return item not in self._dropped and item.block is not None and item.block.parent is not None
        return item.parent is not None or item is self.module

    def defer(self, step: "Callable[[Draft, list[Any]], None]", *items: object) -> None:
        """Has `step` called once, after the last edit, with the items of all edits that ask for it."""
        self._deferred.setdefault(step, []).extend(items)

    def erase(self, op: Operation) -> None:
        for nested in op.walk():
            self._loose.update(dict.fromkeys(nested.operands))
            nested.set_operands(())
            nested.set_successors(())
            nested.unlink()
            for region in nested.regions:
                for block in region.blocks:
                    block.parent = None

    def replace(self, op: Operation, values: Iterable[Value]) -> None:
        for result, value in zip(op.results, values):
            result.replace_all_uses_with(value)
        self.erase(op)

    def drop_operand(self, use: Use) -> None:
        op, index = use
        self._loose[op.operands[index]] = None
        op.set_operand(index, self._hole)

    def drop_value(self, value: Value) -> None:
        """Removes a result or a block argument that has no use left."""
        self._dropped[value] = None

    def stand_in(self, type: Type, user: Operation) -> Value:
        """Some value that `user` can use: a new argument of its function, or else a constant."""
        function = self.open_function(user)
        if function is None:
            return self.constant(type, user)
        argument = function.body.add_argument(type)
        self._stand_ins[argument] = None
        return argument

    def constant(self, type: Type, user: Operation) -> Value:
        assert user.parent is not None
        value = user.parent.insert(placeholder(type), user).result
        self._loose[value] = None
        return value

    def open_function(self, op: Operation) -> Operation | None:
        """The function around `op`, if nothing refers to it, so that its signature is free to change."""
        function = next((outer for outer in op.ancestors() if outer is not op and is_function(outer)), None)
        return None if function is None or symbol_name(function) in self._referenced else function

    @cached_property
    def _referenced(self) -> set[str]:
        return set(referenced_symbols(self._original))

    def finish(self) -> Operation:
        while self._deferred:
            step = next(iter(self._deferred))
            step(self, self._deferred.pop(step))
        for argument in self._stand_ins:
            self._drop_if_idle(argument)
        for value in self._loose:
            if not value.uses and (op := value.defining_op) and has_trait(op, Trait.CONSTANT):
                op.erase()
        self._close_gaps()
        return self.module

    def _drop_if_idle(self, stand_in: Value) -> None:
        """A stand-in that is merely returned shows nothing."""
        function = stand_in.block and stand_in.block.parent_op
        if function and len(function.regions[0].blocks) == 1:
            for use in [use for use in stand_in.uses if use[0] is function.body.last]:
                self.drop_operand(use)
        if not stand_in.uses:
            self.drop_value(stand_in)

    def _close_gaps(self) -> None:
        for op in self._hole.users:
            keep_operands(op, [value is not self._hole for value in op.operands])
        for op in dict.fromkeys(filter(None, (value.defining_op for value in self._dropped))):
            keep_results(op, [result not in self._dropped for result in op.results])
        for block in dict.fromkeys(v.owner for v in self._dropped if isinstance(v, BlockArgument)):
            keep_arguments(block, [argument not in self._dropped for argument in block.arguments])
        for op in self.module.walk():
            if op.regions and is_function(op):
                update_signature(op)
