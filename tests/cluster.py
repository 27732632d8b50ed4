"""A real Dask cluster on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.commands import wait_until

# Without an explicit host, distributed listens on every interface, and probes an outside address.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def cluster(folder, workers):
    """Gives the scheduler's address, and the processes: the scheduler first. They all run in `folder`."""

    def start(*arguments):
        command = [Path(sys.executable).with_name("dask"), *arguments, *LOOPBACK]
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    def read_address():
        with suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]

    file = Path(folder, "scheduler.json")
    file.unlink(missing_ok=True)
    with ExitStack() as stack:
        processes = [start("scheduler", "--port", "0", "--scheduler-file", file)]
        address = wait_until(read_address)
        flags = ("--nthreads", "1", "--no-nanny", "--local-directory", folder)
        processes += [start("worker", address, *flags) for _ in range(workers)]
        yield address, processes
