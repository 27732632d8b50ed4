"""What it takes to reach one of MLIR's rewrites through a stock tool."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Operation
from oracles.outcome import Outcome

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """A program, staged for a test pass."""

    texts: list[str]
    conclude: Callable[[list[Reply], list[Outcome]], Outcome]
    """From the tool's reply to each text, and what it would mean for an ordinary pass."""


@dataclass(frozen=True)
class Hook:
    flags: tuple[str, ...]
    stage: Callable[[Tool, Operation], Trial | None]
    """None if the program has no place for the rewrite. It goes by the program's content alone."""
    probe: str
    """A text that a tool with the hook can read."""
    needs: str
    """What a tool must have, for the message when it has not."""
    log: str = ""
    """A word that it prints for the probe, where a hook speaks on stdout."""
    verify: bool = True
    """False where the output need not be valid."""


def pick(choices: Sequence[T], program: Operation) -> T:
    """One of `choices`: as good as random, and the same however the program is spelt."""
    return choices[zlib.crc32(" ".join([op.name for op in program.walk()]).encode()) % len(choices)]
