"""What a rewriter tells of its changes, after MLIR's `RewriterBase::Listener`."""

from collections.abc import Sequence
from typing import NamedTuple

from ircore.ir import Block, Operation, Region, Value


class InsertionPoint(NamedTuple):
    """The place in front of `before`, or the end of the block."""

    block: Block
    before: Operation | None = None


class RegionPoint(NamedTuple):
    """The place in front of `before`, or the end of the region."""

    region: Region
    before: Block | None = None


class Listener:
    """Hears of every change. An insertion or modification is told after it, the others before."""

    def notify_operation_inserted(self, op: Operation, previous: InsertionPoint | None) -> None:
        """`previous` is the gap that a moved op left, and None for a new one."""

    def notify_block_inserted(self, block: Block, previous: RegionPoint | None) -> None:
        """`previous` is the gap that a moved block left, and None for a new one."""

    def notify_operation_modified(self, op: Operation) -> None:
        """The op's operands, successors, attributes, types or block arguments may have changed."""

    def notify_operation_replaced(self, op: Operation, replacement: Sequence[Value]) -> None:
        """The uses of the op's results are about to change."""

    def notify_operation_erased(self, op: Operation) -> None:
        """The op is still in its block, and all that it held is gone."""

    def notify_block_erased(self, block: Block) -> None:
        """The block is still in its region, and its ops are gone."""

    def notify_pattern_begin(self, op: Operation) -> None:
        """A pattern is about to be tried on `op`."""

    def notify_pattern_end(self, failed: bool) -> None:
        """A pattern that has failed must not have changed the IR."""

    def notify_match_failure(self, op: Operation, reason: str) -> None:
        """Why a pattern does not apply."""


class ForwardingListener(Listener):
    """Passes everything on, so that listeners can be chained."""

    def __init__(self, listener: Listener | None) -> None:
        self.listener = listener or Listener()

    def notify_operation_inserted(self, op: Operation, previous: InsertionPoint | None) -> None:
        self.listener.notify_operation_inserted(op, previous)

    def notify_block_inserted(self, block: Block, previous: RegionPoint | None) -> None:
        self.listener.notify_block_inserted(block, previous)

    def notify_operation_modified(self, op: Operation) -> None:
        self.listener.notify_operation_modified(op)

    def notify_operation_replaced(self, op: Operation, replacement: Sequence[Value]) -> None:
        self.listener.notify_operation_replaced(op, replacement)

    def notify_operation_erased(self, op: Operation) -> None:
        self.listener.notify_operation_erased(op)

    def notify_block_erased(self, block: Block) -> None:
        self.listener.notify_block_erased(block)

    def notify_pattern_begin(self, op: Operation) -> None:
        self.listener.notify_pattern_begin(op)

    def notify_pattern_end(self, failed: bool) -> None:
        self.listener.notify_pattern_end(failed)

    def notify_match_failure(self, op: Operation, reason: str) -> None:
        self.listener.notify_match_failure(op, reason)


def place_of_op(op: Operation) -> InsertionPoint | None:
    """The gap that `op` would leave; None if it is unlinked."""
    return InsertionPoint(op.parent, op.next) if op.parent else None


def place_of_block(block: Block) -> RegionPoint | None:
    """The gap that `block` would leave; None if it is unlinked."""
    if block.parent is None:
        return None
    blocks = block.parent.blocks
    return RegionPoint(block.parent, None if blocks[-1] is block else blocks[blocks.index(block) + 1])
