import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from corpus.folder import read_folder
from tests.commands import MISCOMPILE, ROOT, SMALL_PROGRAMS, SOUND, irfuzz, irfuzz_process, wrapped_tool


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*flags, programs=60, out="out", jobs=1):
    return irfuzz("run", *flags, "--programs", programs, "--seed", 1, "--jobs", jobs, "--out", out, "--json")


def findings(folder):
    return {finding.id: (finding.hits, finding.reproducer) for finding in read_folder(Path(folder)).findings}


def test_the_right_rewrites_give_no_finding():
    ended = run(programs=300)
    assert (ended.code, ended.json["programs"], ended.json["findings"]) == (0, 300, [])
    assert ended.json["changed"] > 0 and ended.json["defined"] > 0 and ended.json["unsupported"] == 0


def test_a_finding_is_shown_saved_and_reproduced_by_its_command(monkeypatch):
    ended = irfuzz("run", "--rewrite", "split-block:silent", "--programs", 50, "--seed", 3, "--jobs", 1)
    assert ended.code == 1
    assert "event timeline" in ended.out and "Summary" in ended.out and "\x1b" not in ended.out + ended.err
    folder = next(Path("irfuzz-out/findings").iterdir())
    record = json.loads((folder / "finding.json").read_text())
    assert (record["kind"], record["rewrite"], record["seed"]) == ("notification", "split-block:silent", 3)
    monkeypatch.chdir(folder)
    assert irfuzz(*record["command"].split()[1:]).code == 1


def test_a_seed_gives_the_same_findings_whatever_the_number_of_workers():
    flags = [
        "--rewrite",
        "eliminate-explicit-rounding:draft",
        "--rewrite",
        "move-op:wrong-previous",
        "--size",
        5,
    ]
    one, three = (run(*flags, programs=900, out=str(jobs), jobs=jobs).json for jobs in (1, 3))
    assert len(findings("1")) >= 2 and findings("1") == findings("3")
    assert all(one[key] == three[key] for key in ("programs", "changed", "defined"))


def test_a_second_run_keeps_the_findings_and_makes_new_programs():
    first = run("--rewrite", "split-block:silent").json
    before = findings("out")
    second = run("--rewrite", "split-block:silent")
    after = findings("out")
    assert second.code == 1 and second.json["seed"] != first["seed"]
    assert all(after[id][1] == reproducer for id, (_, reproducer) in before.items())
    assert sum(hits for hits, _ in after.values()) > sum(hits for hits, _ in before.values())
    assert irfuzz("report", "out", "--format", "json").json["programs"] == 120


def test_known_findings_pass_and_fixed_ones_are_told(tmp_path, mlir_opt):
    def night(misdeed, out, *flags):
        tool = wrapped_tool(tmp_path, mlir_opt, misdeed)
        ended = run(
            "--tool",
            tool,
            "--passes=--cse",
            *SMALL_PROGRAMS,
            "--size",
            8,
            "--no-minimise",
            *flags,
            out=out,
            programs=8,
        )
        report = irfuzz("report", out, "--format", "json").json
        return ended.code, [bool(report[status]) for status in ("new", "known", "fixed")]

    assert night(MISCOMPILE, "monday") == (1, [True, False, False])
    assert night(MISCOMPILE, "tuesday", "--known", "monday") == (0, [False, True, False])
    assert night("kill -ABRT $$", "wednesday", "--known", "monday")[0] == 1
    assert night(SOUND, "thursday", "--known", "monday") == (0, [False, False, True])
    assert night(SOUND, "monday") == (0, [False, False, True])
    assert night(SOUND, "friday", "--known", "monday") == (0, [False, False, True])
    assert night(MISCOMPILE, "saturday", "--known", "monday") == (1, [True, False, False])


def test_a_known_finding_is_handed_on_without_a_new_hit_and_under_any_path():
    Path("mine.py").write_text((ROOT / "examples/subtraction.py").read_text())
    assert run("--rewrite", "mine.py:commute", "--ops", "arith.subi", out="monday").code == 1
    run("--rewrite", "./mine.py:commute", "--ops", "arith.addi", "--known", "monday", out="tuesday")
    assert findings("tuesday").keys() == findings("monday").keys()
    assert run("--rewrite", "./mine.py:commute", "--ops", "arith.subi", "--known", "tuesday").code == 0
    for finding in read_folder(Path("monday")).findings:
        assert irfuzz_process(*shlex.split(finding.command)[1:], cwd=finding.folder).code == 1


def test_a_tools_own_rewrite_is_reported_with_a_file_that_needs_no_irfuzz(mlir_opt):
    run("--tool", mlir_opt, "--rewrite", "fuse-consumer")
    finding = next(each for each in read_folder(Path("out")).findings if each.reproducer.kind == "invalid-ir")
    (command,) = re.findall(r"```sh\n(.*)", irfuzz("report", finding.folder, "--format", "markdown").out)
    ended = subprocess.run(shlex.split(command), cwd=finding.folder, capture_output=True, text=True)
    assert command.startswith(mlir_opt) and finding.reproducer.problem.message in ended.stderr


def test_a_target_that_changes_nothing_is_no_pass():
    Path("mine.py").write_text("def idle(op, rewriter):\n    print('chatter')")
    ended = run("--rewrite", "mine.py:idle", programs=5)
    ended.assert_refused("changed none")
    assert ended.json["programs"] == 5
    assert run("--rewrite", "operation-equivalence", out="other").code == 0


def test_bad_input_is_one_message_and_makes_no_folder():
    run("--tool", "./absent").assert_refused("./absent")
    run("--passes=--cse").assert_refused("--tool")
    run("--known", "absent").assert_refused("absent")
    run("--from", "absent").assert_refused("absent")
    run("--ops", "arith.nope").assert_refused("arith.nope")
    assert not Path("out").exists()
    Path("out").touch()
    run().assert_refused("not a folder")
