"""Plays events on a replica, then compares it with the real IR."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from ircore import Block, Operation, Value
from oracles.notifications.events import (
    OP_PARTS,
    Content,
    Erased,
    Event,
    FailedLate,
    Inserted,
    Item,
    MatchFailure,
    Modified,
    Replaced,
)
from oracles.notifications.replica import Holder, Replica
from oracles.notifications.timeline import Timeline


class Kind(StrEnum):
    MISSING = "missing event"
    EXTRA = "extra event"
    MISORDERED = "misordered event"
    POSITION = "wrong position"
    ERASED = "use of an erased op"
    UNTOLD = "change behind the rewriter's back"
    FAILED = "failure after a change"


class Fault(NamedTuple):
    kind: Kind
    message: str
    event: int | None = None
    """Its position; None for what shows only at the end."""


class Replay:
    def __init__(self, replica: Replica, events: list[Event], timeline: Timeline) -> None:
        self.replica, self.events, self.name, self.where = replica, events, timeline.name, timeline.where
        self.erased: set[Item] = set()
        self.early: set[Item] = set()
        """Linked in the replica ahead of their own events."""
        self.last_erasure = {event.item: at for at, event in enumerate(events) if isinstance(event, Erased)}
        self.last_insertion = {
            event.item: at for at, event in enumerate(events) if isinstance(event, Inserted)
        }
        self.first_insertion = {
            event.item: event for event in reversed(events) if isinstance(event, Inserted)
        }
        self.now = 0

    def first_fault(self, after: Operation) -> Fault | None:
        self.final = Replica(after)
        for self.now, event in enumerate(self.events):  # noqa: B020
            for fault in self._play(event):
                return fault._replace(event=self.now) if fault.event is None else fault
        return next(self._differences(), None)

    # Each of these yields a fault before it would act on one, and is not resumed after that.

    def _play(self, event: Event) -> Iterator[Fault]:
        item = event.item
        if isinstance(event, MatchFailure):
            return
        if isinstance(event, FailedLate):
            yield Fault(
                Kind.FAILED, f"the pattern at {self.name(item)} changed the IR, then failed", event.since
            )
        elif item in self.erased:
            kind = Kind.EXTRA if isinstance(event, Erased) else Kind.ERASED
            yield Fault(kind, f"{self.name(item)} was already erased")
        elif isinstance(event, Inserted):
            yield from self._insert(event)
        elif isinstance(event, Modified):
            self.replica.contents.update(
                (part, content) for part, content in event.contents.items() if part in self.replica.contents
            )
            yield from self._check_alive(item, _sources(event.contents[item]))
        elif isinstance(event, Replaced):
            yield from self._check_alive(item, map(_source, event.values), "is replaced by")
        else:
            yield from self._erase(event)

    def _insert(self, event: Inserted) -> Iterator[Fault]:
        replica, item, place = self.replica, event.item, event.place
        if place is None:
            yield Fault(Kind.MISORDERED, f"{self.name(item)} is announced before it is inserted")
            return
        holder, following = place
        if holder in self.erased:
            yield Fault(Kind.ERASED, f"{self.name(item)} goes into {self.name(holder)}, which was erased")
        if isinstance(holder, Block) and holder in self.final.contents and holder not in replica.contents:
            coming = self._announcement_of(holder)
            if coming is None:
                yield self._unannounced(holder)
            elif event.linked:  # only a block that is not yet in a region may be filled first
                yield Fault(Kind.MISORDERED, f"{self.name(holder)} is filled before it is announced")
        yield from self._check_previous(event)
        if item not in replica.contents:
            replica.contents[item] = event.content
            if isinstance(item, Operation):
                yield from self._check_alive(item, _sources(event.content))
        # A clone is whole before it is announced, so the news of what follows may be yet to come.
        run = [item]
        while following is not None and not replica.holds((holder, following)):
            coming = self._announcement_of(following)
            if (
                coming is None
                or coming.place is None
                or coming.place[0] is not holder
                or following in self.early
            ):
                yield self._unannounced(following)
                return
            self.early.add(following)
            run.append(following)
            following = coming.place[1]
        for member in run:
            replica.insert(member, (holder, following))

    def _announcement_of(self, item: Item) -> Inserted | None:
        """The event, yet to come, that tells of a new item."""
        event = self.first_insertion.get(item)
        return event if event and event.previous is None and item not in self.replica.contents else None

    def _check_previous(self, event: Inserted) -> Iterator[Fault]:
        item, told = event.item, event.previous
        known = self.replica.gaps.get(item) if item in self.replica.contents else None
        if told == known:
            return
        name = self.name(item)
        if known is None:
            yield Fault(Kind.MISSING, f"{name} is moved, but was never announced")
        elif told is None:
            kind = Kind.EXTRA if known == event.place else Kind.POSITION
            yield Fault(kind, f"{name} is announced as new, but already stood {self.where(known)}")
        else:
            for neighbour in (told[1], known[1]):
                if neighbour is not None and neighbour is not item and self._moves_silently(neighbour):
                    yield self._unannounced(neighbour)
            yield Fault(
                Kind.POSITION, f"{name} is said to have stood {self.where(told)}, not {self.where(known)}"
            )

    def _moves_silently(self, item: Item) -> bool:
        """Whether the item ends up in another holder, though no event about it is left."""
        if max(self.last_insertion.get(item, -1), self.last_erasure.get(item, -1)) > self.now:
            return False
        return self.replica.gaps.get(item, (None,))[0] is not self.final.gaps.get(item, (None,))[0]

    def _erase(self, event: Erased) -> Iterator[Fault]:
        replica, item = self.replica, event.item
        if item in self.final.contents and self.last_insertion.get(item, -1) < self.now:
            yield Fault(Kind.EXTRA, f"{self.name(item)} is said to be erased, but stays")
        if item in replica.gaps and event.place is None:
            yield Fault(Kind.MISORDERED, f"the erasure of {self.name(item)} is told after it was unlinked")
        for inner in (inner for holder in _holders(item) for inner in replica.items(holder)):
            if self.last_erasure.get(inner, -1) > self.now:
                yield Fault(
                    Kind.MISORDERED, f"{self.name(item)} is erased before {self.name(inner)}, within it"
                )
            yield self._unannounced(inner)
        for user in event.users:
            # Ops that go as well may use one another in any order: in a loop, or in a graph region.
            if self.last_erasure.get(user, -1) < self.now and user in self.final.contents:
                kind = Kind.ERASED if item in _sources(self.final.contents[user]) else Kind.MISORDERED
                yield Fault(kind, f"{self.name(item)} is erased while {self.name(user)} uses it")
        replica.unlink(item)
        replica.contents.pop(item, None)
        self.erased.add(item)

    def _check_alive(self, item: Item, sources: Iterable[Item | None], verb: str = "uses") -> Iterator[Fault]:
        for source in sources:
            if source is not None and source in self.erased:
                yield Fault(Kind.ERASED, f"{self.name(item)} {verb} {self.name(source)}, which was erased")

    # What is left over at the end

    def _differences(self) -> Iterator[Fault]:
        replica, final = self.replica, self.final
        if replica.gaps != final.gaps:
            for holder in (holder for item in final.contents for holder in _holders(item)):
                told, real = replica.items(holder), final.items(holder)
                if told != real:
                    matcher = SequenceMatcher(None, told, real, autojunk=False)
                    _, start, end, real_start, _ = next(
                        code for code in matcher.get_opcodes() if code[0] != "equal"
                    )
                    yield self._unannounced(told[start] if end > start else real[real_start])
        if replica.contents != final.contents:
            for item, content in final.contents.items():
                if (known := replica.contents.get(item)) not in (content, None):
                    parts = zip(OP_PARTS, known or (), content)
                    changed = [part for part, old, new in parts if old != new]
                    what = " and ".join(changed) if isinstance(item, Operation) else "arguments"
                    yield Fault(Kind.UNTOLD, f"no event tells of the new {what} of {self.name(item)}")

    def _unannounced(self, item: Item) -> Fault:
        if item not in self.replica.contents:
            what = "insertion"
        else:
            what = "move" if item in self.final.contents else "erasure"
        return Fault(Kind.MISSING, f"no event tells of the {what} of {self.name(item)}")


def _source(value: Value) -> Item | None:
    return value.defining_op or value.block


def _sources(content: Content) -> list[Item | None]:
    """The ops and blocks that an op with this content uses."""
    operands, successors = content[:2]
    return [*map(_source, operands), *successors]


def _holders(item: Item) -> Iterable[Holder]:
    return [item] if isinstance(item, Block) else item.regions
