"""Markdown in which each finding can be pasted upstream as a bug report.

Text that irfuzz did not write stands only in code spans and fences, where it can be neither markup
nor a link or a mention.
"""

import re
from collections.abc import Iterable

from reports.evidence import detail_title, witness_facts
from reports.overview import LOSSY, LOSSY_NOTE, PASS_COLUMNS, STATUSES, Entry, Overview, describe_versions
from reports.text import counted, visible

MAX_LINES = 200
"""Of one listing among many findings. One unminimised batch would fill a CI job's summary."""


def markdown_report(overview: Overview) -> str:
    contents = overview.contents
    if not contents.runs and len(overview.entries) == 1:
        return finding_markdown(overview.entries[0], whole=True)
    counts = ", ".join(f"{len(overview.ids(status))} {status}" for status in STATUSES)
    parts = ["# irfuzz report", f"Findings: **{counts}**.", _list(overview.facts())]
    for title, entries in overview.groups():
        parts += [f"## {title}", LOSSY_NOTE if title == LOSSY else "", *map(finding_markdown, entries)]
    sections = {
        "Known, and now fixed": overview.fixed_elsewhere.items(),
        "Unsupported": [
            (name, counted(count, "program")) for name, count in overview.unsupported.most_common()
        ],
        "Faults in irfuzz itself": [(fault.id, fault.message) for fault in contents.faults],
        "Damaged": [(str(path), cause) for path, cause in contents.damaged.items()],
    }
    if overview.passes:
        parts += ["## Passes", _fence(_columns([PASS_COLUMNS, *overview.pass_rows()]))]
    for title, rows in sections.items():
        if rows:
            parts += [f"## {title}", _fence(_columns(rows))]
    return _paragraphs(parts)


def finding_markdown(entry: Entry, whole: bool = False) -> str:
    finding, reproducer = entry.finding, entry.finding.reproducer
    problem = reproducer.problem
    parts = [f"### {problem.kind} in {_code(finding.target)}", _code(problem.message)]
    if reproducer.unstable:
        parts.append("It fails only when these functions are processed together.")
    parts += ["Input, as `before.mlir`:", *_listing(reproducer.before, whole)]
    file, driven = "before.mlir", reproducer.before
    if reproducer.staged:
        file, driven = "staged.mlir", reproducer.staged
        parts += ["With what drives the rewrite, as `staged.mlir`:", *_listing(driven, whole)]
    run_line = re.match(r"// RUN: (.*)", driven)
    parts += ["Run:", _fence(run_line[1].replace("%s", file) if run_line else finding.command, "sh")]
    if reproducer.after is not None:
        parts += ["Output:", *_listing(reproducer.after, whole)]
    if problem.witness:
        parts += [f"Witness, in {_code(f'@{problem.witness.function}')}:"]
        parts += [_fence(_columns(witness_facts(problem.witness)))]
    if problem.detail:
        parts += [f"{detail_title(problem).capitalize()}:", _fence("\n".join(problem.detail))]
    seen = f"{finding.folder.name}, {entry.status}, {counted(finding.hits, 'hit')}, seed {finding.seed}"
    return _paragraphs(
        [*parts, _list([("versions", describe_versions(finding.versions)), ("finding", seen)])]
    )


def _listing(ir: str, whole: bool) -> list[str]:
    lines = ir.rstrip("\n").split("\n")
    if whole or len(lines) <= MAX_LINES:
        return [_fence(ir, "mlir")]
    rest = f"The finding's own folder and report hold {counted(len(lines) - MAX_LINES, 'more line')}."
    return [_fence("\n".join(lines[:MAX_LINES]), "mlir"), rest]


def _paragraphs(parts: list[str]) -> str:
    return "\n\n".join(part.rstrip("\n") for part in parts if part) + "\n"


def _list(facts: list[tuple[str, str]]) -> str:
    return "\n".join(f"- {label.capitalize()}: {_code(value)}" for label, value in facts if value)


def _columns(rows: Iterable[tuple[str, ...]]) -> str:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _code(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{gap}{' '.join(visible(text).split())}{gap}{ticks}" if text.strip() else ""


def _fence(text: str, language: str = "text") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{visible(text).rstrip()}\n{ticks}"


def _ticks(text: str, at_least: int) -> str:
    """More backticks than any run of them in `text`."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
