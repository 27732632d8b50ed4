"""What every task of a run shares."""

import time
from dataclasses import dataclass

from fuzz.plugins import PythonFile, load
from fuzz.settings import Settings

OVERTIME = 4
"""Seconds past the deadline in which a failure may still be minimised."""
LAST_CALL = 6.5
"""Seconds past the deadline at which workers are no longer waited for."""


@dataclass(frozen=True)
class Setup:
    settings: Settings
    plugins: tuple[PythonFile, ...]
    deadline: float | None
    """By the wall clock, which machines have in common."""

    def seconds_left(self) -> float:
        return float("inf") if self.deadline is None else self.deadline - time.time()

    def load_plugins(self) -> None:
        for plugin in self.plugins:
            load(plugin)
