"""The one way to run another program: within limits, and with no process left behind."""

import os
import resource
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, cast

from ircore import InputError

Limit = Literal["time", "memory", "output"]

MAX_MEMORY = 2 * 2**30
MAX_OUTPUT = 16 * 2**20
"""Both in bytes, beside an allowance that grows with the input."""

_TICK = 0.2
_PIPE_BYTES = 2**16


@dataclass(frozen=True)
class Finished:
    code: int
    """The exit status, or minus the signal."""
    stdout: str
    stderr: str
    exceeded: Limit | None = None
    """The limit at which we killed it."""
    seconds: float = 0
    """As `timeout` counts them, when last looked at."""


def run(
    command: Sequence[str],
    input: str | bytes = b"",
    timeout: float = 60,
    cwd: Path | None = None,
) -> Finished:
    """Run `command` with no shell. A program that cannot be started is an InputError.

    `timeout` counts the seconds that the program and its children compute or sleep, but not those
    in which they wait for a core, so a busy machine makes nothing time out.
    """
    data = input.encode(errors="surrogateescape") if isinstance(input, str) else input
    with _started(command, cwd) as child:
        meter = _Meter(child.pid, timeout, MAX_MEMORY + 100 * len(data))
        stdout, stderr, exceeded = _communicate(child, data, meter, MAX_OUTPUT + 50 * len(data))
    out, err = (stream.decode(errors="replace") for stream in (stdout, stderr))
    return Finished(child.returncode, out, err, exceeded, meter.computed + meter.slept)


@contextmanager
def _started(command: Sequence[str], cwd: Path | None) -> Iterator[subprocess.Popen[bytes]]:
    """Starts the program in the process group of a guard.

    The guard waits on a pipe from us, and kills its group when that closes. So the program and all
    that it starts end with us, even where we get no chance to clean up.
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    script = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -KILL 0"]
    with subprocess.Popen(script, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0) as guard:
        # Without a symbolizer a crash is several times cheaper, and its stack still names the functions.
        environment = {"LLVM_DISABLE_SYMBOLIZATION": "1", **os.environ}
        try:
            child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=cwd,
                env=environment,
                process_group=guard.pid,
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run {command[0]}: {getattr(error, 'strerror', error)}") from None
        with child:
            try:
                yield child
            finally:
                if child.poll() is None:
                    _kill_family(child.pid)
                os.killpg(guard.pid, signal.SIGKILL)


def _kill_family(pid: int) -> None:
    """Reaches also those that have left the group, as the `timeout` command does."""
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for member in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


class _Meter:
    """Watches a process and its descendants. A limit on address space would break sanitizer builds."""

    def __init__(self, pid: int, seconds: float, memory: int) -> None:
        self.pid, self.seconds, self.memory = pid, seconds, memory
        self.computed = self.slept = 0.0
        self.read_at = time.monotonic()

    def exceeded(self) -> Limit | None:
        elapsed = time.monotonic() - self.read_at
        if elapsed < _TICK:
            return None
        import psutil

        computed, resident, runnable = 0.0, 0, False
        with suppress(psutil.Error):
            root = psutil.Process(self.pid)
            for member in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error), member.oneshot():
                    computed += sum(member.cpu_times()[:4])  # its own, and that of children it has reaped
                    resident += member.memory_info().rss
                    runnable |= member.status() == psutil.STATUS_RUNNING
        if not runnable:
            # At most two ticks: for the rest we were stopped ourselves, and it may have waited for us.
            self.slept += max(min(elapsed, 2 * _TICK) - max(computed - self.computed, 0), 0)
        self.computed, self.read_at = computed, time.monotonic()
        if resident > self.memory:
            return "memory"
        return "time" if self.computed + self.slept > self.seconds else None


def _communicate(
    child: subprocess.Popen[bytes], data: bytes, meter: _Meter, max_output: int
) -> tuple[bytearray, bytearray, Limit | None]:
    stdin, stdout, stderr = cast(list[IO[bytes]], [child.stdin, child.stdout, child.stderr])
    received = {stdout.fileno(): bytearray(), stderr.fileno(): bytearray()}
    unsent, exceeded = memoryview(data), None
    os.set_blocking(stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(stdin, selectors.EVENT_WRITE)
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while exceeded is None:
            # Once it has ended, take only what is there: something that it started may hold the pipes.
            ended = child.poll() is not None
            ready = selector.select(0 if ended else _TICK if selector.get_map() else 0.001)
            if ended and not ready:
                break
            for key, _ in ready:
                if key.fileobj is stdin:
                    unsent = _send(key.fd, unsent)
                    if not unsent:
                        selector.unregister(stdin)
                        stdin.close()
                elif piece := os.read(key.fd, _PIPE_BYTES):
                    received[key.fd] += piece
                else:
                    selector.unregister(key.fd)
            exceeded = "output" if sum(map(len, received.values())) > max_output else meter.exceeded()
    return received[stdout.fileno()], received[stderr.fileno()], exceeded


def _send(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent) :]
    except BrokenPipeError:
        return unsent[:0]
