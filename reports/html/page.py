"""The page: an overview, then each finding."""

from collections.abc import Iterator
from importlib.resources import files

from oracles.outcome import Step, Witness
from reports.evidence import detail_title, witness_facts, witness_traces
from reports.html.diff import side_by_side
from reports.html.markup import Child, Markup, facts, table, tag
from reports.html.plot import plot
from reports.overview import LOSSY, LOSSY_NOTE, PASS_COLUMNS, STATUSES, Entry, Overview, finding_facts
from reports.text import counted

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def html_report(overview: Overview) -> str:
    style = Markup(files("reports.html").joinpath("style.css").read_text("utf-8"))
    head = tag("head", _HEAD, tag("title", "irfuzz report"), tag("style", style))
    tiles = [(status, len(overview.ids(status))) for status in STATUSES] + [
        ("programs", overview.tally.programs)
    ]
    body = tag(
        "body",
        tag("h1", "irfuzz report"),
        facts(overview.facts()),
        tag(
            "div.tiles", (tag(f"div.{name if n else 'none'}", tag("b", f"{n:,}"), name) for name, n in tiles)
        ),
        ((tag("h2", title), section) for title, section in _sections(overview)),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def _sections(overview: Overview) -> Iterator[tuple[str, Child]]:
    contents = overview.contents
    if overview.seconds:
        yield "Findings over time", plot(overview.discovery_times(), overview.seconds)
    for title, entries in overview.groups():
        listed = table(["status", "finding", "what goes wrong", "ops", "hits"], map(_row, entries), 3)
        yield title, [tag("p.note", LOSSY_NOTE) if title == LOSSY else "", listed]
    if overview.fixed_elsewhere:
        yield (
            "Known, and now fixed",
            table(["finding", "no longer fails in"], overview.fixed_elsewhere.items(), 2),
        )
    if contents.faults:
        faults = [(fault.message, str(fault.seed), f"{fault.hits:,}") for fault in contents.faults]
        yield "Faults in irfuzz itself, not in the target", table(["fault", "seed", "hits"], faults)
    if contents.damaged:
        damaged = [(str(path), cause) for path, cause in contents.damaged.items()]
        yield "Damaged, and left out", table(["path", "cause"], damaged, 2)
    if overview.passes:
        yield "Passes", table(PASS_COLUMNS, overview.pass_rows())
    if overview.unsupported:
        unsupported = [(name, f"{count:,}") for name, count in overview.unsupported.most_common()]
        yield "Unsupported", table(["what has no meaning here", "programs"], unsupported)
    for title, entries in overview.groups():
        yield f"{title}, in detail", map(_finding, entries)


def _badge(entry: Entry) -> Markup:
    return tag(f"span.badge.{entry.status}", entry.status)


def _row(entry: Entry) -> list[Child]:
    finding, name = entry.finding, entry.finding.folder.name
    counts = [f"{finding.reproducer.ops:,}", f"{finding.hits:,}"]
    return [_badge(entry), tag("a", name, href=f"#{name}"), finding.reproducer.problem.message, *counts]


def _finding(entry: Entry) -> Markup:
    finding, reproducer = entry.finding, entry.finding.reproducer
    problem = reproducer.problem
    return tag(
        "article",
        tag("h3", _badge(entry), finding.folder.name),
        tag("p.message", f"{problem.kind}: {problem.message}"),
        facts([*finding_facts(finding), ("reproduce", finding.command)]),
        side_by_side(reproducer.before, reproducer.after),
        [tag("h4", detail_title(problem)), tag("pre", "\n".join(problem.detail))] if problem.detail else "",
        _witness(problem.witness) if problem.witness else "",
        id=finding.folder.name,
    )


def _witness(witness: Witness) -> Child:
    traces = (
        tag("div", tag("h4", f"steps {side}"), tag("table.steps", map(_step, steps)))
        for side, steps in witness_traces(witness)
    )
    return (
        tag("h4", f"witness, in @{witness.function}"),
        facts(witness_facts(witness)),
        tag("div.sides", traces),
    )


def _step(step: Step | int) -> Markup:
    if isinstance(step, int):
        return tag("tr", tag("td.line", "⋮"), tag("td.note", counted(step, "step"), colspan=2))
    cells = tag("td.line", str(step.line or "")), tag("td.ir-op", step.op), tag("td", ", ".join(step.values))
    return tag("tr.removed", cells, title="The sides part here") if step.parts else tag("tr", cells)
