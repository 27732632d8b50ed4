"""What a campaign's folder remembers besides findings: its runs, replays, and irfuzz's own faults."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal


@dataclass
class Tally:
    programs: int = 0
    """Judged. Those that the tool does not accept are `rejected` instead."""
    changed: int = 0
    proved: int = 0
    """Changed, and shown right for all inputs."""
    defined: int = 0
    unsupported: int = 0
    rejected: int = 0

    def add(self, other: "Tally") -> None:
        for count in fields(self):
            setattr(self, count.name, getattr(self, count.name) + getattr(other, count.name))


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.add(tally)
    return result


@dataclass
class Run:
    """One `irfuzz run`."""

    target: str
    seed: int
    started: str
    versions: dict[str, str] = field(default_factory=dict)
    seconds: float = 0
    passes: dict[str, Tally] = field(default_factory=dict)
    unsupported: dict[str, int] = field(default_factory=dict)
    """For each op or type without a meaning, the programs that it kept from being judged in full."""
    known: list[str] = field(default_factory=list)
    """The findings that `--known` held, other than as fixed."""

    @property
    def tally(self) -> Tally:
        return total(self.passes.values())


@dataclass
class Fault:
    """A bug in irfuzz itself, or in a plugin: never the target's."""

    message: str
    place: str
    """Where it was raised."""
    target: str
    batch_seed: int
    seed: int = 0
    traceback: str = ""
    program: str | None = None
    hits: int = 1

    @property
    def id(self) -> str:
        return hashlib.sha256(self.place.encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True)
class Replayed:
    id: str
    folder: Path
    status: Literal["fails", "fixed", "unknown"]
    detail: str
    """What goes wrong; the build in which nothing does; or why there is no answer."""

    def update(self, fixed: dict[str, str]) -> None:
        if self.status == "fixed":
            fixed[self.id] = self.detail
        elif self.status == "fails":
            fixed.pop(self.id, None)


def pass_label(passes: tuple[str, ...], rewrite: str | None) -> str:
    """The row under which a target is counted: a rewrite, or a pipeline's passes without their options."""
    return rewrite or " ".join(re.sub(r"\{.*?\}|(?<!pass-pipeline)=.*", "", word) for word in passes)
