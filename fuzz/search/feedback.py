"""What a batch showed, palette by palette."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzz.search.batch import Batch
from ircore import Operation
from oracles.outcome import Judgement, Outcome

Change = tuple[bool, str, str]
"""Whether a pair was gained or lost, and the pair: an op's name and that of an op that uses it."""

_FAILURES_IN_A_HANG = 100
"""It costs as much time as so many other failures."""
_STUDIED = 4
"""Changed programs of each palette whose changes are worked out."""


@dataclass
class Yield:
    programs: int = 0
    changed: int = 0
    failed: int = 0
    """With a problem, or rejected by the tool: either costs many times what a sound program does."""
    changes: set[Change] = field(default_factory=set)


Feedback = list[Yield]
"""One for each palette of the batch; mutants share one."""


def observe(
    batch: Batch, programs: Sequence[Operation], outcomes: Sequence[Outcome], judgements: Sequence[Judgement]
) -> Feedback:
    feedback = [Yield() for _ in batch.palettes or [None]]
    for index, (program, outcome, judgement) in enumerate(zip(programs, outcomes, judgements)):
        share = feedback[index % len(feedback)]
        share.programs += 1
        share.changed += judgement.changed
        share.failed += judgement.problem is not None or (outcome.rejected and not batch.sources)
        if judgement.problem and judgement.problem.kind == "hang":
            share.failed += _FAILURES_IN_A_HANG
        if judgement.changed and outcome.after is not None and (share.changed <= _STUDIED or batch.sources):
            share.changes |= changes(program, outcome.after)
    return feedback


def changes(before: Operation, after: Operation) -> frozenset[Change]:
    """The kinds of change. There are only so many, so a pass that is explored stops giving new ones."""
    old, new = _pairs(before), _pairs(after)
    return frozenset((pair in new, *pair) for pair in old ^ new)


def _pairs(module: Operation) -> set[tuple[str, str]]:
    return {
        (source.name if (source := value.defining_op) else "", op.name)
        for op in module.walk()
        for value in op.operands
    }
