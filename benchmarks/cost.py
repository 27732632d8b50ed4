"""What a command or a call costs. The machines are noisy, so every time is CPU time, children included."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

IRFUZZ = Path(sys.executable).with_name("irfuzz")
TOOL = "mlir-opt-22"


@dataclass
class Cost:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: bytes

    @property
    def json(self):
        return json.loads(self.output)


def command(*words, codes=(0,)):
    with TemporaryFile() as out, TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, words)), stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode not in codes:
            sys.exit(
                f"{' '.join(map(str, words))}: exit {process.returncode}\n{errors.read().decode()[-2000:]}"
            )
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


def irfuzz(*words, codes=(0, 1, 3)):
    return command(IRFUZZ, *words, codes=codes)


def typical(measure, times=7):
    """The median seconds of a short command."""
    return median(measure().seconds for _ in range(times))


def call(action, times=5):
    """The median seconds of a call in this process."""
    seconds = []
    for _ in range(times):
        started = time.process_time()
        action()
        seconds.append(time.process_time() - started)
    return median(seconds)
