"""Workers that are child processes.

`ProcessPoolExecutor` will not do: one killed worker fails the tasks of all, and none can be stopped.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any, TypeVar

from fuzz.runtime import tune_process

T = TypeVar("T")

ATTEMPTS = 3
TASK_SECONDS = 1800
"""Far above any honest task: a tool's own hang ends long before."""
LIFE_SECONDS = 180
"""A worker is then replaced, so that no cache or native library can grow through the night."""


class WorkerLost(Exception):
    pass


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self._children = [_Child() for _ in range(count)]
        self._idle: SimpleQueue[_Child] = SimpleQueue()
        for child in self._children:
            self._idle.put(child)
        self._threads = ThreadPoolExecutor(count)

    def capacity(self) -> int:
        return len(self._children) + 1

    def submit(self, task: Callable[[], T]) -> Future[T]:
        return self._threads.submit(self._run, pickle.dumps(task))

    def _run(self, task: bytes) -> Any:
        child = self._idle.get()
        try:
            for _ in range(ATTEMPTS - 1):
                with suppress(WorkerLost):
                    return child.run(task)
            return child.run(task)
        finally:
            self._idle.put(child)

    def interrupt(self) -> None:
        for child in self._children:
            child.retire(signal.SIGTERM)

    def close(self) -> None:
        for child in self._children:
            child.retire(signal.SIGKILL)
        self._threads.shutdown(cancel_futures=True)
        for child in self._children:
            child.stop()


class _Child:
    """One worker process, started when first needed and again after each death."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._lock = threading.Lock()

    def run(self, task: bytes) -> Any:
        with self._lock:
            if self._retired:
                raise CancelledError
            if self._process is None:
                self._start()
        try:
            self._connection.send_bytes(task)
            if not self._connection.poll(TASK_SECONDS):
                self.stop()
                raise RuntimeError(f"a worker gave no answer in {TASK_SECONDS} s")
            result = self._connection.recv()
        except (EOFError, OSError):
            code = self.stop()
            if self._retired:
                raise CancelledError from None
            how = f"signal {-code}" if code < 0 else f"exit status {code}"
            raise WorkerLost(f"this batch ends its worker, with {how}") from None
        if time.monotonic() - self._born > LIFE_SECONDS:
            self.stop()
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> None:
        self._born = time.monotonic()
        self._connection, theirs = Pipe()
        with theirs:
            # -P: the user's directory may have a `fuzz/` of its own. A new session: Ctrl-C is ours to
            # handle. Output goes to stderr: a `print` in a user's rewrite must not spoil our JSON.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def retire(self, number: int) -> None:
        with self._lock:
            self._retired = True
            if self._process is not None:
                self._process.send_signal(number)

    def stop(self) -> int:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return 0
        self._connection.close()
        with process:
            process.kill()
        return process.returncode


def _serve(connection: Connection) -> None:
    """The worker's side. SIGTERM unwinds the task, which may still hand back what it has."""
    tune_process()
    sys.unraisablehook = lambda _: None  # as when that signal lands in a `__del__`
    threading.Thread(target=_die_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            task = connection.recv_bytes()
            try:
                result = pickle.loads(task)()
            except Exception as error:
                result = error
            connection.send(result)


def _die_with_parent(lifeline: int) -> None:
    """The parent never writes to this pipe; it closes when the parent ends, even by SIGKILL."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
