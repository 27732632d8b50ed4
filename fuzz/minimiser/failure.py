"""A target's failure on a program, and how to make both smaller while it stays the same failure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from fuzz.minimiser.pipeline import Pipeline, flags_of, shorter_pipelines, steps_of
from fuzz.minimiser.shrinker import Shrinker
from fuzz.targets.passes import PassTarget
from fuzz.targets.target import Target
from ircore import InputError, Operation
from ircore.symbols import is_public, symbol_table
from oracles.effort import Effort
from oracles.judge import judge
from oracles.outcome import Outcome, Problem

_DIRECTNESS = {"value": 0, "memory": 1, "effects": 1, "poison": 2, "undefined": 3}
"""A wrong value may be stored or printed, and may lead to poison, which may lead to undefined behaviour.
Taking such ops away moves a symptom towards its cause. A move the other way is a different bug."""


@dataclass(frozen=True)
class Failure:
    program: Operation
    target: Target
    outcome: Outcome
    problem: Problem


def is_same_failure(original: Problem, found: Problem) -> bool:
    was, now = original.witness, found.witness
    if was is None or now is None:
        return (found.kind, found.signature) == (original.kind, original.signature)
    return _DIRECTNESS[now.symptom] <= _DIRECTNESS[was.symptom] and now.needs_poison <= was.needs_poison


@dataclass
class Trials:
    """Tries programs on targets, and counts them."""

    effort: Effort
    deadline: float | None = None
    calls: int = 0

    def failures(self, programs: Sequence[Operation], target: Target) -> list[Failure | None]:
        self.calls += len(programs)
        return [self.judged(*pair, target) for pair in zip(programs, target.apply(programs))]

    def failure(self, program: Operation, target: Target) -> Failure | None:
        return self.failures([program], target)[0]

    def judged(self, program: Operation, outcome: Outcome, target: Target) -> Failure | None:
        effort = replace(self.effort, run_unchanged=False, explain=False)
        problem = judge(program, outcome, effort).problem
        return Failure(program, target, outcome, problem) if problem else None

    def under(self, steps: Pipeline, failure: Failure) -> Failure | None:
        """The same failure, under other passes of the same tool."""
        assert failure.target.tool is not None
        try:
            found = self.failure(failure.program, PassTarget(failure.target.tool, flags_of(steps)))
        except InputError:  # the tool does not take these flags without the others
            return None
        return found if found and is_same_failure(failure.problem, found.problem) else None


def first_wrong_pass(failure: Failure, trials: Trials) -> Failure | None:
    """Runs a pipeline one pass at a time, and gives the first that fails on what it is handed."""
    steps, program, tool = steps_of(failure.target.passes), failure.program, failure.target.tool
    for step in steps if tool and len(steps) > 1 else ():
        target = PassTarget(str(tool), flags_of((step,)))
        trials.calls += 1
        try:
            (outcome,) = target.apply([program])
        except InputError:
            return None
        if found := trials.judged(program, outcome, target):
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

    Shrinker(failure.program, predicate, trials.deadline, advance).shrink()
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
        failures = self.trials.failures(programs, self.current.target)
        self.found |= {found.program: found for found in failures if found and self._is_same(found)}
        return [program in self.found for program in programs]

    def settle(self, best: Operation) -> None:
        """Moves on to the program that the shrinker has chosen."""
        if best is not self.current.program:
            found = self.found.get(best)  # or else it is the twin of one that was tried earlier
            self.current = found or self.trials.failure(best, self.current.target) or self.current
        self.found.clear()

    def _is_same(self, found: Failure) -> bool:
        """Where several functions are judged, another one's bug is another bug."""
        was, now = self.current.problem.witness, found.problem.witness
        if was and now and was.function != now.function:
            symbols = symbol_table(self.current.program).values()
            if sum(is_public(op) and op.name == "func.func" for op in symbols) > 1:
                return False
        return is_same_failure(self.current.problem, found.problem)
