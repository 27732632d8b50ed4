"""One run, from the user's settings to its result."""

import os
import platform
import random
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from corpus.finding import Finding
from corpus.folder import Contents, read_folder
from corpus.history import Run
from corpus.store import open_store
from fuzz.campaign.ledger import Ledger
from fuzz.campaign.loop import Loop
from fuzz.campaign.setup import Setup
from fuzz.campaign.workers import Workers
from fuzz.inputs import generator_options, named_targets, read_plugins, read_sources
from fuzz.search import Search
from fuzz.settings import Settings, parse_duration
from fuzz.targets.rewrite import RIGHT_REWRITES
from fuzz.tools.tool import Tool
from ircore import InputError
from reports.standing import Standing, futility

DEFAULT_SECONDS = 60
MIN_SECONDS = 2
"""Left for the workers, however long the tool took to probe."""


@dataclass(frozen=True)
class Result:
    standing: Standing
    interrupted: bool
    error: str | None
    """Why the run was cut short, or tested nothing."""


def time_limit(settings: Settings) -> float | None:
    if settings.time is not None:
        return parse_duration(settings.time)
    return None if settings.programs else DEFAULT_SECONDS


def run_campaign(settings: Settings, on_tick: Callable[[Standing], None]) -> Result:
    """Bad settings raise InputError before anything is written."""
    started, limit, plugins = time.time(), time_limit(settings), read_plugins(settings)
    named_targets(settings)
    versions = _versions(settings.tool)
    options, sources = generator_options(settings), read_sources(settings)
    known = read_folder(Path(settings.known)) if settings.known else Contents(Path())
    out = Path(settings.out)
    with closing(_start_workers(settings)) as workers, open_store(out) as store:
        contents = read_folder(out)
        contents.damaged |= known.damaged
        seed = _unused_seed(settings.seed, contents)
        search = Search(settings.tool, settings.pipelines, settings.rewrite, options, seed, sources)
        ledger = Ledger(store, contents, known.findings, _new_run(settings, seed, versions, known), settings)
        ledger.save()  # whatever happens now, the next run makes other programs
        replays = [finding for finding in ledger.findings() if _is_tested(finding, settings)]
        setup = Setup(settings, plugins, limit and max(started + limit, time.time() + MIN_SECONDS))
        loop, error = Loop(setup, search, ledger, workers, replays), None
        with _on_signal(lambda: setattr(loop, "interrupted", True)):
            try:
                try:
                    loop.run(lambda: on_tick(ledger.standing))
                except InputError as stop:
                    error = str(stop)
                ledger.save()
            except OSError as stop:
                error = f"cannot write to {out}: {stop.strerror}"
    if not error and not loop.interrupted:
        error = futility(ledger.standing.run)
    return Result(ledger.standing, loop.interrupted, error)


def _start_workers(settings: Settings) -> Workers:
    if settings.scheduler:
        from fuzz.campaign.cluster import ClusterWorkers

        return ClusterWorkers(settings.scheduler)
    from fuzz.campaign.local import LocalWorkers

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return LocalWorkers(settings.jobs or cores or 1)


def _unused_seed(seed: int | None, contents: Contents) -> int:
    used = {run.seed for run in contents.runs} | {finding.seed for finding in contents.findings}
    seed = random.SystemRandom().getrandbits(31) if seed is None else seed
    while seed in used:
        seed = random.Random(seed).getrandbits(31)
    return seed


def _versions(tool: str | None) -> dict[str, str]:
    versions = {"irfuzz": version("irfuzz"), "python": platform.python_version(), "z3": version("z3-solver")}
    return {Path(tool).name: Tool(tool).version} | versions if tool else versions


def _new_run(settings: Settings, seed: int, versions: dict[str, str], known: Contents) -> Run:
    parts = ", ".join([*map(" ".join, settings.pipelines), *settings.rewrite])
    target = f"{settings.tool or ''} {parts}".strip() or "the built-in rewrites"
    started = datetime.now(UTC).isoformat(timespec="seconds")
    unfixed = [finding.id for finding in known.findings if finding.id not in known.fixed]
    return Run(target, seed, started, versions, known=unfixed)


def _is_tested(finding: Finding, settings: Settings) -> bool:
    """Whether an earlier finding is about what this run tests, and so worth replaying."""
    reproducer = finding.reproducer
    if bool(reproducer.tool) != bool(settings.tool):
        return False
    if settings.whole_tool:
        return True
    if reproducer.rewrite:
        named = settings.rewrite if settings.has_target else RIGHT_REWRITES
        return Path(reproducer.rewrite).name in {Path(name).name for name in named}
    return any(set(reproducer.passes) <= set(pipeline) for pipeline in settings.pipelines)


@contextmanager
def _on_signal(action: Callable[[], None]) -> Iterator[None]:
    """An exception at an arbitrary point could leave the counts half-made, so a signal only raises a flag."""
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, lambda *_: action()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers):
            signal.signal(number, handler)
