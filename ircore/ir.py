"""Values, operations, blocks and regions.

The methods that change IR here are the primitives: they keep links and use lists right, and tell
nobody. A rewrite goes through `ircore.rewriter`, which also notifies its listener.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from ircore.attributes import EMPTY, Attribute, DenseArrayAttr, DictionaryAttr
from ircore.types import Type

A = TypeVar("A", bound=Attribute)
Use = tuple["Operation", int]
"""An op, and the position in its operands or successors."""

type_of: Callable[[Value], Type] = attrgetter("type")
"""For `map`, which is twice as fast as a comprehension on the few values of one op."""


class Value:
    __slots__ = ("index", "type", "uses")
    index: int
    type: Type
    uses: dict[Use, None]
    """An ordered set, oldest use first."""

    @property
    def defining_op(self) -> Operation | None:
        return None

    @property
    def block(self) -> Block | None:
        """The block that holds the definition."""
        raise NotImplementedError

    @property
    def users(self) -> list[Operation]:
        return list(dict.fromkeys(op for op, _ in self.uses))

    def replace_all_uses_with(self, other: Value) -> None:
        for op, index in reversed(list(self.uses)):
            op.set_operand(index, other)


class OpResult(Value):
    __slots__ = ("owner",)

    def __init__(self, owner: Operation, index: int, type: Type) -> None:
        self.owner, self.index, self.type, self.uses = owner, index, type, {}

    @property
    def defining_op(self) -> Operation:
        return self.owner

    @property
    def block(self) -> Block | None:
        return self.owner.parent


class BlockArgument(Value):
    __slots__ = ("location", "owner")

    def __init__(self, owner: Block, index: int, type: Type, location: str | None = None) -> None:
        self.owner, self.index, self.type, self.uses = owner, index, type, {}
        self.location = location

    @property
    def block(self) -> Block:
        return self.owner


class Operation:
    __slots__ = (
        "_order",
        "attributes",
        "line",
        "location",
        "name",
        "next",
        "operands",
        "parent",
        "previous",
        "properties",
        "regions",
        "results",
        "successors",
    )

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Sequence[Type] = (),
        properties: DictionaryAttr = EMPTY,
        attributes: DictionaryAttr = EMPTY,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        location: str | None = None,
    ) -> None:
        self.name, self.properties, self.attributes = name, properties, attributes
        self.location = location
        """The text within `loc(...)`."""
        self.line = 0
        """Where the parser met the op; 0 if it was built."""
        self.parent: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self._order = 0
        self.operands = tuple(operands)
        if operands:
            for index, operand in enumerate(self.operands):
                operand.uses[self, index] = None
        self.results: tuple[OpResult, ...] = (
            (OpResult(self, 0, result_types[0]),)
            if len(result_types) == 1
            else tuple([OpResult(self, index, type) for index, type in enumerate(result_types)])
        )
        self.regions = tuple(regions)
        for region in regions:
            region.parent = self
        self.successors: tuple[Block, ...] = ()
        if successors:
            self.set_successors(successors)

    def __str__(self) -> str:
        from ircore.text.printer import print_op

        return print_op(self)

    def __repr__(self) -> str:
        return str(self) if self.name == "builtin.module" else f"<{self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Modules travel between processes as text; pickling the links would recurse once an op."""
        from ircore.text.parser import parse_module

        return parse_module, (str(self),)

    @property
    def result(self) -> OpResult:
        (only,) = self.results
        return only

    @property
    def body(self) -> Block:
        """The entry block of the first region."""
        return self.regions[0].blocks[0]

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent_op if self.parent else None

    def attr(self, name: str) -> Attribute | None:
        """A property or, as older MLIR spells it, an attribute."""
        found = self.properties.entries.get(name)
        return self.attributes.entries.get(name) if found is None else found

    def require(self, name: str, kind: type[A]) -> A:
        found = self.attr(name)
        if not isinstance(found, kind):
            raise MalformedOp(f"'{self.name}' has no readable attribute '{name}'")
        return found

    def operand_groups(self) -> list[tuple[Value, ...]]:
        """The operands, split by `operandSegmentSizes`."""
        name = "operand_segment_sizes" if self.attr("operandSegmentSizes") is None else "operandSegmentSizes"
        groups, start = [], 0
        for size in self.require(name, DenseArrayAttr).values:
            groups.append(self.operands[start : start + size])
            start += size
        return groups

    def ancestors(self) -> Iterator[Operation]:
        """The op itself, then each op around it."""
        op: Operation | None = self
        while op is not None:
            yield op
            op = op.parent_op

    def is_ancestor_of(self, other: Operation) -> bool:
        """Whether `other` is this op or lies within it."""
        return self in other.ancestors()

    def is_before_in_block(self, other: Operation) -> bool:
        assert self.parent is not None and self.parent is other.parent
        if not self.parent._numbered:
            for order, op in enumerate(self.parent):
                op._order = order
            self.parent._numbered = True
        return self._order < other._order

    def walk(self) -> list[Operation]:
        """This op and all within it, in the order of the text. A snapshot, so the IR may change meanwhile."""
        found = [self]
        self._collect(found)
        return found

    def _collect(self, found: list[Operation]) -> None:
        for region in self.regions:
            for block in region.blocks:
                op = block.first
                while op is not None:
                    found.append(op)
                    if op.regions:
                        op._collect(found)
                    op = op.next

    def captured_values(self) -> list[Value]:
        """The values that the op's regions use and that are defined outside them."""
        nested = self.walk()[1:]
        inside = {op.parent for op in nested}
        return list(
            dict.fromkeys(value for op in nested for value in op.operands if value.block not in inside)
        )

    def set_operand(self, index: int, value: Value) -> None:
        del self.operands[index].uses[self, index]
        self.operands = (*self.operands[:index], value, *self.operands[index + 1 :])
        value.uses[self, index] = None

    def set_operands(self, values: Iterable[Value]) -> None:
        for index, operand in enumerate(self.operands):
            del operand.uses[self, index]
        self.operands = tuple(values)
        for index, operand in enumerate(self.operands):
            operand.uses[self, index] = None

    def set_successors(self, blocks: Iterable[Block]) -> None:
        for index, block in enumerate(self.successors):
            del block.uses[self, index]
        self.successors = tuple(blocks)
        for index, block in enumerate(self.successors):
            block.uses[self, index] = None

    def unlink(self) -> None:
        """Take the op out of its block; it keeps its operands."""
        block = self.parent
        if block is None:
            return
        if self.previous is None:
            block.first = self.next
        else:
            self.previous.next = self.next
        if self.next is None:
            block.last = self.previous
        else:
            self.next.previous = self.previous
        self.parent = self.previous = self.next = None

    def erase(self) -> None:
        """Unlink the op, and drop every use that it and the ops within it make."""
        self.unlink()
        for op in self.walk():
            op.set_operands(())
            op.set_successors(())

    def clone(self, mapping: dict[Any, Any] | None = None) -> Operation:
        """A deep, unlinked copy. `mapping` redirects values and blocks, and gains all that is copied."""
        mapping = {} if mapping is None else mapping
        copied: list[tuple[Operation, Operation]] = []
        copy = self._copy_shell(mapping, copied)
        _connect(mapping, copied)
        return copy

    def _copy_shell(self, mapping: dict[Any, Any], copied: list[tuple[Operation, Operation]]) -> Operation:
        types = tuple(map(type_of, self.results))
        copy = mapping[self] = Operation(self.name, (), types, self.properties, self.attributes)
        copy.location, copy.line = self.location, self.line
        copied.append((self, copy))
        for result in self.results:
            mapping[result] = copy.results[result.index]
        if self.regions:
            copy.regions = tuple([region._copy_shell(mapping, copied) for region in self.regions])
            for region in copy.regions:
                region.parent = copy
        return copy


class MalformedOp(Exception):
    """An op lacks something that its definition promises."""


def _connect(mapping: dict[Any, Any], copied: list[tuple[Operation, Operation]]) -> None:
    """Operands come last, since a use may stand before its definition."""
    for op, copy in copied:
        if op.operands:
            copy.operands = tuple(map(mapping.get, op.operands, op.operands))
            for index, operand in enumerate(copy.operands):
                operand.uses[copy, index] = None
        if op.successors:
            copy.set_successors([mapping.get(block, block) for block in op.successors])


class Block:
    """Arguments and a linked list of ops."""

    __slots__ = ("_numbered", "arguments", "first", "last", "parent", "uses")

    def __init__(self, argument_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.arguments = [BlockArgument(self, index, type) for index, type in enumerate(argument_types)]
        self.parent: Region | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.uses: dict[Use, None] = {}
        """The ops that name this block as a successor."""
        self._numbered = False
        for op in ops:
            self.append(op)

    def __iter__(self) -> Iterator[Operation]:
        """The ops in order. The one in hand may be moved or erased."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent if self.parent else None

    @property
    def terminator(self) -> Operation:
        if self.last is None:
            raise MalformedOp("empty block")
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last.successors if self.last else ()

    @property
    def predecessors(self) -> list[Block]:
        """One entry for each incoming edge."""
        return [op.parent for op, _ in self.uses if op.parent is not None]

    def add_argument(self, type: Type, location: str | None = None) -> BlockArgument:
        self.arguments.append(BlockArgument(self, len(self.arguments), type, location))
        return self.arguments[-1]

    def erase_argument(self, index: int) -> None:
        del self.arguments[index]
        for argument in self.arguments[index:]:
            argument.index -= 1

    def append(self, op: Operation) -> Operation:
        return self.insert(op, None)

    def insert(self, op: Operation, before: Operation | None) -> Operation:
        """Put `op` in front of `before`, or at the end; it leaves its old place."""
        if op is before:
            return op
        if op.parent is not None:
            op.unlink()
        previous = self.last if before is None else before.previous
        op.parent, op.previous, op.next = self, previous, before
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if before is None:
            self.last = op
        else:
            before.previous = op
        self._numbered = False
        return op

    def unlink(self) -> None:
        if self.parent is not None:
            self.parent.blocks.remove(self)
            self.parent = None

    def erase(self) -> None:
        for op in self:
            op.erase()
        self.unlink()


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self.parent: Operation | None = None
        self.blocks: list[Block] = []
        for block in list(blocks):
            self.append(block)

    def append(self, block: Block) -> Block:
        return self.insert(block, None)

    def insert(self, block: Block, before: Block | None) -> Block:
        """Put `block` in front of `before`, or at the end; it leaves its old place."""
        if block is not before:
            block.unlink()
            self.blocks.insert(len(self.blocks) if before is None else self.blocks.index(before), block)
            block.parent = self
        return block

    def clone(self, mapping: dict[Any, Any] | None = None) -> Region:
        mapping = {} if mapping is None else mapping
        copied: list[tuple[Operation, Operation]] = []
        copy = self._copy_shell(mapping, copied)
        _connect(mapping, copied)
        return copy

    def _copy_shell(self, mapping: dict[Any, Any], copied: list[tuple[Operation, Operation]]) -> Region:
        copy = Region()
        for block in self.blocks:
            twin = mapping[block] = copy.append(Block())
            for argument in block.arguments:
                mapping[argument] = twin.add_argument(argument.type, argument.location)
            for op in block:
                twin.append(op._copy_shell(mapping, copied))
        return copy
