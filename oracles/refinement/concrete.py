"""Looks for a difference by running both sides: on samples, on given inputs, or on all."""

import math
from dataclasses import dataclass

import numpy as np

from oracles.algebra.values import Truth, any_of, both, either, negate, possible, unless
from oracles.refinement.compare import failure
from oracles.refinement.inputs import Assignment, Given, every_input, one_lane
from oracles.refinement.pair import Pair
from oracles.refinement.samples import Samples
from oracles.semantics.run import Run
from oracles.semantics.values import scalars_of
from oracles.semantics.world import Inputs, Scenario

LANE_COUNT = 512
_MAX_ENUMERATED_WORK = 2**28
"""Lanes times ops: each op's values stay in memory."""


@dataclass(frozen=True)
class Counterexample:
    assignment: Assignment
    scenario: Scenario

    @property
    def needs_poison(self) -> bool:
        return any(poison for name, (_, poison) in self.assignment.items() if name[0] != "offset")


@dataclass
class Trial:
    """Both sides, run on the same lanes."""

    before: Run
    after: Run
    failing: Truth

    @property
    def unprovable(self) -> str | None:
        return self.before.machine.unprovable or self.after.machine.unprovable

    @property
    def is_cut(self) -> bool:
        """A loop was stopped on some input."""
        return possible(
            unless(either(self.before.machine.cut, self.after.machine.cut), self.before.machine.undefined)
        )

    def counterexample(self, assignment: Assignment) -> Counterexample | None:
        if not possible(self.failing):
            return None
        plain = unless(self.failing, any_of(poison for _, poison in assignment.values()))
        lane = int(np.argmax(plain if possible(plain) else self.failing))
        return Counterexample(one_lane(assignment, lane), self.before.machine.world.scenario)


def attempt(pair: Pair, inputs: Inputs, scenario: Scenario, loop_bound: int) -> Trial:
    world = pair.world(inputs, scenario)
    before = pair.run_before(world, loop_bound)
    if pair.after is pair.before:
        return Trial(before, before, False)
    after = pair.run_after(world, loop_bound, before.settled)
    return Trial(before, after, failure(before, after, firm=True))


def sample(
    pair: Pair, scenario: Scenario, loop_bound: int, seed: int = 0
) -> tuple[Trial, Counterexample | None]:
    samples = Samples(pair.ops, LANE_COUNT * (8 if seed else 1), pair.effort.hints, seed)
    trial = attempt(pair, samples, scenario, loop_bound)
    if not possible(trial.failing):
        return trial, None
    return trial, trial.counterexample(
        {name: (bits.data, poison) for name, (bits, poison) in samples.drawn.items()}
    )


def confirm(pair: Pair, suspect: Counterexample) -> bool:
    """Whether a solver's inputs really show a difference."""
    return possible(
        attempt(pair, Given(suspect.assignment), suspect.scenario, pair.effort.total_trips).failing
    )


def enumerate_inputs(pair: Pair, sampled: Trial) -> Counterexample | bool:
    """Run all inputs, if they are few. True if that proves the pair."""
    world = sampled.before.machine.world
    arguments = list(zip(pair.before[0].body.arguments, pair.after[0].body.arguments))
    unused = {("argument", old.index) for old, new in arguments if not old.uses and not new.uses}
    widths = {name: world.width(type) for name, (type, _) in world.drawn.items() if name[:2] not in unused}
    count = math.prod((1 << width) + 1 for width in widths.values())
    if count > pair.effort.enumerate_up_to or count * len(pair.ops) * 8 > _MAX_ENUMERATED_WORK:
        return False
    assignment = every_input(widths)
    trial = attempt(
        pair, Given(assignment), Scenario(), max(pair.effort.loop_bound, pair.effort.total_trips // 256)
    )
    if found := trial.counterexample(assignment):
        return found
    before, after = trial.before, trial.after
    complete = before.machine.world.drawn.keys() == world.drawn.keys() and len(pair.scenarios) == 1
    if not complete or pair.globals or trial.unprovable or after.machine.permitted:
        return False
    # The source's choices are some of its right ones; the result's must not matter at all.
    shown = [(True, datum) for datum in (*after.results, *after.memory.values())]
    shown += [(event.guard, datum) for event in after.machine.events for datum in event.values]
    is_open = any_of(both(guard, scalar.loose) for guard, datum in shown for scalar in scalars_of(datum))
    doubts = [
        failure(before, after, firm=False),
        is_open,
        after.machine.unsure,
        after.machine.cut,
        before.machine.cut,
    ]
    return not possible(both(any_of(doubts), negate(before.machine.undefined)))
