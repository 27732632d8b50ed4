"""The steps of triage, cheapest first. It stops as soon as a failure proves to be a known one."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from fuzz.minimiser import failure as minimiser
from fuzz.minimiser.failure import Failure, Trials, first_wrong_pass, guided, with_shortest_pipeline
from fuzz.minimiser.pipeline import Step, steps_of
from fuzz.minimiser.report import plain_report, report_of, text_of
from fuzz.targets.hooks import HookTarget
from fuzz.targets.target import Target
from fuzz.tools.reading import Reader
from fuzz.tools.tool import Tool
from fuzz.triage.fingerprints import fingerprint_of, outline_of, recognise, rough_fingerprint
from fuzz.triage.probes import with_plainest_ops
from ircore import Operation
from ircore.symbols import count_ops, make_module
from oracles.effort import Effort
from oracles.outcome import Problem

_SECONDS_FOR_A_HANG = 12
"""Each step of minimising a hang waits for a time-out."""
_SECONDS_FOR_A_BATCH = 15
_UNSTABLE = ("unstable",)
_SHARED_CODE = {"--canonicalize": ("",), "--int-range-optimizations": ("int-range", "unsigned-when")}
"""The plainest pass that runs some shared code, and parts of the names of other passes that run it.
Nearly every pass folds ops as it goes, so one faulty fold shows under dozens of them."""


def triage(
    program: Operation,
    target: Target,
    problem: Problem,
    effort: Effort,
    *,
    batch: Sequence[Operation] = (),
    minimise: bool = True,
    deadline: float | None = None,
    known: Sequence[Fingerprint] = (),
    whole_tool: bool = False,
) -> Reproducer | Fingerprint | None:
    """A new finding; or the one of `known` that this repeats; or None if the failure does not recur.

    `whole_tool` says that the user named no passes, so a finding may name other passes than `target`'s.
    Minimising stops at `deadline`, a value of `time.monotonic`.
    """

    def repeated(failure: Failure) -> Fingerprint | None:
        return recognise(failure.program, failure.target, failure.problem, known)

    if same := recognise(program, target, problem, known):
        return same
    if not minimise and (same := rough_fingerprint(target, problem)) in known:
        return same
    if problem.kind == "hang":
        deadline = min(deadline or math.inf, time.monotonic() + _SECONDS_FOR_A_HANG)
    trials, reader = Trials(guided(effort, problem), deadline), Reader(tool=target.tool)
    failure = trials.failure(program, target)
    if failure is None:
        return _unstable(batch, target, trials, reader, known, minimise)
    trials.follow(failure)
    failure = first_wrong_pass(failure, trials) or failure
    if same := repeated(failure) or repeated(failure := with_shortest_pipeline(failure, trials)):
        return same
    if same := repeated(cause := _in_shared_code(failure, trials) or failure):
        return same
    if minimise:
        failure = minimiser.minimise(failure, trials)
        cause = _in_shared_code(failure, trials) or failure
    if minimise and not trials.is_late:
        fingerprint = repeated(cause) or fingerprint_of(cause, trials)
    else:
        fingerprint = rough_fingerprint(cause.target, cause.problem)
    if same := next((one for one in known if one.id == fingerprint.id), None):
        return same
    shown = cause if whole_tool else failure
    if minimise and shown.problem.witness and not trials.is_late:
        shown = with_plainest_ops(shown, trials)
    report = plain_report(shown, reader) if trials.is_late else report_of(shown, reader, effort)
    return Reproducer(
        fingerprint,
        target.tool,
        shown.target.passes,
        target.rewrite,
        report.problem,
        report.before,
        report.after,
        original=text_of(program, reader),
        ops=count_ops(shown.program),
        staged=target.staged(shown.program) if isinstance(target, HookTarget) else None,
    )


def _in_shared_code(failure: Failure, trials: Trials) -> Failure | None:
    """The same failure under the plainest pass that shows it."""
    tool, names = failure.target.tool, " ".join(step.name for step in steps_of(failure.target.passes))
    if tool is None or failure.target.rewrite or failure.problem.kind == "hang":
        return None
    for flag, users in _SHARED_CODE.items():
        if failure.target.passes == (flag,):
            break
        if any(part in names for part in users) and Tool(tool).offers(flag):
            found = trials.under((Step(flag),), failure)
            if found:
                return found
    return None


def _unstable(
    batch: Sequence[Operation],
    target: Target,
    trials: Trials,
    reader: Reader,
    known: Sequence[Fingerprint],
    minimise: bool,
) -> Reproducer | Fingerprint | None:
    """The whole batch as one module, which is how the tool saw it."""
    module = make_module(op.clone() for program in batch for op in program.body)
    failure = trials.failure(module, target) if len(batch) > 1 else None
    if failure is None:
        return None
    failure = first_wrong_pass(failure, trials) or failure
    outline = outline_of(failure.target, failure.problem)
    for one in known:  # stale or freed state shows in ever new ways
        if replace(one, features=()) == outline or (
            one.culprit == outline.culprit and one.features == _UNSTABLE
        ):
            return one
    original = text_of(failure.program, reader)
    if minimise:
        failure = _with_least_company(failure, trials)
    report = plain_report(failure, reader)
    return Reproducer(
        replace(outline, features=_UNSTABLE),
        target.tool,
        failure.target.passes,
        target.rewrite,
        report.problem,
        report.before,
        report.after,
        original=original,
        ops=count_ops(failure.program),
        unstable=True,
    )


def _with_least_company(failure: Failure, trials: Trials) -> Failure:
    """Such a failure often hangs on where things lie in memory, so a smaller one must show several times."""
    deadline = min(trials.deadline or math.inf, time.monotonic() + _SECONDS_FOR_A_BATCH)
    smaller = minimiser.minimise(failure, Trials(trials.effort, deadline))
    recurs = all(trials.same(failure, [smaller.program], smaller.target)[0] for _ in range(3))
    return smaller if recurs else failure
