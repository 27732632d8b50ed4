"""Names for ops and blocks, and the events as lines that a person can follow."""

from functools import cached_property

from ircore import Block, Operation
from oracles.notifications.events import Event, FailedLate, Inserted, Item, MatchFailure
from oracles.notifications.replica import Gap, Holder, Replica

_SHOWN = 20
"""The most events on each side of a fault."""


class Timeline:
    """Ops and blocks are numbered in the order of the input's text; new ones follow."""

    def __init__(self, before: Replica, events: list[Event]) -> None:
        self.original, self.events = list(before.contents), events

    @cached_property
    def _numbers(self) -> tuple[dict[Item, int], dict[Item, int]]:
        items = dict.fromkeys([*self.original, *(event.item for event in self.events)])
        ops, blocks = ([item for item in items if isinstance(item, kind)] for kind in (Operation, Block))
        return {op: at for at, op in enumerate(ops)}, {block: at for at, block in enumerate(blocks)}

    def name(self, item: Item | Holder) -> str:
        ops, blocks = self._numbers
        if isinstance(item, Operation):
            return f"{item.name}#{ops.setdefault(item, len(ops))}"
        if isinstance(item, Block):
            return f"block#{blocks.setdefault(item, len(blocks))}"
        return f"a region of {self.name(item.parent)}" if item.parent else "a loose region"

    def where(self, gap: Gap | None) -> str:
        if gap is None:
            return "nowhere"
        holder, following = gap
        if following is None:
            return f"last in {self.name(holder)}"
        return f"before {self.name(following)} in {self.name(holder)}"

    def lines(self, fault: int) -> list[str]:
        """The events around the one at fault, which is marked. One past the last stands for the end."""
        shown = range(max(fault - _SHOWN, 0), min(fault + _SHOWN + 1, len(self.events)))
        lines = [
            f"{'>' if at == fault else ' '} {at + 1:3} {self._describe(self.events[at])}" for at in shown
        ]
        if shown.start:
            lines.insert(0, f"      ({shown.start} earlier events)")
        if shown.stop < len(self.events):
            lines.append(f"      ({len(self.events) - shown.stop} later events)")
        if fault == len(self.events):
            lines.append("> end the IR is not what these events make of the input")
        return lines

    def _describe(self, event: Event) -> str:
        name = self.name(event.item)
        if isinstance(event, Inserted):
            was = self.where(event.previous) if event.previous else "unlinked"
            return f"inserted {name} {self.where(event.place)}; was {was}"
        if isinstance(event, MatchFailure):
            return f"match failure at {name}: {event.reason}"
        if isinstance(event, FailedLate):
            return f"the pattern at {name} reports failure"
        return f"{type(event).__name__.lower()} {name}"
