"""One finding in detail."""

from rich.text import Text

from reports.overview import Entry, finding_facts
from reports.terminal.console import Heading, View, copyable, facts, indented, text
from reports.terminal.evidence import diff_view, listing_view, problem_view, section
from reports.text import unified_diff

STATUS_STYLES = {"new": "bad", "known": "unsure", "fixed": "good"}


def finding_view(entry: Entry) -> View:
    finding, reproducer = entry.finding, entry.finding.reproducer
    problem = reproducer.problem
    status = text(entry.status, STATUS_STYLES[entry.status])
    yield Heading(status, finding.folder.name, text("lossy on purpose" if finding.lossy else "", "unsure"))
    yield indented(text(f"{problem.kind}: {problem.message}", "bold"))
    yield indented(facts(finding_facts(finding)))
    yield from section("reproducer", listing_view(reproducer.before))
    if reproducer.after is not None and unified_diff(reproducer.before, reproducer.after):
        yield from section("what the target changed", diff_view(reproducer.before, reproducer.after))
    yield from problem_view(problem)
    yield Text()
    yield copyable("saved in  ", str(finding.folder))
    yield copyable("there, run", finding.command)
