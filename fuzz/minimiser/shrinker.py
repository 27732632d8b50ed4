"""The search: which of the passes' edits can be made while the program stays interesting?"""

import hashlib
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from fuzz.minimiser.draft import Edit, Pass, edited
from fuzz.minimiser.order import Size, size_of
from fuzz.minimiser.passes import STAGES
from fuzz.minimiser.tidy import tidied
from ircore import Operation, print_op
from oracles.verifier import verify

_BATCH_OPS = 800
_MAX_BATCH = 64
"""Starting a tool costs about as much as judging this many ops, or this many tiny programs."""
_SMALL, _TINY = 40, 12
"""Up to these many ops, the passes of one stage, or of all, share their batches."""

Run = tuple[int, ...]
"""Edits to try together, by their positions in a sweep's list."""


class Predicate(Protocol):
    """Whether programs are still interesting."""

    @property
    def batched(self) -> bool:
        """Many programs at once cost little more than one."""

    @property
    def jobs(self) -> int:
        """How many programs it can try side by side."""

    def __call__(self, programs: Sequence[Operation]) -> list[bool]: ...


@dataclass(frozen=True)
class _Candidate:
    program: Operation
    size: Size
    key: bytes

    @classmethod
    def of(cls, program: Operation) -> "_Candidate":
        text = print_op(program).encode(errors="surrogateescape")
        return cls(program, size_of(program), hashlib.blake2b(text, digest_size=16).digest())


class Shrinker:
    """Invariants: `best` is interesting, and only gets smaller; no program is asked about twice.

    The result depends on the predicate's answers alone, not on time or `jobs`, unless it must stop.
    """

    def __init__(
        self,
        program: Operation,
        predicate: Predicate,
        on_step: Callable[["Shrinker"], None] = lambda _: None,
        must_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self.step = "start"
        """What is being tried."""
        self._best = _Candidate.of(program)
        self._predicate, self._on_step, self._must_stop = predicate, on_step, must_stop
        self._answers = {self._best.key: True}
        self._must_verify = verify(program) is None  # a test may be about invalid IR

    @property
    def best(self) -> Operation:
        return self._best.program

    def shrink(self) -> Operation:
        while self._run_stages():
            pass
        self.step = "tidy"
        options = [] if self._must_stop() else [_Candidate.of(program) for program in tidied(self.best)]
        for option in options:
            self._ask(options if self._predicate.batched else [option])
            if self._answers[option.key]:
                self._best = option
                break
        self._on_step(self)
        return self.best

    def _run_stages(self) -> bool:
        """Stops at the first that makes progress, and says whether one did."""
        if self._predicate.batched and self._best.size.ops <= _TINY:
            return self._run_stage([one for stage in STAGES for one in stage])
        return any(self._run_stage(stage) for stage in STAGES)

    def _run_stage(self, stage: Sequence[Pass]) -> bool:
        start = self._best
        for position, one in enumerate(stage):
            if self._predicate.batched and self._best.size.ops <= _SMALL:
                self._sweep(stage[position:])
                break
            while self._sweep([one]):
                pass
        return self._best is not start

    def _sweep(self, passes: Sequence[Pass]) -> bool:
        """Makes all the edits that can be made, or says that it stopped once a third of the program had gone.

        A run of edits that fails is split, so k edits that must not be made cost about k log n calls.
        """
        self.step = passes[0].__name__.replace("_", " ")
        base = self._best
        edits: list[Edit] = []
        queue: deque[Run] = deque()
        for propose in passes:
            first = len(edits)
            edits += propose(base.program)
            queue.append(tuple(range(first, len(edits))))
        width = max(2, min(_MAX_BATCH, _BATCH_OPS // (base.size.ops + 1))) if self._predicate.batched else 1
        if self._predicate.batched:
            queue = deque(part for run in queue for part in _split(run, width))
        made: dict[object, int] = {}  # for each key, the alternative that was taken

        def candidate(run: Run) -> _Candidate:
            return _Candidate.of(edited(base.program, (edits[i] for i in sorted((*made.values(), *run)))))

        while queue and not self._must_stop():
            tried: dict[Run, _Candidate] = {}
            while queue and len(tried) < width:
                run = tuple(index for index in queue.popleft() if edits[index].key not in made)
                if run and (option := candidate(run)).key != self._best.key:
                    tried[run] = option
            # Idle cores answer the next questions early, in case these runs fail.
            options = [*tried.values(), *map(candidate, islice(queue, self._predicate.jobs - 1))]
            self._ask([option for option in options if option.size < self._best.size])
            good = [run for run in tried if self._is_progress(tried[run])]
            for run in tried:
                if run not in good and len(run) > 1:
                    queue.extend(_split(run, max(width, 2)))
            if good:
                winner = min(good, key=lambda run: tried[run].size)
                made |= {edits[index].key: index for index in sorted(winner, reverse=True)}
                self._best = tried[winner]
                queue.appendleft(tuple(index for run in good if run is not winner for index in run))
            self._on_step(self)
            if base.size.ops > max(1.5 * self._best.size.ops, _SMALL):
                return True
        return False

    def _is_progress(self, option: _Candidate) -> bool:
        return option.size < self._best.size and self._answers[option.key]

    def _ask(self, options: Sequence[_Candidate]) -> None:
        new = {option.key: option.program for option in options if option.key not in self._answers}
        valid = {key: new[key] for key in new if not self._must_verify or verify(new[key]) is None}
        answers = self._predicate(list(valid.values())) if valid else []
        self._answers |= dict.fromkeys(new, False) | dict(zip(valid, answers))


def _split(run: Run, parts: int) -> list[Run]:
    length = max(-(-len(run) // parts), 1)
    return [run[start : start + length] for start in range(0, len(run), length)]
