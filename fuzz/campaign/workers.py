"""Where a campaign's tasks run."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol, TypeVar

T = TypeVar("T")


class Workers(Protocol):
    """Local processes or a Dask cluster. Both run a task again if its worker dies."""

    def capacity(self) -> int:
        """How many tasks in flight keep them all busy. Raises InputError once they are gone for good."""

    def submit(self, task: Callable[[], T]) -> Future[T]: ...

    def interrupt(self) -> None:
        """Ask running tasks to hand back what they have."""

    def close(self) -> None: ...
