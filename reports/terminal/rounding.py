"""The views of `irfuzz rounding`."""

from rich.table import Table

from oracles.outcome import Verdict
from oracles.rounding import Rounding
from reports.terminal.console import Heading, View, facts, indented, joined, text
from reports.terminal.evidence import witness_view
from reports.terminal.verdicts import VERDICT_STYLES

_CLAIMS = {Verdict.PROVED: "can go", Verdict.REFUTED: "must stay"}
_MARKS = {Verdict.PROVED: "=", Verdict.REFUTED: "x"}


def chain_view(rounding: Rounding) -> View:
    verdict = rounding.verdict
    claim = f"{' -> '.join(rounding.chain)}: {rounding.chain[1]} {_CLAIMS.get(verdict, 'may have to stay')}"
    yield joined(text(verdict, VERDICT_STYLES[verdict]), claim, text(f"by {rounding.method}", "label"))
    rows = {
        "reason": rounding.reason,
        "worst error": rounding.worst_error or "",
        "hazards": ", ".join(rounding.hazards),
    }
    if any(rows.values()):
        yield indented(facts((label, value) for label, value in rows.items() if value))
    if rounding.witness:
        yield text("  witness", "bold")
        yield from witness_view(rounding.witness)


def round_trips_view(chains: list[Rounding]) -> View:
    """A matrix whose columns are numbered, so that all formats fit into 80 columns."""
    cells = {rounding.chain[:2]: rounding for rounding in chains}
    formats = list(dict.fromkeys(name for pair in cells for name in pair))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right")
    grid.add_column()
    for _ in formats:
        grid.add_column(justify="right", min_width=2)
    grid.add_row(
        "", text("A \\ B", "label"), *(text(number, "label") for number in range(1, len(formats) + 1))
    )
    for number, outer in enumerate(formats, 1):
        row = (cells.get((outer, middle)) for middle in formats)
        marks = (
            text(_mark(cell), VERDICT_STYLES[cell.verdict]) if cell else text(".", "label") for cell in row
        )
        grid.add_row(text(number, "label"), text(outer), *marks)
    yield Heading("Round trips A -> B -> A")
    yield indented(grid)
    yield text("")
    legend = [
        ("=", "proved: B can go"),
        ("x", "refuted: some value changes"),
        ("!", "refuted, and a value overflows or is flushed to zero"),
        ("?", "inconclusive"),
        (".", "no such chain"),
    ]
    yield indented(facts(legend))


def _mark(rounding: Rounding) -> str:
    return "!" if rounding.hazards else _MARKS.get(rounding.verdict, "?")
