"""The machines that run a proof, and proofs about loops for every trip count.

A loop runs as written while all inputs take the same trips. From there on, one trip on unknown
state stands for all: if it leaves the loop it was the last, and the function goes on; if not, that
path ends. The result's loops are recorded. A loop of the source that finds its twin shares its
unknowns, and must enter and repeat on the same inputs with the same state; by induction the two
then run in lockstep. One without a twin is assumed to end, since an endless source allows anything.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ircore import Operation
from ircore.dialects import Trait, has_trait
from ircore.types import FloatType, IntegerType
from oracles.algebra.floats import Float
from oracles.algebra.values import Truth, any_of, both, differ, either, negate, possible, unless
from oracles.refinement.choices import Choices, sort_of
from oracles.refinement.compare import mismatch
from oracles.semantics.machine import Iteration, Machine, V
from oracles.semantics.values import Datum, Scalar, Unsupported, merge, scalars_of, with_scalars

_PEELED = 16
"""The most trips of a loop that run as written."""


class ClaimFailed(Exception):
    """A slot of a loop's state was wrongly taken to be constant, or equal to another: run again."""


@dataclass
class Summary:
    """Where a loop enters its arbitrary trip and where it repeats, with its state at both."""

    entered: Truth
    first: list[Scalar]
    unknowns: list[Scalar]
    repeated: Truth = False
    next: list[Scalar] = field(default_factory=list)


@dataclass
class Shared:
    """What the two sides of one proof know of each other."""

    choices: Choices
    induction: bool
    exhaustive: bool
    """Unroll to the bound even where no sample goes so far."""
    free_slots: set[tuple[object, int]]
    """Those about which a claim has failed."""
    summaries: list[Summary] = field(default_factory=list)
    summarised: bool = False


class ProofMachine(Machine):
    shared: Shared
    broken: Truth = False
    """Where loops that should run in lockstep do not."""

    def goes_on(self, entry: Truth, guard: Truth, trips: int) -> bool:
        if self.shared.exhaustive:
            return guard is entry or trips < self.loop_bound
        return guard is entry or super().goes_on(entry, guard, trips)

    def loop(self, op: object, state: list[Datum], iterate: Iteration, closed: bool = True) -> None:
        if not (self.shared.induction and closed and not self.memory.parallel_loops):
            super().loop(op, state, iterate, closed)
            return
        entry, cell_count = self.active, len(self.memory.cells)
        for _ in range(_PEELED):
            self.spend_trip()
            earlier = self._slots(state, cell_count)
            self.active, state = iterate(state)
            waiting = self.sampled(self.active)
            steady = self.active is entry or (
                possible(waiting) and not possible(differ(waiting, self.sampled(entry)))
            )
            if self.active is False or not steady:
                break
        if self.active is not False:
            self._summarise(op, state, iterate, earlier, cell_count)
        self.active = entry

    def _slots(self, state: list[Datum], cell_count: int) -> list[Scalar]:
        return [scalar for datum in state for scalar in scalars_of(datum)] + self.memory.cells[:cell_count]

    def _summarise(
        self, op: object, state: list[Datum], iterate: Iteration, earlier: list[Scalar], cell_count: int
    ) -> None:
        self.shared.summarised = True
        slots, free = self._slots(state, cell_count), self.shared.free_slots
        # Claims, from the last trip: a slot that did not change never does; equal slots stay equal.
        leaders: dict[Hashable, int] = {}
        leader_of = {
            i: i if (op, i) in free else leaders.setdefault(_identity(slot), i)
            for i, slot in enumerate(slots)
            if (op, i) in free or len(earlier) != len(slots) or _identity(slot) != _identity(earlier[i])
        }
        own = sorted(set(leader_of.values()))
        summary = Summary(self.live(), [slots[i] for i in own], [])
        twin = self.enter(summary)
        unknowns = dict(zip(own, summary.unknowns))
        arbitrary = iter([unknowns[leader_of[i]] if i in leader_of else slot for i, slot in enumerate(slots)])
        state = [with_scalars(datum, arbitrary) for datum in state]
        cells = self.memory.cells
        cells[:cell_count] = [merge(self.active, new, old) for new, old in zip(arbitrary, cells)]

        start, events = self._slots(state, cell_count), len(self.events)
        again, following = iterate(state)
        if again is not False and list(map(_form, following)) != list(map(_form, state)):
            raise Unsupported("a loop that carries a changing shape or buffer")
        ends = start if again is False else self._slots(following, cell_count)
        promised = [ends[leader_of[i]] if i in leader_of else slot for i, slot in enumerate(start)]
        if failed := {(op, i) for i, end in enumerate(ends) if _identity(end) != _identity(promised[i])}:
            free |= failed
            raise ClaimFailed
        summary.repeated, summary.next = self.under(again, self.live), [ends[i] for i in own]
        self.repeat(summary, twin, had_effects=len(self.events) > events)

    def unknown_like(self, slot: Scalar) -> Scalar:
        value = slot.value
        type = FloatType(value.format.name) if isinstance(value, Float) else IntegerType(value.width)
        return self.world.input(("loop", len(self.world.drawn)), type)

    def enter(self, summary: Summary) -> Any:
        """Fill in the summary's unknowns. What this gives is passed on to `repeat`."""
        raise NotImplementedError

    def repeat(self, summary: Summary, twin: Any, had_effects: bool) -> None:
        raise NotImplementedError


class ResultMachine(ProofMachine):
    def choose(
        self, kind: Hashable, key: Sequence[Any], options: Sequence[V], permits: frozenset[str] | None = None
    ) -> V:
        chosen: V = self.shared.choices.of_result(kind, key, options, permits)
        return chosen

    def enter(self, summary: Summary) -> None:
        summary.unknowns = [self.unknown_like(slot) for slot in summary.first]
        self.shared.summaries.append(summary)

    def repeat(self, summary: Summary, twin: None, had_effects: bool) -> None:
        self.halted = either(self.halted, summary.repeated)


class SourceMachine(ProofMachine):
    unclaimed: list[Summary]
    op: Operation

    def run_op(self, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
        self.op = op
        return super().run_op(op, operands)

    def choose(
        self, kind: Hashable, key: Sequence[Any], options: Sequence[V], permits: frozenset[str] | None = None
    ) -> V:
        symmetric = has_trait(self.op, Trait.COMMUTATIVE)
        chosen: V = self.shared.choices.of_source(kind, key, options, permits, symmetric)
        return chosen

    def enter(self, summary: Summary) -> tuple[Summary, list[int]] | None:
        found = next(
            ((twin, order) for twin in self.unclaimed if (order := self._match(summary, twin)) is not None),
            None,
        )
        shared = {} if found is None else dict(zip(found[1], found[0].unknowns))
        summary.unknowns = [shared.get(i) or self.unknown_like(slot) for i, slot in enumerate(summary.first)]
        if found is not None:
            self.unclaimed = [other for other in self.unclaimed if other is not found[0]]
        return found

    def _match(self, summary: Summary, twin: Summary) -> list[int] | None:
        """For each slot of the twin, one of ours that has the same values on the samples."""
        sample, lanes = self.algebra.sample, self.sampled(summary.entered)
        if possible(both(self.sampled(True), differ(sample(summary.entered), sample(twin.entered)))):
            return None
        order: list[int] = []
        for theirs in twin.first:
            fitting = [
                i
                for i, ours in enumerate(summary.first)
                if i not in order
                and _sort(ours) == _sort(theirs)
                and not possible(both(lanes, sample(mismatch(ours, theirs))))
            ]
            if not fitting:
                return None
            order.append(min(fitting, key=lambda i: _identity(summary.first[i]) != _identity(theirs)))
        return order

    def repeat(self, summary: Summary, twin: tuple[Summary, list[int]] | None, had_effects: bool) -> None:
        if twin is None and not had_effects:
            self.undefined = either(self.undefined, summary.repeated)
            return
        self.halted = either(self.halted, summary.repeated)
        if twin is None:
            self.broken = either(self.broken, summary.repeated)
            return
        theirs, order = twin
        for our_guard, their_guard, ours, others in (
            (summary.entered, theirs.entered, summary.first, theirs.first),
            (summary.repeated, theirs.repeated, summary.next, theirs.next),
        ):
            apart = any_of(_apart(ours[i], other) for i, other in zip(order, others))
            self.broken = any_of([self.broken, differ(our_guard, their_guard), both(our_guard, apart)])


def _term(scalar: Scalar) -> Any:
    return scalar.value.real if isinstance(scalar.value, Float) else scalar.value


def _sort(scalar: Scalar) -> object:
    return sort_of(scalar.value)


def _identity(scalar: Scalar) -> Hashable:
    return _term(scalar), _sort(scalar), scalar.poison, scalar.nan and scalar.nan.value


def _form(datum: Datum) -> object:
    return [getattr(datum, part, None) for part in ("shape", "strides", "buffers")]


def _apart(ours: Scalar, theirs: Scalar) -> Truth:
    """As state, two NaNs are alike only if their bits are."""
    if ours.nan is None or theirs.nan is None:
        return mismatch(ours, theirs)
    other_bits = both(ours.value.is_nan(), negate(ours.nan.value.same(theirs.nan.value)))
    return either(mismatch(ours, theirs), unless(other_bits, ours.poison))
