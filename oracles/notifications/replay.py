"""Plays events on a replica, then compares it with the real IR."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import StrEnum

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


class Fault(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(f"{kind}: {message}")
        self.kind = kind


class Replay:
    def __init__(self, before: Replica, events: list[Event], after: Operation, timeline: Timeline) -> None:
        self.replica, self.events, self.final = before, events, Replica(after)
        self.name, self.where = timeline.name, timeline.where
        self.now = 0
        """The position of the event in hand; once past the last, the IR itself is being compared."""
        self.erased: set[Item] = set()
        self.early: set[Item] = set()
        """Linked in the replica ahead of their own events."""
        # What is yet to come tells a misordered event from a missing one.
        self.last_erasure: dict[Item, int] = {}
        self.last_insertion: dict[Item, int] = {}
        self.first_insertion: dict[Item, Inserted] = {}
        for at, event in enumerate(events):
            if isinstance(event, Erased):
                self.last_erasure[event.item] = at
            elif isinstance(event, Inserted):
                self.last_insertion[event.item] = at
                self.first_insertion.setdefault(event.item, event)

    def run(self) -> None:
        """Raises the first Fault."""
        for event in self.events:
            self._play(event)
            self.now += 1
        if self.replica.gaps != self.final.gaps:
            self._compare_places()
        if self.replica.contents != self.final.contents:
            self._compare_contents()

    def _play(self, event: Event) -> None:
        item = event.item
        if isinstance(event, MatchFailure):
            return
        if isinstance(event, FailedLate):
            self.now = event.since
            raise Fault(Kind.FAILED, f"the pattern at {self.name(item)} changed the IR, then failed")
        if item in self.erased:
            kind = Kind.EXTRA if isinstance(event, Erased) else Kind.ERASED
            raise Fault(kind, f"{self.name(item)} was already erased")
        if isinstance(event, Inserted):
            self._insert(event)
        elif isinstance(event, Modified):
            self.replica.contents.update(
                (part, content) for part, content in event.contents.items() if part in self.replica.contents
            )
            self._check_alive(item, _sources(event.contents[item]))
        elif isinstance(event, Replaced):
            self._check_alive(item, map(_source, event.values), "is replaced by")
        else:
            self._erase(event)

    def _insert(self, event: Inserted) -> None:
        replica, item, place = self.replica, event.item, event.place
        if place is None:
            raise Fault(Kind.MISORDERED, f"{self.name(item)} is announced before it is inserted")
        holder, following = place
        if holder in self.erased:
            raise Fault(Kind.ERASED, f"{self.name(item)} goes into {self.name(holder)}, which was erased")
        if isinstance(holder, Block) and holder in self.final.contents and holder not in replica.contents:
            coming = self._announcement_of(holder)
            if coming is None:
                raise self._unannounced(holder)
            if event.linked:  # only a block that is not yet in a region may be filled first
                raise Fault(Kind.MISORDERED, f"{self.name(holder)} is filled before it is announced")
        self._check_previous(event)
        if item not in replica.contents:
            replica.contents[item] = event.content
            if isinstance(item, Operation):
                self._check_alive(item, _sources(event.content))
        self._link(item, holder, following)

    def _link(self, item: Item, holder: Holder, following: Item | None) -> None:
        """A clone is whole before it is announced, so the news of what follows may be yet to come."""
        run = [item]
        while following is not None and not self.replica.holds((holder, following)):
            coming = None if following in self.early else self._announcement_of(following)
            if coming is None or coming.place is None or coming.place[0] is not holder:
                raise self._unannounced(following)
            self.early.add(following)
            run.append(following)
            following = coming.place[1]
        for member in run:
            self.replica.insert(member, (holder, following))

    def _announcement_of(self, item: Item) -> Inserted | None:
        """The event, yet to come, that tells of a new item."""
        event = self.first_insertion.get(item)
        return event if event and event.previous is None and item not in self.replica.contents else None

    def _check_previous(self, event: Inserted) -> None:
        item, told = event.item, event.previous
        known = self.replica.gaps.get(item) if item in self.replica.contents else None
        if told == known:
            return
        name = self.name(item)
        if known is None:
            raise Fault(Kind.MISSING, f"{name} is moved, but was never announced")
        if told is None:
            kind = Kind.EXTRA if known == event.place else Kind.POSITION
            raise Fault(kind, f"{name} is announced as new, but already stood {self.where(known)}")
        for neighbour in (told[1], known[1]):
            if neighbour is not None and neighbour is not item and self._moves_silently(neighbour):
                raise self._unannounced(neighbour)
        raise Fault(
            Kind.POSITION, f"{name} is said to have stood {self.where(told)}, not {self.where(known)}"
        )

    def _moves_silently(self, item: Item) -> bool:
        """Whether the item ends up in another holder, though no event about it is left."""
        if max(self.last_insertion.get(item, -1), self.last_erasure.get(item, -1)) > self.now:
            return False
        return self.replica.gaps.get(item, (None,))[0] is not self.final.gaps.get(item, (None,))[0]

    def _erase(self, event: Erased) -> None:
        replica, item = self.replica, event.item
        if item in self.final.contents and self.last_insertion.get(item, -1) < self.now:
            raise Fault(Kind.EXTRA, f"{self.name(item)} is said to be erased, but stays")
        if item in replica.gaps and event.place is None:
            raise Fault(Kind.MISORDERED, f"the erasure of {self.name(item)} is told after it was unlinked")
        for inner in (inner for holder in _holders(item) for inner in replica.items(holder)):
            if self.last_erasure.get(inner, -1) > self.now:
                raise Fault(
                    Kind.MISORDERED, f"{self.name(item)} is erased before {self.name(inner)}, within it"
                )
            raise self._unannounced(inner)
        for user in event.users:
            # Ops that go as well may use one another in any order: in a loop, or in a graph region.
            if self.last_erasure.get(user, -1) < self.now and user in self.final.contents:
                kind = Kind.ERASED if item in _sources(self.final.contents[user]) else Kind.MISORDERED
                raise Fault(kind, f"{self.name(item)} is erased while {self.name(user)} uses it")
        replica.unlink(item)
        replica.contents.pop(item, None)
        self.erased.add(item)

    def _check_alive(self, item: Item, sources: Iterable[Item | None], verb: str = "uses") -> None:
        for source in sources:
            if source is not None and source in self.erased:
                raise Fault(Kind.ERASED, f"{self.name(item)} {verb} {self.name(source)}, which was erased")

    def _compare_places(self) -> None:
        for holder in (holder for item in self.final.contents for holder in _holders(item)):
            told, real = self.replica.items(holder), self.final.items(holder)
            if told != real:
                edits = SequenceMatcher(None, told, real, autojunk=False).get_opcodes()
                _, start, end, real_start, _ = next(edit for edit in edits if edit[0] != "equal")
                raise self._unannounced(told[start] if end > start else real[real_start])

    def _compare_contents(self) -> None:
        for item, real in self.final.contents.items():
            told = self.replica.contents.get(item, real)
            if told != real:
                parts = [part for part, old, new in zip(OP_PARTS, told, real) if old != new]
                what = " and ".join(parts) if isinstance(item, Operation) else "arguments"
                raise Fault(Kind.UNTOLD, f"no event tells of the new {what} of {self.name(item)}")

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
