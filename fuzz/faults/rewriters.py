"""Rewriters that make the right IR, and tell their listener the wrong story."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ircore import Block, Operation, Region, Value
from ircore.listener import InsertionPoint, Listener, RegionPoint, place_of_block
from ircore.rewriter import Rewriter


class _Faulty(Rewriter):
    listener: Listener

    @contextmanager
    def silently(self) -> Iterator[None]:
        listener, self.listener = self.listener, Listener()
        yield
        self.listener = listener


class SilentSplit(_Faulty):
    """Tells nothing of a split, as MLIR did before PR 79597."""

    def split_block(self, block: Block, before: Operation | None) -> Block:
        with self.silently():
            return super().split_block(block, before)


class SilentInline(_Faulty):
    """Tells of the erased block but not of its moved ops, as MLIR did before PR 79597."""

    def move_op_before(self, op: Operation, before: Operation | InsertionPoint) -> None:
        with self.silently():
            super().move_op_before(op, before)


class WrongPrevious(_Faulty):
    """Gives the moved op itself as its previous place, as MLIR did before PR 79597."""

    def move_op_before(self, op: Operation, before: Operation | InsertionPoint) -> None:
        previous = InsertionPoint(op.parent, op) if op.parent else None
        with self.silently():
            super().move_op_before(op, before)
        self.listener.notify_operation_inserted(op, previous)


class SilentBlockMove(_Faulty):
    """Tells nothing of a moved block."""

    def move_block_before(self, block: Block, before: Block | Region | RegionPoint) -> None:
        with self.silently():
            super().move_block_before(block, before)


class WrongPreviousBlock(SilentBlockMove):
    """Reads a block's previous place after the move."""

    def move_block_before(self, block: Block, before: Block | Region | RegionPoint) -> None:
        super().move_block_before(block, before)
        self.listener.notify_block_inserted(block, place_of_block(block))


class LateBlock(SilentBlockMove):
    """Announces the new block of a split after the ops that went into it."""

    def split_block(self, block: Block, before: Operation | None) -> Block:
        tail = super().split_block(block, before)
        self.listener.notify_block_inserted(tail, None)
        return tail


class ToldTwice(_Faulty):
    """Announces a new op twice."""

    def insert(self, op: Operation) -> Operation:
        self.listener.notify_operation_inserted(super().insert(op), None)
        return op


class ShallowErase(_Faulty):
    """Tells of an erased op, but not of what was within it."""

    def erase_op(self, op: Operation) -> None:
        self.listener.notify_operation_erased(op)
        with self.silently():
            super().erase_op(op)


class SilentUses(_Faulty):
    """Changes uses behind the listener's back."""

    def replace_all_uses_with(self, old: Value, new: Value) -> None:
        old.replace_all_uses_with(new)


class ErasingFirst(_Faulty):
    """Tells of a replaced op's erasure while the op still has users."""

    def replace_op(self, op: Operation, replacement: Operation | Sequence[Value]) -> None:
        self.listener.notify_operation_erased(op)
        super().replace_op(op, replacement)


class TouchingErased(_Faulty):
    """Reports a replaced op as modified, once it is gone."""

    def replace_op(self, op: Operation, replacement: Operation | Sequence[Value]) -> None:
        super().replace_op(op, replacement)
        self.finalize_op_modification(op)
