"""The console, and the few shapes from which every view is built.

Strings reach rich only through `text`, so nothing in them is read as markup or as a control code.
"""

import os
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from reports.text import visible

View = Iterator[RenderableType]

_UNWRAPPED = 4000
_THEME = Theme(
    {
        "good": "bold green",
        "unsure": "bold yellow",
        "bad": "bold red",
        "label": "dim",
        "removed": "red",
        "added": "green",
        "ir.comment": "dim italic",
        "ir.op": "bold blue",
        "ir.string": "green",
        "ir.value": "cyan",
        "ir.symbol": "bold",
        "ir.type": "yellow",
        "ir.attribute": "magenta",
        "ir.number": "magenta",
    }
)


def make_console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, theme=_THEME, markup=False, emoji=False, highlight=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _UNWRAPPED  # a log is read with grep
    return console


def show(view: Iterable[RenderableType], console: Console | None = None) -> None:
    console = console or make_console()
    with console.capture() as capture:
        for part in view:
            console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
    console.file.writelines(f"{line.rstrip()}\n" for line in capture.get().splitlines())
    console.file.flush()


def text(content: object, style: str = "") -> Text:
    return Text(visible(str(content)), style, overflow="fold")


def joined(*parts: Text | str, separator: str = "  ") -> Text:
    pieces = [text(part) if isinstance(part, str) else part for part in parts]
    return text(separator).join(piece for piece in pieces if piece)


def copyable(label: str, content: str) -> Text:
    """A path or a command: never broken over lines, so that it can be pasted."""
    line = joined(text(f"  {label}", "label"), content)
    line.no_wrap = True
    return line


def indented(part: RenderableType, by: int = 2) -> Padding:
    return Padding(part, (0, 0, 0, by), expand=False)


def facts(rows: Iterable[tuple[str, Text | str]]) -> Table:
    """Labels on the left, and their values."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True, max_width=30)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(text(label, "label"), joined(value))
    return grid


def table(headers: Iterable[str], rows: Iterable[Iterable[Text | str]]) -> Table:
    """A header that starts with `>` makes a column of numbers."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0, border_style="label")
    for header in headers:
        numeric = header.startswith(">")
        title = text(header.removeprefix(">"))
        grid.add_column(title, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    grid.padding, grid.collapse_padding = (0, 1, 0, 1), True
    for row in rows:
        grid.add_row(*map(joined, row))
    return grid


class Heading:
    def __init__(self, *parts: Text | str) -> None:
        self.title = joined(*(text(part, "bold") if isinstance(part, str) else part for part in parts))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text()
        fits = console.is_terminal and self.title.cell_len < options.max_width - 4
        yield Rule(self.title, align="left", style="label") if fits else self.title
