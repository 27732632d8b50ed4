"""One thing under test, and what has been learnt of it."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzz.generator.palette import Palette
from fuzz.search.feedback import Change, Feedback

_MEMORY = 0.7
"""How much of a running average survives one batch."""
_PROMISING = 24
_CHANGES_FOR_FULL_REWARD = 25


@dataclass
class Arm:
    prior: float = 1
    batches: int = 0
    """Handed out so far."""
    novelty: float = 1
    activity: float = 1
    """The share of programs that the target changes."""
    repeats: float = 0
    """The share of programs that fail in a known way."""
    seen: set[Change] = field(default_factory=set)
    promising: deque[Palette] = field(default_factory=lambda: deque(maxlen=_PROMISING))
    """The latest palettes that gave a new kind of change."""
    programs_with: Counter[str] = field(default_factory=Counter)
    failures_with: Counter[str] = field(default_factory=Counter)
    """Both count by statement, and under "" in all."""

    @property
    def weight(self) -> float:
        """Never zero: a pass that looks exhausted may still hold a rare bug."""
        return self.prior * (0.3 + self.novelty) * min(1, 0.2 + 4 * self.activity) / (1 + 8 * self.repeats)

    def tedium(self, palette: Palette) -> float:
        """The odds with which to pass over a palette, as one of its statements fails more than most do."""
        worst = max(map(self._failure_rate, palette.anchors + palette.statements))
        return min(0.85, 1 - self._failure_rate("") / worst)

    def _failure_rate(self, statement: str) -> float:
        """Drawn towards a floor, so that neither a rare failure nor a few programs count for much."""
        return 0.01 + self.failures_with[statement] / (self.programs_with[statement] + 30)

    def learn(self, palettes: Sequence[Palette], feedback: Feedback, new_findings: int) -> None:
        programs = sum(share.programs for share in feedback) or 1
        known = len(self.seen)
        for palette, share in zip(palettes, feedback):
            if not share.failed and not share.changes <= self.seen:
                self.promising.append(palette)
            self.seen |= share.changes
            for name in {"", *palette.anchors, *palette.statements}:
                self.programs_with[name] += share.programs
                self.failures_with[name] += share.failed
        self.seen.update(*(share.changes for share in feedback))
        reward = min(1, (len(self.seen) - known) / _CHANGES_FOR_FULL_REWARD) + 2 * min(new_findings, 2)
        self.novelty = _blend(self.novelty, reward)
        self.activity = _blend(self.activity, sum(share.changed for share in feedback) / programs)
        if not new_findings:
            self.repeats = _blend(self.repeats, sum(share.failed for share in feedback) / programs)


def _blend(average: float, latest: float) -> float:
    return _MEMORY * average + (1 - _MEMORY) * latest
