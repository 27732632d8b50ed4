"""Builds HTML so that a plain string can only ever be text."""

from collections.abc import Iterable
from html import escape

from reports.text import visible


class Markup(str):
    """HTML that is already escaped."""


Child = str | Iterable["Child"]


def tag(name: str, *children: Child, **attributes: object) -> Markup:
    """`tag("p.note", ...)` is `<p class="note">`. An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    spelt = "".join(f' {key.replace("_", "-")}="{_render(str(value))}"' for key, value in attributes.items())
    return Markup(f"<{name}{spelt}>{_render(children)}</{name}>")


def _render(child: Child) -> str:
    if isinstance(child, str):
        return child if isinstance(child, Markup) else escape(visible(child))
    return "".join(map(_render, child))


def facts(rows: Iterable[tuple[str, str]]) -> Markup:
    return tag("dl", ((tag("dt", label), tag("dd", value)) for label, value in rows))


def table(headers: Iterable[str], rows: Iterable[Iterable[Child]], text_columns: int = 1) -> Markup:
    """The columns after the first `text_columns` hold numbers."""

    def row(name: str, cells: Iterable[Child]) -> Markup:
        kinds = (name, f"{name}.number")
        return tag("tr", (tag(kinds[index >= text_columns], cell) for index, cell in enumerate(cells)))

    return tag("div.scroll", tag("table", row("th", headers), (row("td", cells) for cells in rows)))
