"""`irfuzz check`: a verdict for each function of a user's files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from corpus.finding import describe_target
from fuzz.campaign.faults import explain
from fuzz.inputs import ir_files
from fuzz.targets.target import Target
from fuzz.tools.reading import Chunk, Reader
from ircore import InputError, Operation
from ircore.symbols import is_public, make_module, symbol_name
from oracles.effort import Effort
from oracles.judge import judge
from oracles.outcome import FunctionVerdict, Outcome, Problem, Verdict
from reports.checked import Checked, CheckReport

_PAIRS_AT_ONCE = 1000
"""Enough to share a parser's start-up, and few enough to bound memory."""


def check_pair(before: Path, after: Path, reader: Reader, effort: Effort) -> CheckReport:
    """Two files, or two folders paired by relative path."""
    report = CheckReport()
    pairs = _paired_files(before, after)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        chunks = reader.read_all(path for _, left, right in some for path in (left, right) if path)
        for name, left, right in some:
            sources = chunks[left] if left else []
            results = chunks[right] if right else []
            _check_file(report, name, sources, results, effort)
    return _nonempty(report, [before, after])


def check_targets(
    paths: Sequence[Path], targets: Sequence[Target], reader: Reader, effort: Effort
) -> CheckReport:
    """Apply each target to each file, and judge the result."""
    report = CheckReport()
    files = [file for path in paths for file in ir_files(path)]
    chunks = [chunk for file in reader.read_all(files).values() for chunk in file]
    report.errors += [str(chunk.error) for chunk in chunks if chunk.error]
    programs = [(chunk, chunk.module) for chunk in chunks if chunk.module]
    for target in targets:
        label = describe_target(target.tool, target.passes, target.rewrite)
        for chunk, module in programs:
            (outcome,) = target.apply([module])
            if outcome.rejected:
                cause = f": {outcome.refusal}" if outcome.refusal else ""
                report.errors.append(f"{chunk.file}:{chunk.first_line}: {label} rejects the input{cause}")
                continue
            for function, problem in _verdicts(
                module, outcome, effort, report, f"{chunk.file}:{chunk.first_line}"
            ):
                if outcome.refusal and function.verdict is Verdict.PROVED:
                    function = _refused(function, outcome.refusal, failed=bool(target.passes))
                report.functions.append(Checked(chunk.file, function, chunk.first_line, label, problem))
    return _nonempty(report, paths)


def failing_target(file: Path, targets: Sequence[Target], reader: Reader, effort: Effort) -> Target:
    """Of several targets, the first that goes wrong on a file."""
    if len(targets) == 1:
        return targets[0]
    chunks = reader.read(file)
    modules = [chunk.module for chunk in chunks if chunk.module]
    for target in targets:
        if any(
            judge(module, outcome, effort).problem for module, outcome in zip(modules, target.apply(modules))
        ):
            return target
    errors = (chunk.error for chunk in chunks if chunk.error)
    raise InputError(next(errors, f"{file} does not fail with any of the {len(targets)} targets"))


def _paired_files(before: Path, after: Path) -> list[tuple[str, Path | None, Path | None]]:
    if str(before) == str(after) == "-":
        raise InputError("only one of BEFORE and AFTER can be standard input")
    for path in (before, after):
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path}: no such file or folder")
    if before.is_dir() != after.is_dir():
        raise InputError(f"{before} and {after} must be two files or two folders")
    if not before.is_dir():
        return [(str(before), before, after)]
    left, right = ({str(file.relative_to(side)): file for file in ir_files(side)} for side in (before, after))
    if not left.keys() & right.keys():
        raise InputError(f"nothing to compare: no .mlir file is in both {before} and {after}")
    return [(name, left.get(name), right.get(name)) for name in sorted(left | right)]


def _check_file(
    report: CheckReport, name: str, before: list[Chunk], after: list[Chunk], effort: Effort
) -> None:
    for source, result in _paired_chunks(before, after):
        invalid = source and result and result.is_invalid_beside(source)
        errors = [chunk.error for chunk in (source, result) if chunk and chunk.error]
        if errors and not invalid:
            report.errors.append(errors[0])
            continue
        module = source.module if source and source.module else make_module()
        if invalid:
            outcome = Outcome(problem=Problem("invalid-ir", "verifier", errors[0]))
        else:
            outcome = Outcome(result.module if result else make_module(), verified=True)
        line = source.first_line if source else 1
        for function, problem in _verdicts(module, outcome, effort, report, f"{name}:{line}"):
            report.functions.append(Checked(name, function, line, None, problem))


def _paired_chunks(before: list[Chunk], after: list[Chunk]) -> Iterator[tuple[Chunk | None, Chunk | None]]:
    """By position. If a chunk has come or gone, positions mean nothing, and only names are left."""
    if len(before) == len(after):
        yield from zip(before, after)
        return
    sides = [[(chunk, _function_names(chunk.module)) for chunk in side] for side in (before, after)]
    counts = [Counter(name for _, names in side for name in names) for side in sides]
    holder = {name: index for index, (_, names) in enumerate(sides[1]) for name in names}
    unpaired = dict(enumerate(after))
    for chunk, names in sides[0]:
        partners = (holder[name] for name in names if counts[0][name] == counts[1][name] == 1)
        yield chunk, unpaired.pop(next(partners, -1), None)
    yield from ((None, chunk) for chunk in unpaired.values())


def _verdicts(
    before: Operation, outcome: Outcome, effort: Effort, report: CheckReport, place: str
) -> list[tuple[FunctionVerdict, Problem | None]]:
    try:
        judgement = judge(before, outcome, effort)
    except Exception as error:  # the other modules' verdicts still stand
        report.errors.append(f"{place}: {explain(error)}")
        return []
    problem = judgement.problem
    if judgement.functions:
        return [(function, None) for function in judgement.functions]
    names = _function_names(before)
    if problem is None:
        reason = "" if outcome.semantic else "nothing went wrong, but this rewrite promises no meaning"
        return [
            (FunctionVerdict(name, Verdict.INCONCLUSIVE, "none", reason), None) for name in names if reason
        ]
    # The fault is the whole module's, so its evidence is given once.
    invalid = [
        FunctionVerdict(name, Verdict.INVALID, problem.oracle, problem.message) for name in names or [""]
    ]
    return [
        (function, replace(problem, detail=[]) if index else problem)
        for index, function in enumerate(invalid)
    ]


def _refused(function: FunctionVerdict, why: str, failed: bool) -> FunctionVerdict:
    """A rewrite that declines leaves the function as it was. A pass that fails leaves nothing to compare."""
    if failed:
        return FunctionVerdict(function.name, Verdict.INCONCLUSIVE, "none", f"the pass failed: {why}")
    return replace(function, reason=f"unchanged: {why}")


def _function_names(module: Operation | None) -> list[str]:
    ops = module.walk() if module else []
    defined = (op for op in ops if op.name == "func.func" and op.regions and op.regions[0].blocks)
    return [symbol_name(op) or "" for op in defined if is_public(op)]


def _nonempty(report: CheckReport, paths: Sequence[Path]) -> CheckReport:
    if report.functions:
        return report
    where = " or ".join(map(str, paths))
    raise InputError(
        report.errors[0] if report.errors else f"nothing to compare: no public function in {where}"
    )
