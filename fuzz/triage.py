"""From a failing program to the content of a finding: confirm, blame, minimise, identify and print."""

from collections.abc import Sequence
from dataclasses import replace

from corpus.features import all_features, essential_features
from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from fuzz.minimiser import failure as minimiser
from fuzz.minimiser.failure import Failure, Trials, first_wrong_pass, guided, with_shortest_pipeline
from fuzz.minimiser.pipeline import Step, steps_of
from fuzz.minimiser.report import after_text, command_of, report_of, run_line, text_of
from fuzz.targets.target import Target
from fuzz.tools.reading import Reader
from fuzz.tools.tool import Tool
from ircore import Operation
from ircore.symbols import count_ops, make_module
from oracles.effort import Effort
from oracles.outcome import Problem

_CANONICALIZE = Step("--canonicalize")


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
    if repeated := recognise(program, target, problem, known):
        return repeated
    trials, reader = Trials(guided(effort, problem), deadline), Reader(tool=target.tool)
    failure = trials.failure(program, target)
    if failure is None:
        return _unstable(batch, target, trials, reader, known)
    trials.follow(failure)
    failure = first_wrong_pass(failure, trials) or failure
    folding = _under_canonicalize(failure, trials)
    for blamed in filter(None, (folding, failure)):
        if repeated := recognise(blamed.program, blamed.target, blamed.problem, known):
            return repeated
    if minimise:
        failure = minimiser.minimise(failure, trials)
        folding = _under_canonicalize(failure, trials)
    else:
        failure = with_shortest_pipeline(failure, trials)
    cause = folding or failure
    if repeated := recognise(cause.program, cause.target, cause.problem, known):
        return repeated
    shown = cause if whole_tool else failure
    report = report_of(shown, reader, effort)
    return Reproducer(
        fingerprint_of(cause),
        target.tool,
        shown.target.passes,
        target.rewrite,
        report.problem,
        report.before,
        report.after,
        original=text_of(program, reader),
        ops=count_ops(shown.program),
    )


def recognise(
    program: Operation, target: Target, problem: Problem, known: Sequence[Fingerprint]
) -> Fingerprint | None:
    """The known finding that a failure repeats: one that fails alike, and whose features the program has."""
    outline = _outline(target, problem)
    alike = [one for one in known if replace(one, features=()) == outline]
    present = all_features(program) if alike else set()
    matches = (one for one in alike if present.issuperset(one.features))
    return max(matches, key=lambda one: (len(one.features), one.id), default=None)


def fingerprint_of(failure: Failure) -> Fingerprint:
    outline = _outline(failure.target, failure.problem)
    if failure.problem.kind != "miscompile":
        return outline
    return replace(
        outline, features=tuple(sorted(essential_features(failure.program, failure.outcome.after)))
    )


def _outline(target: Target, problem: Problem) -> Fingerprint:
    """All of a fingerprint that needs no look at the program."""
    culprit = target.rewrite or " ".join(step.name.lstrip("-") for step in steps_of(target.passes))
    return Fingerprint(problem.kind, culprit, "" if problem.witness else problem.signature)


def _under_canonicalize(failure: Failure, trials: Trials) -> Failure | None:
    """Most passes fold ops as they go, so a faulty fold shows under dozens of them, and is none's fault."""
    target = failure.target
    if target.tool is None or target.rewrite or failure.problem.kind == "hang":
        return None
    if steps_of(target.passes) == (_CANONICALIZE,) or not Tool(target.tool).offers(_CANONICALIZE.name):
        return None
    return trials.under((_CANONICALIZE,), failure)


def _unstable(
    batch: Sequence[Operation], target: Target, trials: Trials, reader: Reader, known: Sequence[Fingerprint]
) -> Reproducer | Fingerprint | None:
    """The whole batch as one module, which is how the tool saw it."""
    module = make_module(op.clone() for program in batch for op in program.body)
    failure = trials.failure(module, target) if len(batch) > 1 else None
    if failure is None:
        return None
    fingerprint = replace(_outline(target, failure.problem), features=("unstable",))
    if fingerprint in known:
        return fingerprint
    text = text_of(module, reader)
    return Reproducer(
        fingerprint,
        target.tool,
        target.passes,
        target.rewrite,
        failure.problem,
        run_line(command_of(target)) + text,
        after_text(failure.outcome, reader),
        original=text,
        ops=count_ops(module),
        unstable=True,
    )
