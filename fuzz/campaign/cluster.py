"""Workers on a Dask cluster. They need irfuzz and the tool under test, but no shared disk."""

import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from fuzz.runtime import tune_process
from ircore.errors import InputError

T = TypeVar("T")

CONNECT_SECONDS = 8
PATIENCE_SECONDS = 120
"""How long the cluster may have no worker."""
_CENSUS_SECONDS = 2

_one_at_a_time = threading.Lock()


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask: install irfuzz with its `cluster` extra") from None
        logging.disable(logging.CRITICAL)  # it logs a traceback for each error that we go on to name
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._count, self._counted_at, self._staffed_at = 0, 0.0, time.monotonic()

    def capacity(self) -> int:
        now = time.monotonic()
        if self._client.status != "running":
            raise InputError(f"lost the Dask scheduler at {self._address}")
        if now - self._counted_at > _CENSUS_SECONDS or not self._count:
            try:
                self._count, self._counted_at = (
                    len(self._client.nthreads(callback_timeout=CONNECT_SECONDS)),
                    now,
                )
            except OSError:
                raise InputError(f"lost the Dask scheduler at {self._address}") from None
        if self._count:
            self._staffed_at = now
        elif now - self._staffed_at > PATIENCE_SECONDS:
            raise InputError(
                f"the Dask scheduler at {self._address} has had no worker for {PATIENCE_SECONDS} s"
            )
        return max(1, 2 * self._count)  # one task runs while the next is on its way

    def submit(self, task: Callable[[], T]) -> Future[T]:
        # As bytes, so that the scheduler need not load or look into it.
        future: Future[T] = self._executor.submit(_run_alone, pickle.dumps(task))
        return future

    def interrupt(self) -> None:
        """Dask cannot stop a running task. Each ends by itself within moments."""

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=1)


def _run_alone(task: bytes) -> object:
    """A Dask worker may have several threads, but z3's context is the process's."""
    with _one_at_a_time:
        tune_process()
        return pickle.loads(task)()
