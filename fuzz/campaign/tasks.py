"""What a worker does: fuzz one batch, or replay one finding."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from corpus.finding import Finding, describe_target
from corpus.history import Fault, Replayed, Tally
from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from fuzz.campaign.faults import make_fault
from fuzz.plugins import PythonFile, load
from fuzz.replay import replay
from fuzz.search import Batch, Feedback, judge_batch, observe
from fuzz.settings import Settings
from ircore import InputError, Operation, print_op
from oracles.effort import FUZZ, SEARCH, Effort
from oracles.outcome import Judgement, Outcome, Problem

MAX_TRIAGES, MAX_REPEATS = 6, 2
"""For one batch: the failures that are minimised, and of those the ones that prove to be known."""
OVERTIME = 4
"""Seconds past the deadline in which a failure may still be minimised."""


@dataclass(frozen=True)
class Setup:
    """What every task of a run shares."""

    settings: Settings
    plugins: tuple[PythonFile, ...]
    deadline: float | None
    """By the wall clock, which machines have in common."""

    def seconds_left(self) -> float:
        return float("inf") if self.deadline is None else self.deadline - time.time()

    def load_plugins(self) -> None:
        for plugin in self.plugins:
            load(plugin)


@dataclass
class Harvest:
    """All that one batch gave."""

    tally: Tally = field(default_factory=Tally)
    unsupported: Counter[str] = field(default_factory=Counter)
    reproducers: list[Reproducer] = field(default_factory=list)
    hits: Counter[str] = field(default_factory=Counter)
    """By the finding's ID."""
    faults: list[Fault] = field(default_factory=list)
    feedback: Feedback | None = None


def replay_finding(setup: Setup, finding: Finding) -> Replayed | None:
    if setup.seconds_left() < 0:
        return None
    setup.load_plugins()
    return replay(finding, setup.settings, SEARCH)


def fuzz_batch(setup: Setup, batch: Batch, known: Sequence[Fingerprint]) -> Harvest:
    harvest = Harvest()
    if setup.seconds_left() < 0:
        return harvest
    setup.load_plugins()
    effort = replace(FUZZ, index_bits=setup.settings.index_bits or FUZZ.index_bits)
    with suppress(KeyboardInterrupt), _Faults(harvest, batch):
        programs = batch.programs()
        outcomes = batch.target.apply(programs)
        try:
            judgements = judge_batch(programs, outcomes, effort)
        except Exception:
            programs, outcomes, judgements = _judge_apart(programs, outcomes, effort, harvest, batch)
        _count(outcomes, judgements, harvest)
        harvest.feedback = observe(batch, programs, outcomes, judgements)
        failures = [(program, j.problem) for program, j in zip(programs, judgements) if j.problem]
        if failures:
            _triage_all(failures, programs, setup, batch, effort, list(known), harvest)
    return harvest


@dataclass
class _Faults:
    """A context that records an exception as irfuzz's own fault, and goes on."""

    harvest: Harvest
    batch: Batch
    program: Operation | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Exception) or isinstance(error, InputError):
            return False
        target = self.batch.target
        label = describe_target(target.tool, target.passes, target.rewrite)
        program = print_op(self.program) if self.program else None
        self.harvest.faults.append(make_fault(error, label, self.batch.seed, program))
        return True


def _judge_apart(
    programs: list[Operation], outcomes: list[Outcome], effort: Effort, harvest: Harvest, batch: Batch
) -> tuple[list[Operation], list[Outcome], list[Judgement]]:
    """Leaves out the programs on which an oracle itself fails."""
    judged: list[tuple[Operation, Outcome, Judgement]] = []
    for program, outcome in zip(programs, outcomes):
        with _Faults(harvest, batch, program):
            judged.append((program, outcome, judge_batch([program], [outcome], effort)[0]))
    if len(judged) == len(programs):
        raise  # the fault needs the whole batch
    return [row[0] for row in judged], [row[1] for row in judged], [row[2] for row in judged]


def _count(outcomes: list[Outcome], judgements: list[Judgement], harvest: Harvest) -> None:
    tally = harvest.tally
    for outcome, judgement in zip(outcomes, judgements):
        if outcome.rejected:
            tally.rejected += 1
            continue
        tally.programs += 1
        tally.changed += judgement.changed
        tally.proved += judgement.changed and judgement.proved
        tally.defined += judgement.defined
        if name := judgement.unsupported:
            tally.unsupported += 1
            harvest.unsupported[name] += 1


def _triage_all(
    failures: list[tuple[Operation, Problem]],
    programs: list[Operation],
    setup: Setup,
    batch: Batch,
    effort: Effort,
    known: list[Fingerprint],
    harvest: Harvest,
) -> None:
    from fuzz.triage import recognise, triage

    triages = repeats = 0
    for program, problem in _most_promising_first(failures):
        # Late on, a reproducer would be left half-minimised, and pass for a new finding.
        in_time = setup.seconds_left() > 0 or not known
        with _Faults(harvest, batch, program):
            result: Reproducer | Fingerprint | None = recognise(program, batch.target, problem, known)
            if result is None and in_time and triages < MAX_TRIAGES and repeats < MAX_REPEATS:
                triages += 1
                result = triage(
                    program,
                    batch.target,
                    problem,
                    effort,
                    batch=programs,
                    minimise=setup.settings.minimise,
                    deadline=setup.deadline and time.monotonic() + setup.seconds_left() + OVERTIME,
                    known=known,
                    whole_tool=setup.settings.whole_tool,
                )
                if isinstance(result, Reproducer) and result.fingerprint not in known:
                    harvest.reproducers.append(result)
                    known.append(result.fingerprint)
                else:
                    repeats += 1
            if result is not None:
                harvest.hits[result.id] += 1


def _most_promising_first(failures: list[tuple[Operation, Problem]]) -> list[tuple[Operation, Problem]]:
    """The smallest of each sort of failure, then the second smallest, so that a frequent one hides none."""
    seen: Counter[tuple[str, str]] = Counter()

    def rank(failure: tuple[Operation, Problem]) -> int:
        sort = failure[1].kind, failure[1].signature
        seen[sort] += 1
        return seen[sort]

    return sorted(sorted(failures, key=lambda failure: len(failure[0].walk())), key=rank)
