"""Notifications as data. Each holds what a listener could read, of its own subject, when it was sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ircore import Block, Operation, Value
from ircore.listener import InsertionPoint, Listener, RegionPoint, place_of_block, place_of_op

Item = Operation | Block
Place = InsertionPoint | RegionPoint


Content = tuple[Any, ...]
"""All of an op but its place and its blocks; or a block's arguments."""

OP_PARTS = ("operands", "successors", "name", "properties", "attributes", "results", "regions", "location")


def op_content(op: Operation) -> Content:
    results = [(value, value.type) for value in op.results]
    return (
        op.operands,
        op.successors,
        op.name,
        op.properties.text,
        op.attributes.text,
        results,
        op.regions,
        op.location,
    )


def block_content(block: Block) -> Content:
    return tuple([(value, value.type, value.location) for value in block.arguments])


@dataclass(slots=True)
class Inserted:
    item: Item
    previous: Place | None
    place: Place | None
    content: Content
    linked: bool = False
    """An op's new block is in a region."""


@dataclass(slots=True)
class Modified:
    item: Operation
    contents: dict[Item, Content]
    """Of the op and its blocks: block arguments have no event of their own."""


@dataclass(slots=True)
class Replaced:
    item: Operation
    values: tuple[Value, ...]


@dataclass(slots=True)
class Erased:
    item: Item
    place: Place | None
    users: list[Operation]


@dataclass(slots=True)
class MatchFailure:
    item: Operation
    reason: str


@dataclass(slots=True)
class FailedLate:
    """A pattern at `item` has reported failure, though it sent events from position `since` on."""

    item: Operation
    since: int


Event = Inserted | Modified | Replaced | Erased | MatchFailure | FailedLate


class Recorder(Listener):
    def __init__(self) -> None:
        self.events: list[Event] = []
        self._patterns: list[tuple[Operation, int]] = []

    @property
    def refusal(self) -> str | None:
        """The first reason given for not applying, if nothing else happened."""
        reasons = [event.reason for event in self.events if isinstance(event, MatchFailure)]
        return reasons[0] if reasons and len(reasons) == len(self.events) else None

    def notify_operation_inserted(self, op: Operation, previous: InsertionPoint | None) -> None:
        linked = op.parent is not None and op.parent.parent is not None
        self.events.append(Inserted(op, previous, place_of_op(op), op_content(op), linked))

    def notify_block_inserted(self, block: Block, previous: RegionPoint | None) -> None:
        self.events.append(Inserted(block, previous, place_of_block(block), block_content(block)))

    def notify_operation_modified(self, op: Operation) -> None:
        contents: dict[Item, Content] = {op: op_content(op)}
        contents.update((block, block_content(block)) for region in op.regions for block in region.blocks)
        self.events.append(Modified(op, contents))

    def notify_operation_replaced(self, op: Operation, replacement: Sequence[Value]) -> None:
        self.events.append(Replaced(op, tuple(replacement)))

    def notify_operation_erased(self, op: Operation) -> None:
        self.events.append(
            Erased(op, place_of_op(op), [user for value in op.results for user in value.users])
        )

    def notify_block_erased(self, block: Block) -> None:
        users = [user for value in block.arguments for user in value.users] + [user for user, _ in block.uses]
        self.events.append(Erased(block, place_of_block(block), users))

    def notify_match_failure(self, op: Operation, reason: str) -> None:
        self.events.append(MatchFailure(op, str(reason)))

    def notify_pattern_begin(self, op: Operation) -> None:
        self._patterns.append((op, len(self.events)))

    def notify_pattern_end(self, failed: bool) -> None:
        op, start = self._patterns.pop()
        if failed and len(self.events) > start:
            changes = (
                at for at in range(start, len(self.events)) if not isinstance(self.events[at], MatchFailure)
            )
            if (since := next(changes, None)) is not None:
                self.events.append(FailedLate(op, since))
