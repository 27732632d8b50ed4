"""A campaign at a glance."""

from bisect import bisect_right

from rich.table import Table
from rich.text import Text

from reports.overview import LOSSY, LOSSY_NOTE, PASS_COLUMNS, STATUSES, Entry, Overview
from reports.terminal.console import Heading, View, copyable, facts, indented, joined, table, text
from reports.terminal.finding import STATUS_STYLES, finding_view
from reports.text import clock, counted

_BARS = " ▁▂▃▄▅▆▇█"
_PLOT_COLUMNS, _PLOT_ROWS = 60, 4


def report_view(overview: Overview) -> View:
    yield Heading(f"irfuzz report: {overview.contents.path}")
    yield indented(facts([*overview.facts(), ("findings", status_counts(overview))]))
    yield from findings_view(overview)
    if overview.passes:
        yield Heading("Passes")
        yield indented(
            table([PASS_COLUMNS[0], *(f">{name}" for name in PASS_COLUMNS[1:])], overview.pass_rows())
        )
    if overview.unsupported:
        yield Heading("Unsupported")
        rows = [(name, f"{count:,}") for name, count in overview.unsupported.most_common(20)]
        yield indented(table(["what has no meaning here", ">programs"], rows))
    if overview.entries and overview.seconds:
        yield Heading("Findings over time")
        yield from _plot(overview.discovery_times(), overview.seconds)
    yield from troubles_view(overview)
    for entry in overview.entries:
        yield from finding_view(entry)


def status_counts(overview: Overview) -> Text:
    counts = {status: len(overview.ids(status)) for status in STATUSES}
    parts = [text(f"{count} {name}", STATUS_STYLES[name] if count else "") for name, count in counts.items()]
    return joined(*parts, separator=", ")


def findings_view(overview: Overview) -> View:
    for title, entries in overview.groups():
        yield Heading(title)
        if title == LOSSY:
            yield indented(text(LOSSY_NOTE, "label"))
        yield indented(findings_table(entries))
    if overview.fixed_elsewhere:
        yield Heading("Known, and now fixed")
        yield indented(table(["finding", "no longer fails in"], overview.fixed_elsewhere.items()))


def findings_table(entries: list[Entry]) -> Table:
    return table(["status", "finding", ">ops", ">hits"], map(_row, entries))


def _row(entry: Entry) -> list[Text | str]:
    finding = entry.finding
    status = text(entry.status, STATUS_STYLES[entry.status])
    return [status, finding.folder.name, f"{finding.reproducer.ops:,}", f"{finding.hits:,}"]


def troubles_view(overview: Overview) -> View:
    contents = overview.contents
    if contents.faults:
        yield Heading(text("Faults in irfuzz itself, not in the target", "unsure"))
    for fault in contents.faults:
        yield indented(text(f"{fault.message} ({counted(fault.hits, 'time')}, seed {fault.seed})"))
        yield copyable("  saved in", str(contents.path / "faults" / f"{fault.id}.json"))
    if contents.damaged:
        yield Heading(text("Damaged, and left out", "unsure"))
    for path, cause in contents.damaged.items():
        yield indented(text(f"{path}: {cause}"))


def _plot(times: list[float], seconds: float) -> View:
    """How many findings were known at each moment."""
    counts = [bisect_right(times, seconds * (column + 1) / _PLOT_COLUMNS) for column in range(_PLOT_COLUMNS)]
    eighths = [-(-count * 8 * _PLOT_ROWS // len(times)) for count in counts]
    for row in reversed(range(_PLOT_ROWS)):
        bars = "".join(_BARS[max(0, min(8, height - 8 * row))] for height in eighths)
        yield text(f"{len(times) if row == _PLOT_ROWS - 1 else '':>5} │", "label") + text(bars, "cyan")
    yield text(f"{0:>5} └{'─' * _PLOT_COLUMNS} {clock(seconds)}", "label")
