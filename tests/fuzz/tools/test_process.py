import signal
import subprocess
import sys

import pytest

from fuzz.tools import process
from fuzz.tools.process import run
from ircore import InputError
from tests.commands import wait_until
from tests.fuzz.tools.fakes import is_gone


def test_passes_large_input_and_output_whole():
    text = "é line\n" * 200_000
    finished = run(["cat"], text)
    assert (finished.code, finished.stdout, finished.exceeded) == (0, text, None)


def test_a_program_need_not_read_its_input():
    finished = run(["sh", "-c", "echo no >&2; exit 3"], "x" * 1_000_000)
    assert (finished.code, finished.stderr) == (3, "no\n")


def test_arguments_meet_no_shell():
    assert run(["echo", "$HOME; *"]).stdout == "$HOME; *\n"


def test_a_missing_program_is_bad_input():
    with pytest.raises(InputError, match="cannot run no-such-opt: No such file"):
        run(["no-such-opt"])


@pytest.mark.parametrize(
    ("command", "exceeded"),
    [
        ("while :; do :; done", "time"),
        ("sleep 1000", "time"),
        ("exec >&- 2>&-; sleep 1000", "time"),
        ("while :; do sleep 0.01; done", "time"),
        ("yes", "output"),
        ("yes >&2", "output"),
        ("dd if=/dev/zero bs=100M count=1 | sleep 1000", "memory"),
    ],
)
def test_a_runaway_is_stopped(monkeypatch, command, exceeded):
    monkeypatch.setattr(process, "MAX_MEMORY", 50 * 2**20)
    assert run(["sh", "-c", command], timeout=0.3 if exceeded == "time" else 60).exceeded == exceeded


@pytest.mark.parametrize("command", ["sleep 1000 & echo $!", "setsid sleep 1000 & echo $!; wait"])
def test_what_a_program_starts_ends_with_it(command):
    pid = int(run(["sh", "-c", command], timeout=0.3).stdout)
    assert wait_until(lambda: is_gone(pid))


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_child_outlives_us(tmp_path, death):
    pids = tmp_path / "pids"
    command = ["sh", "-c", f"sleep 1000 & echo $$ $! > {pids}; wait"]
    code = f"from fuzz.tools.process import run; run({command})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as parent:
        assert wait_until(lambda: pids.exists() and pids.read_text().endswith("\n"))
        parent.send_signal(death)
    assert wait_until(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()))
