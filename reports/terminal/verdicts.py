"""The view of `irfuzz check`."""

from collections import Counter
from itertools import groupby

from rich.text import Text

from oracles.outcome import Verdict
from reports.checked import Checked, CheckReport
from reports.terminal.console import View, indented, joined, text
from reports.terminal.evidence import detail_view, witness_view

VERDICT_STYLES = {
    Verdict.PROVED: "good",
    Verdict.INCONCLUSIVE: "unsure",
    Verdict.REFUTED: "bad",
    Verdict.INVALID: "bad",
}


def check_view(report: CheckReport) -> View:
    for place, functions in groupby(report.functions, _place):
        yield text(place, "bold")
        for checked in functions:
            yield from _function_view(checked)
    counts = Counter(checked.function.verdict for checked in report.functions)
    totals = [text(f"{counts[key]:,} {key}", style) for key, style in VERDICT_STYLES.items() if counts[key]]
    yield Text()
    yield joined(*totals, separator=", ")


def _place(checked: Checked) -> str:
    place = checked.file if checked.line == 1 else f"{checked.file}:{checked.line}"
    return f"{place}, through {checked.target}" if checked.target else place


def _function_view(checked: Checked) -> View:
    function = checked.function
    how = checked.problem.kind if checked.problem else f"by {function.method}"
    yield joined(
        text(f"  {function.verdict}", VERDICT_STYLES[function.verdict]),
        f"@{function.name}" if function.name else "",
        text("" if function.verdict is Verdict.INCONCLUSIVE else how, "label"),
    )
    reason = function.witness.difference if function.witness else function.reason
    if reason and (function.verdict is not Verdict.PROVED or function.method == "structure"):
        yield indented(text(reason), 4)
    if checked.problem:
        yield from detail_view(checked.problem)
    if function.witness:
        yield from witness_view(function.witness)
