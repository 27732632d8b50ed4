"""`move-op`: move single ops as far as their operands, users and effects allow."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ircore.dialects import Effect
from ircore.dominance import DominanceInfo
from ircore.effects import conflict, is_speculatable, ordering_effects, sees_outside
from ircore.ir import Operation, Value
from ircore.rewriter import Rewriter
from ircore.rewrites.rewrite import Rewrite, by_lot, live_blocks, needed_values

SITES, TRIES = 4, 32
"""The most ops of one function that are moved, and that are tried."""
REACH = 16
"""The most ops that one move crosses."""


class MoveOp(Rewrite):
    """Hoist an op out of its region, or else up its block, or else sink it."""

    def run_on_function(self, function: Operation) -> None:
        self.dominance = DominanceInfo()
        ops = [op for op in by_lot(live_blocks(function, self.dominance)) if op.next is not None]
        moved = (op for op in ops[:TRIES] if self.rewriter.apply(self.move, op))
        if not list(islice(moved, SITES)):
            self.rewriter.notify_match_failure(function, "no op is free to move")

    def move(self, op: Operation, rewriter: Rewriter) -> bool:
        if op.parent_op is not None and self.can_leave(op, op.parent_op):
            rewriter.move_op_before(op, op.parent_op)
        elif crossed := list(islice(self.crossable(op, upwards=True), REACH)):
            rewriter.move_op_before(op, crossed[-1])
        elif crossed := list(islice(self.crossable(op, upwards=False), REACH)):
            rewriter.move_op_after(op, crossed[-1])
        else:
            return False
        return True

    def can_leave(self, op: Operation, parent: Operation) -> bool:
        return (
            op.parent is not None
            and sees_outside(op.parent)
            and self.is_speculatable(op)
            and all(self.dominance.is_available(value, parent) for value in self.needs(op))
        )

    def crossable(self, op: Operation, upwards: bool) -> Iterator[Operation]:
        """The neighbours that the op can pass, nearest first. The terminator is not one."""
        effects, needs = self.effects(op), self.needs(op)
        other = op.previous if upwards else op.next
        while other is not None and other.next is not None:
            producer, uses = (other, needs) if upwards else (op, self.needs(other))
            if any(value.defining_op is producer for value in uses):
                return
            if effects and conflict(effects, self.effects(other)):
                return
            yield other
            other = other.previous if upwards else other.next

    def needs(self, op: Operation) -> Sequence[Value]:
        return needed_values(op)

    def effects(self, op: Operation) -> Effect:
        return ordering_effects(op)

    def is_speculatable(self, op: Operation) -> bool:
        return is_speculatable(op)
