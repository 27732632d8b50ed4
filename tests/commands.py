"""Runs `irfuzz` for the tests: within this process where that will do, and as a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from uuid import uuid4

import psutil

from fuzz.cli.app import execute

ROOT = Path(__file__).parent.parent


@dataclass
class Ended:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def assert_refused(self, *words):
        """Exit 2, with one message that holds `words`."""
        assert self.code == 2, self
        assert len(self.err.splitlines()) == 1 and "irfuzz itself" not in self.err, self.err
        assert all(word in self.err for word in words), self.err


def irfuzz(*arguments):
    with tempfile.TemporaryFile("w+") as out, redirect_stdout(out), redirect_stderr(StringIO()) as err:
        code = execute([str(argument) for argument in arguments])
        out.seek(0)
        return Ended(code, out.read(), err.getvalue())


class Running:
    """A real `irfuzz` process. All that it starts inherits a mark, by which orphans are found."""

    def __init__(self, arguments, **options):
        self.mark = uuid4().hex
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("irfuzz"), *map(str, arguments)],
            env=os.environ | {"IRFUZZ_TEST_MARK": self.mark} | options.pop("env", {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def workers(self):
        return [child for child in psutil.Process(self.process.pid).children() if "-P" in child.cmdline()]

    def survivors(self):
        processes = psutil.process_iter(["environ"], ad_value={})
        return [one for one in processes if (one.info["environ"] or {}).get("IRFUZZ_TEST_MARK") == self.mark]

    def finish(self):
        out, err = self.process.communicate(timeout=120)
        wait_until(lambda: not self.survivors(), 10)
        assert "Traceback" not in err, err
        return Ended(self.process.returncode, out, err)


@contextmanager
def running(*arguments, **options):
    started = Running(arguments, **options)
    with started.process:
        try:
            yield started
        finally:
            started.process.kill()


def irfuzz_process(*arguments, **options):
    with running(*arguments, **options) as started:
        return started.finish()


def wait_until(condition, seconds=60):
    limit = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < limit, "the condition never held"
        time.sleep(0.05)
    return result


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def wrapped_tool(folder, mlir_opt, misdeed, trigger="arith.muli", name="my-opt"):
    """`mlir_opt`, except that `--cse` runs the command `misdeed` on `$input` if that holds `trigger`."""
    return script(
        folder / name,
        f'case "$*" in *--cse*) ;; *) exec {mlir_opt} "$@";; esac\n'
        "input=$(cat)\n"
        f'case "$input" in *{trigger}*) {misdeed};; esac\n'
        f'printf "%s\\n" "$input" | {mlir_opt} "$@"',
    )


MISCOMPILE = """input=$(printf "%s\\n" "$input" | sed s/arith.muli/arith.addi/)"""
SOUND = """input=$(printf "%s\\n" "$input" | sed -E 's/(muli"\\()(%[0-9]+), (%[0-9]+)/\\1\\3, \\2/')"""
"""Swaps the factors. A tool that changes nothing has not been tested, which is an error."""
SMALL_PROGRAMS = ("--size", 4, "--ops", "arith.muli,arith.xori", "--types", "i8")
