"""A campaign's folder, arranged as every report format presents it."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Literal

from corpus.finding import Finding
from corpus.folder import Contents
from corpus.history import Tally, pass_label, total
from reports.standing import futility
from reports.text import clock, counted, share

Status = Literal["new", "known", "fixed"]
STATUSES: tuple[Status, ...] = ("new", "known", "fixed")
PASS_COLUMNS = ("pass", "programs", "changed", "proved", "findings")
LOSSY = "Lossy on purpose"
LOSSY_NOTE = "These passes trade precision for speed or size, so a changed result may be intended."


@dataclass(frozen=True)
class Entry:
    finding: Finding
    status: Status


class Overview:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.known = set(contents.runs[-1].known if contents.runs else ())
        entries = [Entry(finding, self._status(finding.id)) for finding in contents.findings]
        self.entries = sorted(entries, key=lambda entry: (entry.finding.lossy, STATUSES.index(entry.status)))
        here = {finding.id for finding in contents.findings}
        self.fixed_elsewhere = {id: build for id, build in contents.fixed.items() if id not in here}
        """Findings of `--known` that no longer fail."""
        self.futility = futility(contents.runs[-1]) if contents.runs else None
        """Why the last run tested nothing, so that its report cannot pass for a clean one."""
        self.seconds = sum(run.seconds for run in contents.runs)
        self.tally = total(run.tally for run in contents.runs)
        self.passes: dict[str, Tally] = defaultdict(Tally)
        self.unsupported: Counter[str] = Counter()
        for run in contents.runs:
            self.unsupported.update(run.unsupported)
            for label, tally in run.passes.items():
                self.passes[label].add(tally)

    def _status(self, id: str) -> Status:
        return "fixed" if id in self.contents.fixed else "known" if id in self.known else "new"

    def ids(self, status: Status) -> list[str]:
        here = [entry.finding.id for entry in self.entries if entry.status == status]
        return here + list(self.fixed_elsewhere) if status == "fixed" else here

    def groups(self) -> list[tuple[str, list[Entry]]]:
        """The findings under their headings, with those of lossy passes apart."""
        titles = {"Findings": False, LOSSY: True}
        groups = {
            title: [e for e in self.entries if e.finding.lossy is lossy] for title, lossy in titles.items()
        }
        return [(title, entries) for title, entries in groups.items() if entries]

    def facts(self) -> list[tuple[str, str]]:
        runs, tally = self.contents.runs, self.tally
        if not runs:
            return []
        time = f"{clock(self.seconds)} in {counted(len(runs), 'run')}, the last with seed {runs[-1].seed}"
        return [
            ("target", "; ".join(dict.fromkeys(run.target for run in runs))),
            ("versions", describe_versions(runs[-1].versions)),
            ("time", time),
            ("programs", describe_tally(tally)),
            *([("error", f"in the last run, {self.futility}")] if self.futility else []),
        ]

    def pass_rows(self) -> list[tuple[str, ...]]:
        """Under `PASS_COLUMNS`; the passes with most findings first."""
        blamed = self._blamed()
        tallies = {label: Tally() for label in blamed} | self.passes
        return [
            (
                label,
                f"{tally.programs:,}",
                share(tally.changed, tally.programs),
                share(tally.proved, tally.changed),
                str(blamed[label] or "-"),
            )
            for label, tally in sorted(tallies.items(), key=lambda row: (-blamed[row[0]], row[0]))
        ]

    def _blamed(self) -> Counter[str]:
        reproducers = (finding.reproducer for finding in self.contents.findings)
        return Counter(pass_label(reproducer.passes, reproducer.rewrite) for reproducer in reproducers)

    def discovery_times(self) -> list[float]:
        return sorted(min(finding.seconds, self.seconds) for finding in self.contents.findings)

    def to_json(self) -> dict[str, object]:
        blamed = self._blamed()
        return {
            **asdict(self.tally),
            "seconds": round(self.seconds, 1),
            **{status: self.ids(status) for status in STATUSES},
            "findings": [
                entry.finding.record() | {"status": entry.status, "folder": str(entry.finding.folder)}
                for entry in self.entries
            ],
            "passes": {
                name: asdict(tally) | {"findings": blamed[name]} for name, tally in self.passes.items()
            },
            "unsupported_by_name": dict(self.unsupported.most_common()),
            "runs": [
                {"target": run.target, "seed": run.seed, "started": run.started, "versions": run.versions}
                for run in self.contents.runs
            ],
            "faults": [asdict(fault) for fault in self.contents.faults],
            "damaged": {str(path): cause for path, cause in self.contents.damaged.items()},
        }


def describe_tally(tally: Tally) -> str:
    names = {"changed": tally.changed, "defined": tally.defined, "unsupported": tally.unsupported}
    shares = [f"{share(count, tally.programs)} {name}" for name, count in names.items() if tally.programs]
    rejected = [f"{tally.rejected:,} more rejected"] if tally.rejected else []
    return ", ".join([f"{tally.programs:,} judged", *shares, *rejected])


def describe_versions(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def finding_facts(finding: Finding) -> list[tuple[str, str]]:
    reproducer = finding.reproducer
    seen = f"{counted(finding.hits, 'time')}, first after {clock(finding.seconds)} with seed {finding.seed}"
    facts = [
        ("target", finding.target),
        ("caught by", f"the {reproducer.problem.oracle} oracle, in {counted(reproducer.ops, 'op')}"),
        ("seen", seen),
    ]
    if reproducer.unstable:
        facts.append(("unstable", "it fails only together with the other programs of its batch"))
    return facts
