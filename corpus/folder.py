"""Reads a campaign's folder. A damaged part is named and passed over; the rest still counts.

findings/ID/    one distinct finding
runs/N.json     the figures of one run
faults/ID.json  a fault in irfuzz itself
fixed.json      the findings that did not fail when last replayed
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from corpus.finding import RECORD, Finding, load_finding
from corpus.history import Fault, Run
from corpus.records import decode, read_record
from ircore.errors import InputError

T = TypeVar("T")

FINDINGS, RUNS, FAULTS, FIXED = "findings", "runs", "faults", "fixed.json"


@dataclass
class Contents:
    path: Path
    findings: list[Finding] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    fixed: dict[str, str] = field(default_factory=dict)
    """For each finding's ID, the build in which it no longer fails."""
    damaged: dict[Path, str] = field(default_factory=dict)


def read_folder(path: Path) -> Contents:
    """A campaign's folder, a folder of findings, or one finding."""
    if not path.is_dir():
        raise InputError(f"{path}: no such folder")
    contents = Contents(path)

    def read_each(paths: Iterable[Path], read: Callable[[Path], T]) -> list[T]:
        intact = []
        for part in sorted(paths):
            try:
                intact.append(read(part))
            except (OSError, ValueError) as error:
                contents.damaged[part] = _cause(error)
        return intact

    contents.findings = read_each(_finding_folders(path), load_finding)
    contents.findings.sort(key=lambda finding: finding.seconds)
    contents.runs = read_each(path.glob(f"{RUNS}/*.json"), lambda file: decode(Run, read_record(file)))
    contents.faults = read_each(path.glob(f"{FAULTS}/*.json"), lambda file: decode(Fault, read_record(file)))
    for fixed in read_each(path.glob(FIXED), _read_fixed):
        contents.fixed = fixed
    return contents


def read_results(path: Path) -> Contents:
    """As `read_folder`, where an empty answer would pass for a clean campaign."""
    contents = read_folder(path)
    if not contents.findings and not contents.runs:
        for part, cause in contents.damaged.items():
            raise InputError(f"{part}: {cause}")
        raise InputError(f"{path} holds no campaign and no finding")
    return contents


def _finding_folders(path: Path) -> list[Path]:
    if (path / RECORD).exists():
        return [path]
    if (path / FINDINGS).is_dir():
        return [folder for folder in (path / FINDINGS).iterdir() if folder.is_dir()]
    return [record.parent for record in path.glob(f"*/{RECORD}")]


def _read_fixed(file: Path) -> dict[str, str]:
    return decode(dict[str, str], read_record(file).get("fixed"), "'fixed'")


def _cause(error: Exception) -> str:
    return (
        f"{Path(error.filename or '').name}: {error.strerror}" if isinstance(error, OSError) else str(error)
    )
