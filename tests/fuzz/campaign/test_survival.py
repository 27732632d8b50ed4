"""Each fault is injected for real. `Running.finish` checks that no process is left."""

import resource
import signal
import time
from pathlib import Path

import pytest

from corpus.folder import read_folder
from tests.commands import SMALL_PROGRAMS, irfuzz, irfuzz_process, running, wait_until, wrapped_tool
from tests.findings import reproducer, write_campaign

OUT = Path("out")
FAULTY = ("run", "--rewrite", "split-block:silent", "--size", 5, "--out", OUT, "--jobs", 1, "--json")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def misbehaving(tmp_path, mlir_opt):
    """The arguments of a campaign on a tool that misbehaves on some programs."""

    def arguments(misdeed, trigger="arith.muli"):
        tool = wrapped_tool(tmp_path, mlir_opt, misdeed, trigger)
        return (
            "run",
            "--tool",
            tool,
            "--passes=--cse",
            *SMALL_PROGRAMS,
            "--seed",
            1,
            "--jobs",
            1,
            "--out",
            OUT,
        )

    return arguments


def saved():
    return sorted(OUT.glob("findings/*"))


@pytest.mark.parametrize(
    ("misdeed", "kinds"),
    [
        ("kill -SEGV $$", {"crash"}),
        ("yes", {"crash", "hang"}),
        ("echo '[/] rubbish'; exit 0", {"invalid-ir"}),
    ],
)
def test_a_tool_that_misbehaves_is_a_finding(misbehaving, misdeed, kinds):
    ended = irfuzz_process(*misbehaving(misdeed), "--programs", 8, "--no-minimise", "--json")
    assert (ended.code, ended.json["programs"]) == (1, 8)
    assert {finding.reproducer.kind for finding in read_folder(OUT).findings} <= kinds


def test_a_tool_that_eats_memory_is_a_finding(misbehaving):
    Path("smaller.py").write_text("from fuzz.tools import process\nprocess.MAX_MEMORY = 200 * 2**20")
    glutton = """exec python -c 'import time; meal = b"x" * 2**28; time.sleep(60)'"""
    arguments = (*misbehaving(glutton, "func.func"), "--plugin", "smaller.py")
    assert irfuzz_process(*arguments, "--programs", 1, "--no-minimise").code == 1
    assert ["memory" in finding.reproducer.problem.message for finding in read_folder(OUT).findings] == [True]


def test_a_tool_that_hangs_is_a_finding_and_the_time_is_kept(misbehaving):
    started = time.monotonic()
    ended = irfuzz_process(*misbehaving("sleep 600"), "--time", "12s")
    assert time.monotonic() - started < 12 + 10
    assert ended.code == 1 and [folder.name[:4] for folder in saved()] == ["hang"]


def test_a_tool_that_takes_no_program_is_no_pass(misbehaving):
    ended = irfuzz_process(*misbehaving("exit 1", "func.func"), "--programs", 3)
    assert ended.code == 2 and not saved()


def test_a_killed_worker_costs_no_program():
    Path("mine.py").write_text(
        "import os, pathlib\n"
        "def rewrite(op, rewriter):\n"
        "    if not os.path.exists('killed'):\n"
        "        pathlib.Path('killed').touch()\n"
        "        os.kill(os.getpid(), 9)\n"
    )
    ended = irfuzz_process("run", "--rewrite", "mine.py:rewrite", "--programs", 20, "--jobs", 1, "--json")
    assert Path("killed").exists()
    assert (ended.json["programs"], ended.json["faults"]) == (20, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_no_finding_and_the_campaign_resumes(number):
    with running(*FAULTY, "--time", "1h") as campaign:
        found = wait_until(saved)
        campaign.process.send_signal(number)
        ended = campaign.finish()
    if number != signal.SIGKILL:
        assert ended.code == 130 and set(found) <= set(map(Path, ended.json["findings"]))
    assert irfuzz(*FAULTY, "--programs", 5).code == 1
    contents = read_folder(OUT)
    assert not contents.damaged and set(found) <= {finding.folder for finding in contents.findings}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_ends_a_tool_that_hangs(misbehaving, number):
    with running(*misbehaving("touch hanging; sleep 600"), "--time", "1h") as campaign:
        wait_until(Path("hanging").exists)
        campaign.process.send_signal(number)
        assert campaign.finish().code in (130, -signal.SIGKILL)


def test_a_second_campaign_on_the_folder_is_turned_away():
    with running(*FAULTY, "--time", "1h") as campaign:
        wait_until(lambda: list(OUT.glob("runs/*")))
        irfuzz(*FAULTY, "--programs", 5).assert_refused("in use")
        campaign.process.terminate()
        assert campaign.finish().code == 130
    assert len(read_folder(OUT).runs) == 1


def test_a_full_disk_damages_nothing_and_the_finding_is_still_shown():
    earlier = write_campaign(OUT, [reproducer()])

    def fill_disk():  # there is room for a run's figures, but not for a finding
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    ended = irfuzz_process(*FAULTY[:-1], "--time", "1h", preexec_fn=fill_disk)
    assert ended.code == 2 and "cannot write to out" in ended.err and "event timeline" in ended.out
    assert saved() == earlier and not read_folder(OUT).damaged and not list(OUT.glob(".irfuzz-*"))


def test_a_damaged_finding_does_not_stop_a_campaign():
    (broken,) = write_campaign(OUT, [reproducer()])
    (broken / "finding.json").write_text("{")
    ended = irfuzz(*FAULTY, "--programs", 20)
    assert (ended.code, ended.json["damaged"]) == (1, [str(broken)])
    assert (broken / "before.mlir").exists()


@pytest.mark.parametrize(("misdeed", "words"), [("1 / 0", "ZeroDivisionError"), ("os._exit(7)", "status 7")])
def test_our_own_fault_is_saved_with_its_seed_and_is_no_finding(misdeed, words):
    Path("broken.py").write_text(
        f"import os\nfrom oracles.semantics import meaning\nmeaning('arith.muli')(lambda *_: {misdeed})"
    )
    flags = ("--rewrite", "cse", *SMALL_PROGRAMS, "--plugin", "broken.py", "--seed", 9, "--jobs", 1)
    with running("run", *flags, "--out", OUT, "--time", "1h") as campaign:
        wait_until(lambda: list(OUT.glob("faults/*")))
        campaign.process.terminate()
        assert "irfuzz itself" in campaign.finish().err
    contents = read_folder(OUT)
    assert not contents.findings and [fault.seed for fault in contents.faults] == [9]
    assert words in contents.faults[0].message


def test_a_fault_spares_the_other_programs_and_is_exit_2():
    Path("broken.py").write_text(
        "from oracles.semantics import meaning\nmeaning('arith.muli')(lambda *_: 1 / 0)"
    )
    flags = ("--rewrite", "cse", *SMALL_PROGRAMS, "--plugin", "broken.py", "--seed", 9, "--jobs", 1)
    ended = irfuzz_process("run", *flags, "--out", OUT, "--programs", 20, "--json")
    assert (ended.code, ended.json["programs"], len(ended.json["faults"])) == (2, 20, 1)
    assert "arith.muli" in read_folder(OUT).faults[0].program
