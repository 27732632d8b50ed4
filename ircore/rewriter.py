"""The rewriter: every change that a rewrite makes goes through it, and is told to its listener.

Methods, events and their order are those of MLIR's `RewriterBase`. Where MLIR takes a block and an
iterator, these take an `InsertionPoint`, or just the op to stand in front of; likewise for blocks.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from ircore.attributes import EMPTY, Attribute, DictionaryAttr
from ircore.ir import Block, Operation, Region, Value
from ircore.listener import InsertionPoint, Listener, RegionPoint, place_of_block, place_of_op
from ircore.traversal import post_order
from ircore.types import Type

Pattern = Callable[[Operation, "Rewriter"], bool | None]
"""Rewrites at one op. It returns False if it does not apply, and then must have changed nothing."""


class PreconditionError(Exception):
    """A call that MLIR's rewriter would meet with a failed assertion."""


class Rewriter:
    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        self.insertion_point: InsertionPoint | None = None

    # Where new ops go

    def set_insertion_point(self, before: Operation | InsertionPoint) -> None:
        self.insertion_point = _point(before)

    def set_insertion_point_after(self, op: Operation) -> None:
        self.insertion_point = InsertionPoint(_block_of(op), op.next)

    def set_insertion_point_to_start(self, block: Block) -> None:
        self.insertion_point = InsertionPoint(block, block.first)

    def set_insertion_point_to_end(self, block: Block) -> None:
        self.insertion_point = InsertionPoint(block)

    # Creating

    def insert(self, op: Operation) -> Operation:
        """Put an unlinked op at the insertion point. As in MLIR, nothing within it is announced."""
        if self.insertion_point is None:
            raise PreconditionError(f"there is no insertion point for '{op.name}'")
        if op.parent is not None:
            raise PreconditionError(f"'{op.name}' is already in a block; move it instead")
        block, before = self.insertion_point
        (block if before is None else _block_of(before)).insert(op, before)
        if self.listener:
            self.listener.notify_operation_inserted(op, None)
        return op

    def create(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Sequence[Type] = (),
        properties: Mapping[str, Attribute] = EMPTY,
        attributes: Mapping[str, Attribute] = EMPTY,
        regions: int = 0,
        successors: Sequence[Block] = (),
        location: str | None = None,
    ) -> Operation:
        """A new op at the insertion point, with so many empty regions."""
        empty = [Region() for _ in range(regions)]
        named = DictionaryAttr(properties), DictionaryAttr(attributes)
        return self.insert(Operation(name, operands, result_types, *named, empty, successors, location))

    def create_block(
        self, before: Block | Region | RegionPoint, argument_types: Iterable[Type] = ()
    ) -> Block:
        """A new block in front of another, or at a region's end. The insertion point moves into it."""
        block = Block(argument_types)
        self.move_block_before(block, before)
        self.set_insertion_point_to_end(block)
        return block

    def clone(self, op: Operation, mapping: dict[Any, Any] | None = None) -> Operation:
        """A deep copy at the insertion point. `mapping` redirects values, and gains all that is copied."""
        copy = self.insert(op.clone(mapping))
        if self.listener:
            self._announce_contents(self.listener, copy)
        return copy

    def clone_region_before(
        self, region: Region, before: Block | Region | RegionPoint, mapping: dict[Any, Any] | None = None
    ) -> None:
        """Copy the blocks of `region`. A block argument that `mapping` holds is left out of the copy."""
        mapping = {} if mapping is None else mapping
        given = {
            value: mapping[value] for block in region.blocks for value in block.arguments if value in mapping
        }
        copies = list(region.clone(mapping).blocks)
        for argument, value in given.items():
            mapping[argument].replace_all_uses_with(value)
            mapping[argument].owner.erase_argument(mapping[argument].index)
        mapping.update(given)
        destination, following = _region_point(before)
        for block in copies:
            destination.insert(block, following)
        if self.listener:
            for block in copies:
                self.listener.notify_block_inserted(block, None)
                self._announce_ops(self.listener, block)

    def _announce_contents(self, listener: Listener, op: Operation) -> None:
        blocks = [block for region in op.regions for block in region.blocks]
        for block in blocks:
            listener.notify_block_inserted(block, None)
        for block in blocks:
            self._announce_ops(listener, block)

    def _announce_ops(self, listener: Listener, block: Block) -> None:
        for op in block:
            listener.notify_operation_inserted(op, None)
            self._announce_contents(listener, op)

    # Modifying and replacing

    @contextmanager
    def modify_op_in_place(self, op: Operation) -> Iterator[Operation]:
        """Within the `with`, change the op's operands, successors, attributes, types or block arguments."""
        yield op
        self.finalize_op_modification(op)

    def finalize_op_modification(self, op: Operation) -> None:
        if self.listener:
            self.listener.notify_operation_modified(op)

    def replace_uses_with_if(self, old: Value, new: Value, chosen: Callable[[Operation, int], bool]) -> None:
        """`chosen` gets each user and the operand's position, latest use first."""
        for user, index in reversed(list(old.uses)):
            if chosen(user, index):
                user.set_operand(index, new)
                self.finalize_op_modification(user)

    def replace_all_uses_with(self, old: Value, new: Value) -> None:
        self.replace_uses_with_if(old, new, lambda user, index: True)

    def replace_all_uses_except(self, old: Value, new: Value, *excepted: Operation) -> None:
        self.replace_uses_with_if(old, new, lambda user, index: user not in excepted)

    def replace_all_op_uses_with(self, op: Operation, replacement: Operation | Sequence[Value]) -> None:
        values = replacement.results if isinstance(replacement, Operation) else tuple(replacement)
        if len(values) != len(op.results):
            raise PreconditionError(f"{len(values)} values cannot replace {len(op.results)} of '{op.name}'")
        if self.listener:
            self.listener.notify_operation_replaced(op, values)
        for result, value in zip(op.results, values):
            self.replace_all_uses_with(result, value)

    def replace_op(self, op: Operation, replacement: Operation | Sequence[Value]) -> None:
        self.replace_all_op_uses_with(op, replacement)
        self.erase_op(op)

    # Erasing

    def erase_op(self, op: Operation) -> None:
        _require_unused(op.results, f"a result of the erased '{op.name}'")
        if self.insertion_point and self.insertion_point.before is op:
            self.insertion_point = place_of_op(op)
        if self.listener:
            self._erase_tree(self.listener, op)
        else:
            op.erase()

    def erase_block(self, block: Block) -> None:
        if block.uses:
            raise PreconditionError("the erased block still has a predecessor")
        while block.last is not None:
            self.erase_op(block.last)
        _require_unused(block.arguments, "an argument of the erased block")
        if self.listener:
            self.listener.notify_block_erased(block)
        block.unlink()

    def _erase_tree(self, listener: Listener, op: Operation) -> None:
        """Users go before definitions, so that the listener always sees whole IR."""
        for region in reversed(op.regions):
            while region.blocks:
                blocks = post_order(region.blocks[:1], _linked_successors)
                for block in blocks:
                    while block.last is not None:
                        self._erase_tree(listener, block.last)
                for block in blocks:
                    listener.notify_block_erased(block)
                    block.unlink()
        listener.notify_operation_erased(op)
        op.erase()

    # Moving

    def move_op_before(self, op: Operation, before: Operation | InsertionPoint) -> None:
        block, following = _point(before)
        if op.regions and block.parent_op and op.is_ancestor_of(block.parent_op):
            raise PreconditionError(f"'{op.name}' cannot move into itself")
        previous = place_of_op(op)
        block.insert(op, following)
        if self.listener:
            self.listener.notify_operation_inserted(op, previous)

    def move_op_after(self, op: Operation, after: Operation) -> None:
        self.move_op_before(op, InsertionPoint(_block_of(after), after.next))

    def move_block_before(self, block: Block, before: Block | Region | RegionPoint) -> None:
        region, following = _region_point(before)
        if region.parent and any(op.parent is block for op in region.parent.ancestors()):
            raise PreconditionError("a block cannot move into itself")
        previous = place_of_block(block)
        region.insert(block, following)
        if self.listener:
            self.listener.notify_block_inserted(block, previous)

    def split_block(self, block: Block, before: Operation | None) -> Block:
        """Move `before` and all after it to a new block that follows `block`. No branch is added."""
        place = place_of_block(block)
        if place is None or (before is not None and before.parent is not block):
            raise PreconditionError("a block is split within a region, at one of its own ops")
        tail = Block()
        self.move_block_before(tail, place)
        while before is not None and before.parent is block:
            self.move_op_before(block.terminator, InsertionPoint(tail, tail.first))
        return tail

    def inline_block_before(
        self, source: Block, before: Operation | InsertionPoint, arguments: Sequence[Value] = ()
    ) -> None:
        """Move the ops of `source`, with `arguments` in place of its own, and erase it."""
        point = _point(before)
        if len(arguments) != len(source.arguments):
            raise PreconditionError(
                f"{len(arguments)} values cannot replace {len(source.arguments)} arguments"
            )
        if source.uses or source is point.block:
            raise PreconditionError("an inlined block must have no predecessor, and go into another block")
        if (source if point.before else point.block).successors:
            raise PreconditionError("inlining would leave ops behind a branch")
        for argument, value in zip(source.arguments, arguments):
            self.replace_all_uses_with(argument, value)
        for op in source:
            self.move_op_before(op, point)
        if self.insertion_point == InsertionPoint(source):
            self.insertion_point = point
        self.erase_block(source)

    def merge_blocks(self, source: Block, destination: Block, arguments: Sequence[Value] = ()) -> None:
        self.inline_block_before(source, InsertionPoint(destination), arguments)

    def inline_region_before(self, region: Region, before: Block | Region | RegionPoint) -> None:
        point = _region_point(before)
        if point.region is region:
            raise PreconditionError("a region cannot be inlined into itself")
        for block in list(region.blocks):
            self.move_block_before(block, point)

    # Patterns

    def apply(self, pattern: Pattern, op: Operation) -> bool | None:
        """Try `pattern`, with the insertion point in front of `op`."""
        self.insertion_point = InsertionPoint(op.parent, op) if op.parent else None
        if self.listener:
            self.listener.notify_pattern_begin(op)
        applied = pattern(op, self)
        if self.listener:
            self.listener.notify_pattern_end(failed=applied is False)
        return applied

    def notify_match_failure(self, op: Operation, reason: str) -> Literal[False]:
        if self.listener:
            self.listener.notify_match_failure(op, reason)
        return False


def _block_of(op: Operation) -> Block:
    if op.parent is None:
        raise PreconditionError(f"'{op.name}' marks no place: it is erased, or was never inserted")
    return op.parent


def _point(before: Operation | InsertionPoint) -> InsertionPoint:
    if isinstance(before, Operation):
        return InsertionPoint(_block_of(before), before)
    if before.before is not None and before.before.parent is not before.block:
        raise PreconditionError(f"'{before.before.name}' is not in the block of its insertion point")
    return before


def _region_point(before: Block | Region | RegionPoint) -> RegionPoint:
    if not isinstance(before, Block):
        return RegionPoint(before) if isinstance(before, Region) else before
    if before.parent is None:
        raise PreconditionError("the block marks no place: it is erased, or was never inserted")
    return RegionPoint(before.parent, before)


def _linked_successors(block: Block) -> list[Block]:
    return [successor for successor in block.successors if successor.parent is block.parent]


def _require_unused(values: Iterable[Value], what: str) -> None:
    for value in values:
        if value.uses:
            raise PreconditionError(f"{what} is still used by '{value.users[0].name}'")
