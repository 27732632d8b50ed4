"""What is under test."""

from collections.abc import Sequence
from typing import Protocol

from ircore import Operation
from oracles.outcome import Outcome


class Target(Protocol):
    """A built-in rewrite, a user's function, or an external tool. Small, immutable and picklable."""

    @property
    def tool(self) -> str | None:
        """The `*-opt` program, as the user named it."""

    @property
    def passes(self) -> tuple[str, ...]:
        """The tool's flags, one word each."""

    @property
    def rewrite(self) -> str | None:
        """`NAME`, `NAME:VARIANT` or `file.py:function`."""

    def apply(self, programs: Sequence[Operation]) -> list[Outcome]:
        """One outcome for each module, in order. The modules are left as they are, and the outcome
        for a module alone depends on nothing else, so a saved reproducer replays."""
