"""The one loop that feeds workers and takes in their results, local or on a cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from corpus.finding import Finding, describe_target
from corpus.history import Replayed, pass_label
from fuzz.campaign.faults import make_fault
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.setup import LAST_CALL, Setup
from fuzz.campaign.tasks import Harvest, fuzz_batch, replay_finding
from fuzz.campaign.workers import Workers
from fuzz.search import Batch, Search
from ircore import InputError

MAX_BATCH = 1000
MAX_WINDOW = 32
MAX_BARREN_BATCHES = 40
"""In a row, with no program judged. Then the run gives up."""
TICK_SECONDS = 0.1


@dataclass(frozen=True)
class _Job:
    future: Future[Any]
    subject: Batch | Finding


class Loop:
    """With `--programs` the outcome must not depend on timing. So results are taken in the order of
    their tasks, and each task is planned at a fixed distance behind them, whatever the number of workers.
    """

    def __init__(
        self, setup: Setup, search: Search, ledger: Ledger, workers: Workers, replays: Sequence[Finding]
    ) -> None:
        self.interrupted = False
        """Set from a signal handler."""
        self._setup, self._search, self._ledger, self._workers = setup, search, ledger, workers
        self._replays = list(reversed(replays))
        self._goal = setup.settings.programs
        self._jobs: list[_Job] = []
        self._taken = self._judged = self._barren = 0

    def run(self, on_tick: Callable[[], None]) -> None:
        self._plan()
        while self._jobs and not self.interrupted and self._setup.seconds_left() > -LAST_CALL:
            awaited = self._jobs[:1] if self._goal else self._jobs
            wait([job.future for job in awaited], TICK_SECONDS, FIRST_COMPLETED)
            if done := next((job for job in awaited if job.future.done()), None):
                self._take(done)
            self._plan()
            self._ledger.tick()
            on_tick()
        self._wind_up()

    def _plan(self) -> None:
        capacity = self._workers.capacity()
        # A short window at first, so that the frequent bugs are soon known to all.
        window = min(4 + self._taken // 4, MAX_WINDOW) if self._goal else capacity
        while len(self._jobs) < window and self._setup.seconds_left() > 0 and not self.interrupted:
            wanted = MAX_BATCH if self._barren < MAX_BARREN_BATCHES else 0
            if self._goal:
                under_way = sum(job.subject.count for job in self._jobs if isinstance(job.subject, Batch))
                wanted = min(wanted, self._goal - self._judged - under_way)
            replays_turn = (self._taken + len(self._jobs)) % 2  # so that neither starves the other
            if self._replays and (replays_turn or wanted <= 0):
                finding = self._replays.pop()
                self._submit(partial(replay_finding, self._setup, finding), finding)
            elif wanted > 0:
                batch = self._search.next_batch(wanted)
                self._submit(partial(fuzz_batch, self._setup, batch, self._ledger.fingerprints()), batch)
            else:
                return

    def _submit(self, task: Callable[[], object], subject: Batch | Finding) -> None:
        self._jobs.append(_Job(self._workers.submit(task), subject))

    def _take(self, job: _Job) -> None:
        self._jobs = [other for other in self._jobs if other is not job]
        self._taken += 1
        subject = job.subject
        try:
            result = job.future.result()
        except InputError:
            raise
        except CancelledError:
            result = Harvest()
        except Exception as error:
            self._ledger.add_fault(make_fault(error, _describe(subject), subject.seed))
            result = Harvest()
        if isinstance(result, Replayed):
            self._ledger.add_replay(result)
        elif isinstance(subject, Batch):
            new_findings = self._ledger.add_harvest(self._label(subject), result)
            self._judged += result.tally.programs
            self._barren = 0 if result.tally.programs else self._barren + 1
            if result.feedback is not None:
                self._search.learn(subject, result.feedback, new_findings)

    def _label(self, batch: Batch) -> str:
        target = batch.target
        made_up = len(target.passes) > 1 and not self._setup.settings.passes
        return "random pipelines" if made_up else pass_label(target.passes, target.rewrite)

    def _wind_up(self) -> None:
        """Takes what running tasks have so far. An exception in them may now be the interruption's doing."""
        self._workers.interrupt()
        wait([job.future for job in self._jobs], timeout=1)
        for job in list(self._jobs):
            future = job.future
            if future.done() and not future.cancelled() and future.exception() is None:
                if isinstance(harvest := future.result(), Harvest):
                    harvest.faults.clear()
                self._take(job)
        self._ledger.tick()


def _describe(subject: Batch | Finding) -> str:
    target = subject.target
    return target if isinstance(target, str) else describe_target(target.tool, target.passes, target.rewrite)
