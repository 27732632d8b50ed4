"""A target's failure on a program, and how to make both smaller while it stays the same failure."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fuzz.minimiser.order import size_of
from fuzz.minimiser.pipeline import Pipeline, flags_of, shorter_pipelines, steps_of
from fuzz.minimiser.shrinker import Shrinker
from fuzz.targets.passes import PassTarget
from fuzz.targets.target import Target
from ircore import InputError, Operation
from ircore.symbols import is_public
from oracles.effort import Effort
from oracles.judge import judge
from oracles.outcome import Outcome, Problem

_DIRECTNESS = ("value", "poison", "undefined")
"""A wrong value may lead to poison, and poison to undefined behaviour. Taking ops away can move a
symptom towards its cause; any other move is a different bug."""


def symptom_of(problem: Problem) -> str:
    """A wrong value is one symptom, whether it is returned, stored or printed."""
    if problem.witness is None:
        return problem.signature
    return problem.witness.symptom if problem.witness.symptom in _DIRECTNESS else "value"


class Failure(NamedTuple):
    program: Operation
    target: Target
    outcome: Outcome
    problem: Problem

    @property
    def symptom(self) -> str:
        return symptom_of(self.problem)


def is_same_failure(original: Problem, found: Problem) -> bool:
    was, now = original.witness, found.witness
    if was is None or now is None:
        return (found.kind, found.signature) == (original.kind, original.signature)
    is_as_direct = _DIRECTNESS.index(symptom_of(found)) <= _DIRECTNESS.index(symptom_of(original))
    return is_as_direct and now.needs_poison <= was.needs_poison and now.needs_overlap <= was.needs_overlap


def guided(effort: Effort, problem: Problem) -> Effort:
    """The values that showed a difference once are likely to show it in a similar program."""
    return replace(effort, hints=problem.witness.values if problem.witness else ())


@dataclass
class Trials:
    """Tries programs on targets, and counts them."""

    effort: Effort
    deadline: float | None = None
    calls: int = 0

    @property
    def is_late(self) -> bool:
        return self.deadline is not None and time.monotonic() > self.deadline

    def apply(self, programs: Sequence[Operation], target: Target) -> list[Outcome]:
        self.calls += len(programs)
        return target.apply(programs)

    def judged(self, program: Operation, target: Target, outcome: Outcome) -> Failure | None:
        problem = judge(program, outcome, replace(self.effort, run_unchanged=False, explain=False)).problem
        return Failure(program, target, outcome, problem) if problem else None

    def failure(self, program: Operation, target: Target) -> Failure | None:
        return self.judged(program, target, self.apply([program], target)[0])

    def follow(self, failure: Failure) -> None:
        """From now on, look for this failure as cheaply as can be: with its witness, and no solver."""
        if failure.problem.witness:
            self.effort = guided(self.effort, failure.problem)
            sampling = replace(self.effort, enumerate_up_to=0, solver_seconds=0, solver_steps=0)
            if sampling != self.effort and Trials(sampling).judged(*failure[:3]):
                self.effort = sampling

    def same(self, failure: Failure, programs: Sequence[Operation], target: Target) -> list[Failure | None]:
        """For each program, its failure under `target` if that is the same as `failure`."""
        found = []
        for program, outcome in zip(programs, self.apply(programs, target)):
            semantic = outcome.semantic and failure.problem.witness is not None
            one = self.judged(program, target, replace(outcome, semantic=semantic))
            found.append(one if one and is_same_failure(failure.problem, one.problem) else None)
        return found

    def under(self, steps: Pipeline, failure: Failure) -> Failure | None:
        """The same failure, under other passes of the same tool."""
        target = PassTarget(str(failure.target.tool), flags_of(steps))
        try:
            return None if self.is_late else self.same(failure, [failure.program], target)[0]
        except InputError:  # the tool does not take these flags without the others
            return None


def first_wrong_pass(failure: Failure, trials: Trials) -> Failure | None:
    """Runs a pipeline one pass at a time, and gives the first that fails on what it is handed."""
    steps, program, tool = steps_of(failure.target.passes), failure.program, failure.target.tool
    for step in steps if tool and len(steps) > 1 else ():
        target = PassTarget(str(tool), flags_of((step,)))
        try:
            (outcome,) = trials.apply([program], target)
        except InputError:
            return None
        if found := trials.judged(program, target, outcome):
            return found
        if outcome.after is None:
            return None
        program = outcome.after
    return None


def with_shortest_pipeline(failure: Failure, trials: Trials) -> Failure:
    options = (trials.under(steps, failure) for steps in shorter_pipelines(steps_of(failure.target.passes)))
    shorter = next(filter(None, options), None)
    return failure if shorter is None else with_shortest_pipeline(shorter, trials)


def minimise(
    failure: Failure, trials: Trials, on_step: Callable[[str, Failure], None] = lambda *_: None
) -> Failure:
    """A smaller program, and a shorter pipeline, with the same failure."""
    while True:
        trials.follow(failure)
        failure = _with_smallest_program(failure, trials, on_step)
        shortened = with_shortest_pipeline(failure, trials)
        if len(steps_of(shortened.target.passes)) == len(steps_of(failure.target.passes)):
            return shortened
        failure = shortened


def _with_smallest_program(
    failure: Failure, trials: Trials, on_step: Callable[[str, Failure], None]
) -> Failure:
    predicate = _StillFails(failure, trials)

    def advance(shrinker: Shrinker) -> None:
        predicate.settle(shrinker.best)
        on_step(shrinker.step, predicate.current)

    Shrinker(failure.program, predicate, advance, lambda: trials.is_late).shrink()
    return predicate.current


@dataclass
class _StillFails:
    current: Failure
    trials: Trials
    jobs: int = 1
    found: dict[Operation, Failure] = field(default_factory=dict)

    @property
    def batched(self) -> bool:
        """Each crash or hang costs a process of its own."""
        return self.current.target.tool is not None and self.current.problem.oracle != "process"

    def __call__(self, programs: Sequence[Operation]) -> list[bool]:
        failures = self.trials.same(self.current, programs, self.current.target)
        self.found |= {one.program: one for one in failures if one and self._is_same_bug(one)}
        return [program in self.found for program in programs]

    def settle(self, best: Operation) -> None:
        """Moves on to the program that the shrinker has chosen."""
        if best is not self.current.program:
            if best not in self.found:  # it is the twin of one that was tried earlier
                self([best])
            self.current = self.found.get(best, self.current)
            self.trials.follow(self.current)
        self.found.clear()

    def _is_same_bug(self, found: Failure) -> bool:
        current = self.current
        was, now = current.problem.witness, found.problem.witness
        if was is None or now is None:
            return True
        if (
            found.symptom != current.symptom
            and size_of(found.program).working_ops >= size_of(current.program).working_ops
        ):
            return False
        # Where several functions are judged, another one's bug is another bug.
        judged = sum(op.name == "func.func" and is_public(op) for op in current.program.walk())
        return was.function == now.function or judged == 1
