"""IR, diffs, witnesses and timelines."""

from rich.table import Table
from rich.text import Text

from oracles.outcome import Problem, Step, Witness
from reports.evidence import detail_title, witness_facts, witness_traces
from reports.syntax import TOKEN
from reports.terminal.console import View, facts, indented, joined, text
from reports.text import counted, unified_diff

MAX_LINES = 80
"""Of one listing. A reproducer that was not minimised is better read in its file."""


def highlighted(ir: str) -> Text:
    line = text(ir)
    line.highlight_regex(TOKEN, style_prefix="ir.")
    return line


def listing_view(ir: str) -> View:
    lines = ir.rstrip("\n").split("\n")
    yield from _gutter([(text(number, "label"), highlighted(line)) for number, line in enumerate(lines, 1)])


def diff_view(before: str, after: str) -> View:
    rows = []
    for line in unified_diff(before, after)[1:]:
        style = {"-": "removed", "+": "added"}.get(line[0], "label")
        rows.append(
            (text("⋮", style), Text()) if line[0] == "@" else (text(line[0], style), text(line[1:], style))
        )
    yield from _gutter(rows)


def section(title: str, view: View) -> View:
    yield Text()
    yield text(f"  {title}", "bold")
    yield from view


def problem_view(problem: Problem) -> View:
    if problem.detail:
        yield from section(detail_title(problem), detail_view(problem))
    if problem.witness:
        yield from section(f"witness, in @{problem.witness.function}", witness_view(problem.witness))


def detail_view(problem: Problem) -> View:
    """A stack, a verifier's notes, or the timeline of a rewriter's events."""
    lines = [text(line) for line in problem.detail]
    if problem.kind == "crash":  # the top of the stack tells, and a frame's name comes before its long tail
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
    yield from _gutter(
        [(text("│", "label"), line) for line in lines], 20 if problem.kind == "crash" else MAX_LINES
    )


def _gutter(rows: list[tuple[Text, Text]], limit: int = MAX_LINES) -> View:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", no_wrap=True, min_width=2)
    grid.add_column(overflow="fold")
    for row in rows[:limit]:
        grid.add_row(*row)
    if len(rows) > limit:
        grid.add_row(Text(), text(f"and {counted(len(rows) - limit, 'more line')}", "label"))
    if rows:
        yield indented(grid)


def witness_view(witness: Witness) -> View:
    styles = {"before": "added", "after": "removed"}
    rows = [(label, text(value, styles.get(label, ""))) for label, value in witness_facts(witness)]
    yield indented(facts(rows), 4)
    for side, steps in witness_traces(witness):
        parts = any(isinstance(step, Step) and step.parts for step in steps)
        yield joined(
            text(f"  steps {side}", "bold"), text("> marks where the sides part" if parts else "", "label")
        )
        yield indented(_trace(steps))


def _trace(steps: list[Step | int]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for wraps in (False, False, False, True):
        grid.add_column(no_wrap=not wraps, overflow="fold")
    for step in steps:
        if isinstance(step, int):
            grid.add_row(" ", text("⋮", "label"), text(counted(step, "step"), "label"))
            continue
        values = text(", ".join(step.values), "bad" if step.parts else "")
        line = text(f"line {step.line}" if step.line else "", "label")
        grid.add_row(text(">" if step.parts else " ", "bad"), line, text(f"{step.op} ", "ir.op"), values)
    return grid
