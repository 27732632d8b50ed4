"""Highlighted IR, alone or side by side."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from reports.html.markup import Child, Markup, tag
from reports.syntax import TOKEN
from reports.text import counted

MAX_LINES = 400

Line = tuple[int, str]


def side_by_side(before: str, after: str | None) -> Markup:
    left, right = _numbered(before), _numbered(after or "")
    if after is None:
        headers, rows = ["before"], [tag("tr", _cells(line, "same")) for line in left]
    else:
        headers, rows = ["before", "after"], list(_aligned(left, right))
    head = tag("tr", ((tag("th.line"), tag("th", header)) for header in headers))
    hidden = max(len(text.splitlines()) for text in (before, after or "")) - MAX_LINES
    note = tag("p.note", f"The finding's files hold {counted(hidden, 'more line')}.") if hidden > 0 else ""
    return tag("div.listing", tag("table.diff", head, rows), note)


def _numbered(ir: str) -> list[Line]:
    lines = enumerate(ir.rstrip("\n").split("\n")[:MAX_LINES], 1)
    return [(number, line) for number, line in lines if not line.startswith("// RUN:")]


def _aligned(left: list[Line], right: list[Line]) -> Iterator[Markup]:
    matcher = SequenceMatcher(None, [text for _, text in left], [text for _, text in right], autojunk=False)
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        styles = ("same", "same") if change == "equal" else ("removed", "added")
        for pair in zip_longest(left[start:end], right[other_start:other_end]):
            yield tag("tr", map(_cells, pair, styles))


def _cells(line: Line | None, style: str) -> Child:
    if line is None:
        return tag("td.line.gap"), tag("td.gap")
    return tag(f"td.line.{style}", str(line[0])), tag(f"td.{style}", _highlighted(line[1]))


def _highlighted(line: str) -> Iterator[str]:
    position = 0
    for token in TOKEN.finditer(line):
        yield line[position : token.start()]
        yield tag(f"span.ir-{token.lastgroup}", token[0])
        position = token.end()
    yield line[position:]
