"""Which of a batch's failures are worth minimising, and for how long."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from fuzz.campaign.setup import OVERTIME, Setup
from fuzz.minimiser.failure import Failure
from fuzz.minimiser.report import plain_report
from fuzz.tools.reading import Reader
from fuzz.triage import recognise, triage
from fuzz.triage.fingerprints import outline_of
from ircore import Operation
from ircore.symbols import count_ops
from oracles.effort import Effort

MAX_TRIAGES, MAX_REPEATS = 6, 2
"""For one batch: the failures that are minimised, and of those the ones that prove to be known."""
HANG_SECONDS = 30
"""For minimising a hang, where each trial waits out a time limit. Finishing may take as long again."""


@dataclass
class Sifter:
    setup: Setup
    effort: Effort
    batch: Sequence[Operation]
    known: list[Fingerprint]
    triages: int = 0
    repeats: int = 0

    def sift(self, failure: Failure) -> Reproducer | Fingerprint | None:
        """A new finding, the known one that this repeats, or None if it is not pursued."""
        if repeated := recognise(failure.program, failure.target, failure.problem, self.known):
            return repeated
        # Late on, a reproducer would be left half-minimised, and pass for a new finding.
        too_late = self.setup.seconds_left() < 0 and self.known and failure.problem.kind != "hang"
        if too_late or self.triages == MAX_TRIAGES or self.repeats == MAX_REPEATS:
            return None
        self.triages += 1
        result = self._triage(failure)
        if isinstance(result, Reproducer):
            self.known.append(result.fingerprint)
        else:
            self.repeats += 1
        return result

    def _triage(self, failure: Failure) -> Reproducer | Fingerprint | None:
        seconds = self.setup.seconds_left() + OVERTIME
        if failure.problem.kind == "hang":
            seconds = min(seconds - HANG_SECONDS, HANG_SECONDS)
            if seconds < 0:
                return _as_found(failure)
        return triage(
            failure.program,
            failure.target,
            failure.problem,
            self.effort,
            batch=self.batch,
            minimise=self.setup.settings.minimise,
            deadline=time.monotonic() + seconds,
            known=self.known,
            whole_tool=self.setup.settings.whole_tool,
        )


def most_promising_first(failures: list[Failure]) -> list[Failure]:
    """The smallest of each sort of failure, then the second smallest, so that a frequent sort hides none."""
    seen: Counter[tuple[str, str]] = Counter()

    def rank(failure: Failure) -> int:
        sort = failure.problem.kind, failure.problem.signature
        seen[sort] += 1
        return seen[sort]

    return sorted(sorted(failures, key=lambda failure: count_ops(failure.program)), key=rank)


def _as_found(failure: Failure) -> Reproducer:
    """With no further run of the target. A hang is only ever declared of a program alone."""
    program, target, _, problem = failure
    text, size = plain_report(failure, Reader(tool=target.tool)).before, count_ops(program)
    outline = outline_of(target, problem)
    return Reproducer(outline, target.tool, target.passes, target.rewrite, problem, text, None, text, size)
