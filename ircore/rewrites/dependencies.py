"""`move-operation-dependencies` and `move-value-definitions`: hoist a backward slice."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from ircore.dialects import Effect
from ircore.dominance import DominanceInfo
from ircore.effects import conflict, is_speculatable, ordering_effects, runs_in_order, sees_outside
from ircore.ir import Block, Operation, Value
from ircore.rewriter import Rewriter
from ircore.rewrites.rewrite import Promise, Rewrite, by_lot, live_blocks, lot, needed_values
from ircore.traversal import post_order

TRIES = 32
"""The most pairs of op and insertion point that are tried in one function."""


def move_operation_dependencies(rewriter: Rewriter, op: Operation, insertion_point: Operation) -> bool:
    """Move all that `op` needs in front of `insertion_point`, so that `op` could stand there.

    If that is not safe it changes nothing, tells the listener why, and returns False.
    """
    return MoveOperationDependencies(rewriter).move_dependencies(op, insertion_point)


def move_value_definitions(rewriter: Rewriter, values: Sequence[Value], insertion_point: Operation) -> bool:
    """Likewise, so that `values` could be used in front of `insertion_point`."""
    return MoveValueDefinitions(rewriter).move_definitions(values, insertion_point)


class SliceMover(Rewrite):
    """Makes one move in each function: at the ops marked `op` and `ip`, or else at a site of its choice."""

    def __init__(self, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        self.dominance = DominanceInfo()

    def subject(self, op: Operation) -> Operation | Sequence[Value]:
        """What is to be ready at the insertion point."""
        raise NotImplementedError

    def run_on_function(self, function: Operation) -> None:
        marked = {mark: op for op in function.walk() for mark in op.attributes.entries}
        sites = [(marked["op"], marked["ip"])] if "op" in marked and "ip" in marked else self.sites(function)
        for op, insertion_point in islice(sites, TRIES):
            promise = Promise(self.subject(op), insertion_point)
            if self.rewriter.apply(partial(self.fulfil, promise), op):
                self.promises.append(promise)
                return

    def sites(self, function: Operation) -> Iterator[tuple[Operation, Operation]]:
        """Pairs with something to move. Users of an op with regions come first, as the hardest cases."""
        ops = by_lot(live_blocks(function, self.dominance))
        for op in sorted(ops, key=_uses_region_result, reverse=True):
            subject = self.subject(op)
            values = needed_values(subject) if isinstance(subject, Operation) else subject
            for point in self.points_above(op):
                if not all(self.dominance.is_available(value, point) for value in values):
                    yield op, point

    def points_above(self, op: Operation) -> list[Operation]:
        """The start of the op's block, and the places just outside it; and some ops shortly before it."""
        block = op.parent
        assert block is not None and block.parent is not None
        outside = []
        if block is not block.parent.blocks[0]:
            outside.append(self.dominance.tree(block.parent).parent[block].terminator)
        elif block.parent_op is not None and sees_outside(block):
            outside.append(block.parent_op)
        near: list[Operation] = []
        while len(near) < 8 and (previous := (near[-1] if near else op).previous):
            near.append(previous)
        inside = [block.first or op, *near[:-4:-1], *near[1:2]]
        return list(dict.fromkeys(outside + inside if lot(op) % 2 else inside + outside))

    def fulfil(self, promise: Promise, op: Operation, rewriter: Rewriter) -> bool:
        subject, insertion_point = promise
        if isinstance(subject, Operation):
            return self.move_dependencies(subject, insertion_point)
        return self.move_definitions(subject, insertion_point)

    def move_dependencies(self, op: Operation, insertion_point: Operation) -> bool:
        if op is insertion_point or not self.dominance.dominates(insertion_point, op):
            return self.rewriter.notify_match_failure(op, "the insertion point does not dominate the op")
        return self.move_definitions(self.needs_of_root(op), insertion_point)

    def move_definitions(self, values: Sequence[Value], insertion_point: Operation) -> bool:
        block = insertion_point.parent
        if block is None or not runs_in_order(block):
            return self.rewriter.notify_match_failure(insertion_point, "this may be a graph region")
        missing = self.backward_slice(values, insertion_point)
        ops = self.in_order(missing, block)
        if reason := self.obstacle(missing, ops, insertion_point):
            return self.rewriter.notify_match_failure(insertion_point, reason)
        self.move(ops, insertion_point)
        return True

    def move(self, ops: list[Operation], point: Operation) -> None:
        for op in ops:
            self.rewriter.move_op_before(op, point)

    def backward_slice(self, values: Sequence[Value], point: Operation) -> list[Value]:
        """All that `values` rest on and that is not yet available at `point`, definitions first."""

        def missing(values: Sequence[Value]) -> list[Value]:
            return [value for value in values if not self.dominance.is_available(value, point)]

        def inputs(value: Value) -> list[Value]:
            return missing(self.needs(value.defining_op)) if value.defining_op else []

        return post_order(missing(values), inputs)

    def in_order(self, missing: list[Value], block: Block) -> list[Operation]:
        """The ops of the insertion point's block keep their order. The rest have no effects, and follow."""
        ops = dict.fromkeys(value.defining_op for value in missing if value.defining_op)
        return [op for op in block if op in ops] + [op for op in ops if op.parent is not block]

    def obstacle(self, missing: list[Value], ops: list[Operation], point: Operation) -> str | None:
        if any(value.defining_op is None for value in missing):
            return "the slice needs a block argument that is not available at the insertion point"
        if point in ops:
            return "the insertion point is in the backward slice"
        if ops and not (point.parent and self.dominance.is_reachable(point.parent)):
            return "the insertion point is unreachable"
        for op in ops:
            if not self.dominance.dominates(point, op):
                return f"the insertion point does not dominate '{op.name}'"
            if op.parent is not point.parent and not (self._can_reach(op, point) and is_speculatable(op)):
                return f"'{op.name}' cannot be speculated out of its block"
        return self.crossed_effect([op for op in ops if op.parent is point.parent], point)

    def crossed_effect(self, ops: list[Operation], point: Operation) -> str | None:
        """Whether one of `ops`, all of the point's block, would overtake an op that it must follow."""
        staying, crossed = point, Effect.NONE
        moving = set(ops)
        for op in ops:
            if effects := self.effects(op):
                while staying is not op and staying.next is not None:
                    crossed |= Effect.NONE if staying in moving else self.effects(staying)
                    staying = staying.next
                if conflict(effects, crossed):
                    return f"moving '{op.name}' would reorder effects"
        return None

    def _can_reach(self, op: Operation, point: Operation) -> bool:
        """Whether each block on the way out to the point's region is live, and lets its ops leave."""
        assert point.parent is not None
        for ancestor in op.ancestors():
            block = ancestor.parent
            if block is None or not self.dominance.is_reachable(block):
                return False
            if block.parent is point.parent.parent:
                return True
            if not sees_outside(block):
                return False
        return False

    def needs_of_root(self, op: Operation) -> Sequence[Value]:
        return needed_values(op)

    def needs(self, op: Operation) -> Sequence[Value]:
        return needed_values(op)

    def effects(self, op: Operation) -> Effect:
        return ordering_effects(op)


def _uses_region_result(op: Operation) -> bool:
    return any(value.defining_op and value.defining_op.regions for value in op.operands)


class MoveOperationDependencies(SliceMover):
    """Hoist all that an op needs, captured values too, so that it could stand at an earlier point."""

    def subject(self, op: Operation) -> Operation:
        return op


class MoveValueDefinitions(SliceMover):
    """Hoist the definitions of values, and all that they need, to an earlier point."""

    def subject(self, op: Operation) -> Sequence[Value]:
        return op.results
