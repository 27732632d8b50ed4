"""Where one run stands, while it lasts and when it is over."""

from dataclasses import asdict, dataclass, field

from corpus.finding import Finding
from corpus.folder import Contents
from corpus.history import Fault, Run


@dataclass
class Standing:
    run: Run
    contents: Contents
    """The whole folder, this run included."""
    failing: dict[str, Finding] = field(default_factory=dict)
    """The folder's findings that this run has seen fail, by ID."""
    faults: dict[str, Fault] = field(default_factory=dict)
    """Those that this run has met."""

    @property
    def new(self) -> list[Finding]:
        known = set(self.run.known)
        return [finding for id, finding in self.failing.items() if id not in known]

    def to_json(self) -> dict[str, object]:
        return {
            **asdict(self.run.tally),
            "findings": [finding.folder for finding in self.contents.findings if finding.folder.is_dir()],
            "new": [finding.folder for finding in self.new],
            "fixed": list(self.contents.fixed),
            "faults": [self.contents.path / "faults" / f"{id}.json" for id in self.faults],
            "damaged": list(self.contents.damaged),
            "seed": self.run.seed,
            "seconds": self.run.seconds,
        }


def futility(run: Run) -> str | None:
    """Why a run tested nothing, if so."""
    tally = run.tally
    if not tally.programs:
        cause = f": the tool rejected all {tally.rejected:,}" if tally.rejected else ""
        return f"no program was judged{cause}"
    if not tally.changed and "operation-equivalence" not in {name.partition(":")[0] for name in run.passes}:
        return f"the target changed none of {tally.programs:,} programs, so none tested it; try --from"
    return None
