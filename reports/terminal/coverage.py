"""The views of `irfuzz list` and `irfuzz selftest`."""

from itertools import groupby

from reports.coverage import Coverage
from reports.terminal.console import Heading, View, facts, indented, table, text


def coverage_view(coverage: Coverage) -> View:
    yield Heading("Rewrites")
    yield indented(facts(coverage.rewrites.items()))
    dialects = groupby(coverage.ops, lambda name: name.partition(".")[0])
    sections = {
        "Faulty variants": [coverage.faulty_variants],
        "Passes": [coverage.passes],
        "Passes that are lossy on purpose": [coverage.lossy_passes],
        "Ops": [list(names) for _, names in dialects],
        "Types": [coverage.types],
    }
    for title, paragraphs in sections.items():
        if any(paragraphs):
            yield Heading(title)
            yield from (indented(text("  ".join(names))) for names in paragraphs)


def selftest_view(faults: list[tuple[str, str | None, int]]) -> View:
    """For each planted fault: the oracle that caught it, if any, and the programs tried."""
    rows = [[fault, oracle or text("MISSED", "bad"), f"{programs:,}"] for fault, oracle, programs in faults]
    caught = sum(oracle is not None for _, oracle, _ in faults)
    yield table(["planted fault", "caught by", ">programs"], rows)
    yield text("")
    yield text(f"{caught} of {len(faults)} planted faults caught", "good" if caught == len(faults) else "bad")
