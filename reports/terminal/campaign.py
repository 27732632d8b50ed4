"""The views of `irfuzz run`: its progress, and its summary."""

from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table

from reports.overview import Entry, Overview, describe_tally
from reports.standing import Standing
from reports.terminal.console import Heading, View, copyable, facts, indented, joined, text
from reports.terminal.finding import finding_view
from reports.terminal.overview import findings_table, findings_view, status_counts, troubles_view
from reports.text import clock, counted

_LATEST = 10


@dataclass(frozen=True)
class CampaignProgress:
    standing: Standing
    seconds: float | None
    programs: int | None
    """The two limits."""

    def picture(self) -> RenderableType:
        run, failing = self.standing.run, self.standing.failing
        done = max(run.seconds / (self.seconds or 1e99), run.tally.programs / (self.programs or 1e99))
        bar = Table.grid(padding=(0, 2))
        elapsed = clock(run.seconds) + (f" of {clock(self.seconds)}" if self.seconds else "")
        bar.add_row(
            ProgressBar(1, done, 30, complete_style="cyan"), text(f"{min(done, 1):.0%}"), text(elapsed)
        )
        found = text(f"{len(self.standing.new)} new", "bad" if self.standing.new else "good")
        known = len(failing) - len(self.standing.new)
        rows = [("programs", describe_tally(run.tally)), ("rate", _rate(self.standing))]
        counts = joined(found, f"{known} known" if known else "", separator=", ")
        parts: list[RenderableType] = [bar, facts([*rows, ("findings", counts)])]
        if failing:
            latest = list(failing.values())[-_LATEST:]
            entries = [Entry(finding, "known" if finding.id in run.known else "new") for finding in latest]
            parts += [text(""), findings_table(entries)]
        return Group(Heading(run.target, text(f"seed {run.seed}", "label")), *map(indented, parts))

    def line(self) -> str:
        run = self.standing.run
        new = counted(len(self.standing.new), "new finding")
        return (
            f"{clock(run.seconds)}  {counted(run.tally.programs, 'program')}, {_rate(self.standing)}, {new}"
        )

    def news(self) -> list[str]:
        return [f"{clock(self.standing.run.seconds)}  found {finding.id}" for finding in self.standing.new]


def summary_view(standing: Standing, overview: Overview, interrupted: bool) -> View:
    """Each new finding, and last, where the eye rests, the figures."""
    new = {finding.id for finding in standing.new}
    for entry in overview.entries:
        if entry.finding.id in new:
            yield from finding_view(entry)
    yield from findings_view(overview)
    yield from troubles_view(overview)
    run = standing.run
    yield Heading("Interrupted" if interrupted else "Summary")
    found = status_counts(overview) if overview.entries or overview.fixed_elsewhere else text("none")
    rows = [
        ("target", run.target),
        ("programs", describe_tally(run.tally)),
        ("time", f"{clock(run.seconds)} at {_rate(standing)}, with seed {run.seed}"),
    ]
    earlier = len(set(overview.ids("new")) - new)
    note = f"{earlier} of the new: from earlier runs, not retested, and not in the exit code"
    yield indented(facts([*rows, ("findings", found), *([("", note)] if earlier else [])]))
    yield copyable("saved in", str(standing.contents.path))


def _rate(standing: Standing) -> str:
    return f"{standing.run.tally.programs / max(standing.run.seconds, 0.01):,.0f} a second"
