"""Two ways to apply patterns throughout some IR: once to each op, or greedily until nothing changes."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ircore.effects import is_trivially_dead
from ircore.ir import Operation
from ircore.listener import ForwardingListener, InsertionPoint, Listener
from ircore.rewriter import Pattern, Rewriter

REWRITES_PER_OP = 100
"""The greedy driver gives up after this many rewrites for each op that it began with."""


class NoConvergence(Exception):
    """The patterns would go on for ever."""


class Worklist(ForwardingListener):
    """The ops still to visit, last in first out. An erased op leaves it."""

    def __init__(self, listener: Listener | None, only: Container[str] | None = None) -> None:
        super().__init__(listener)
        self.only = only
        self.ops: dict[Operation, None] = {}

    def add(self, ops: Iterable[Operation | None]) -> None:
        self.ops.update((op, None) for op in ops if op and (self.only is None or op.name in self.only))

    def notify_operation_erased(self, op: Operation) -> None:
        super().notify_operation_erased(op)
        self.ops.pop(op, None)

    @contextmanager
    def listening_to(self, rewriter: Rewriter) -> Iterator[None]:
        outer, rewriter.listener = rewriter.listener, self
        try:
            yield
        finally:
            rewriter.listener = outer

    def drain(self, root: Operation) -> Iterator[Operation]:
        """`root` and the ops within it, in the order of the text, and each that is added meanwhile."""
        self.add(reversed(root.walk()))
        while self.ops:
            op, _ = self.ops.popitem()
            if op is root or root.is_ancestor_of(op):
                yield op


class GreedyWorklist(Worklist):
    """Also takes in each op that a change may have opened to a pattern."""

    def notify_operation_inserted(self, op: Operation, previous: InsertionPoint | None) -> None:
        super().notify_operation_inserted(op, previous)
        self.add((op.parent_op, op))

    def notify_operation_modified(self, op: Operation) -> None:
        super().notify_operation_modified(op)
        self.add((op.parent_op, op))

    def notify_operation_erased(self, op: Operation) -> None:
        self.add(value.defining_op for value in op.operands if len(value.uses) <= 2)
        super().notify_operation_erased(op)


def walk_and_apply_patterns(root: Operation, patterns: Sequence[Pattern], rewriter: Rewriter) -> None:
    """Offer `root`, then each op that was within it and still is, to the patterns until one applies."""
    worklist = Worklist(rewriter.listener)
    with worklist.listening_to(rewriter):
        for op in worklist.drain(root):
            any(rewriter.apply(pattern, op) for pattern in patterns)


def apply_patterns_greedily(
    root: Operation, patterns: Sequence[Pattern], rewriter: Rewriter, only: Container[str] | None = None
) -> bool:
    """Rewrite the ops within `root`, and erase dead ones, until no pattern returns True.

    With `only`, it visits just the ops of these names, and erases none by itself. Tells whether
    anything changed.
    """
    worklist = GreedyWorklist(rewriter.listener, only)
    patterns = [_erase_if_dead, *patterns] if only is None else patterns
    limit = REWRITES_PER_OP * len(root.walk())
    rewrites, settled = 0, None
    with worklist.listening_to(rewriter):
        # Events tell of an op's neighbours, but a pattern may look further: hence a last, idle round.
        while rewrites != settled:
            settled = rewrites
            for op in worklist.drain(root):
                rewrites += op is not root and any(rewriter.apply(pattern, op) for pattern in patterns)
                if rewrites > limit:
                    raise NoConvergence(f"the patterns still apply to '{op.name}' after {limit} rewrites")
    return rewrites > 0


def _erase_if_dead(op: Operation, rewriter: Rewriter) -> bool:
    dead = is_trivially_dead(op)
    if dead:
        rewriter.erase_op(op)
    return dead
