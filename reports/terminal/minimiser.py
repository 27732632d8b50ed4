"""The views of `irfuzz minimise`."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table

from oracles.outcome import Problem
from reports.terminal.console import Heading, View, copyable, indented, text
from reports.terminal.evidence import listing_view, problem_view
from reports.text import counted


@dataclass(frozen=True)
class MinimiserProgress:
    ops_before: int
    ops_after: int
    calls: int
    step: str = ""

    def picture(self) -> RenderableType:
        row = Table.grid(padding=(0, 2))
        bar = ProgressBar(
            max(self.ops_before, 1), self.ops_before - self.ops_after, 24, complete_style="cyan"
        )
        row.add_row(bar, text(self.line()), text(self.step, "label"))
        return indented(row)

    def line(self) -> str:
        return f"{self.ops_before:,} to {counted(self.ops_after, 'op')} in {counted(self.calls, 'call')}"

    def news(self) -> list[str]:
        return []


def minimised_view(progress: MinimiserProgress, ir: str, problem: Problem | None, output: Path) -> View:
    yield Heading(f"Minimised from {progress.line()}")
    if problem:
        yield indented(text(f"{problem.kind}: {problem.message}", "bold"))
    yield from listing_view(ir)
    if problem:
        yield from problem_view(problem)
    yield text("")
    yield copyable("saved in", str(output))
