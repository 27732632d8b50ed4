"""What a worker does: fuzz one batch, or replay one finding."""

import gc
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from corpus.finding import Finding, describe_target
from corpus.history import Fault, Replayed, Tally
from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from fuzz.campaign.faults import make_fault
from fuzz.campaign.setup import Setup
from fuzz.campaign.sifting import Sifter, most_promising_first
from fuzz.minimiser.failure import Failure
from fuzz.replay import replay
from fuzz.search import Batch, Feedback, judge_batch, observe
from ircore import InputError, Operation, print_op
from oracles.effort import FUZZ, SEARCH, Effort
from oracles.outcome import Judgement, Outcome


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

    def add(self, found: Reproducer | Fingerprint | None) -> None:
        if isinstance(found, Reproducer) and found.id not in self.hits:
            self.reproducers.append(found)
        if found is not None:
            self.hits[found.id] += 1


def replay_finding(setup: Setup, finding: Finding) -> Replayed | None:
    if setup.seconds_left() < 0:
        return None
    setup.load_plugins()
    return replay(finding, setup.settings, SEARCH)


def fuzz_batch(setup: Setup, batch: Batch, known: Sequence[Fingerprint]) -> Harvest:
    """If interrupted, gives what it has."""
    harvest = Harvest()
    if setup.seconds_left() < 0:
        return harvest
    setup.load_plugins()
    gc.collect(0)  # the last batch's IR is all garbage now, and none of this one's is in the way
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
        judged = zip(programs, outcomes, judgements)
        failures = [Failure(program, batch.target, out, j.problem) for program, out, j in judged if j.problem]
        sifter = Sifter(setup, effort, programs, list(known))
        for failure in most_promising_first(failures):
            with _Faults(harvest, batch, failure.program):
                harvest.add(sifter.sift(failure))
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
