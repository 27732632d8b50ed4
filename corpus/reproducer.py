"""The content of a finding."""

from dataclasses import dataclass

from corpus.identity import Fingerprint
from oracles.outcome import Kind, Problem


@dataclass(frozen=True)
class Reproducer:
    """A failure, confirmed and made small. Plain data, so it travels from a worker and into a file."""

    fingerprint: Fingerprint
    tool: str | None
    passes: tuple[str, ...]
    """The blamed pass, or else the shortest failing pipeline."""
    rewrite: str | None
    problem: Problem
    """What is wrong with `before`."""
    before: str
    after: str | None
    original: str
    """The three programs, as the tool under test prints them."""
    ops: int
    """The size of `before`."""
    unstable: bool = False
    """It fails only in company: `original` holds its batch, and `before` as much of that as it needs."""
    staged: str | None = None
    """For a tool's own rewrite: `before` with the script or markers that drive it, for the tool alone."""

    @property
    def id(self) -> str:
        return self.fingerprint.id

    @property
    def kind(self) -> Kind:
        return self.fingerprint.kind
