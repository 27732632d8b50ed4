import os

import pytest

from tests.commands import MISCOMPILE, irfuzz, script, wrapped_tool
from tests.findings import reproducer, write_campaign


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_finding_fails_on_one_build_and_is_fixed_on_another(tmp_path, mlir_opt, monkeypatch):
    wrapped_tool(tmp_path, mlir_opt, MISCOMPILE)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (folder,) = write_campaign(tmp_path / "out", [reproducer(tool="my-opt")])

    fixed = irfuzz("replay", "out", "--tool", mlir_opt, "--json")
    assert (fixed.code, fixed.json["findings"][0]["status"]) == (0, "fixed")
    assert irfuzz("report", "out", "--format", "json").json["fixed"] == [folder.name]

    for path in ("out", folder):
        failing = irfuzz("replay", path)
        assert failing.code == 1 and "still fails" in failing.out
    assert irfuzz("report", "out", "--format", "json").json["fixed"] == []


@pytest.mark.parametrize("tool", ["./spy-opt", "{folder}/spy-opt", "spy", "spy-opt --x"])
def test_a_program_that_only_the_finding_names_is_not_run(tmp_path, monkeypatch, tool):
    for name in ("spy", "spy-opt"):
        script(tmp_path / name, f"touch {tmp_path}/ran")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    write_campaign(tmp_path / "out", [reproducer(tool=tool.format(folder=tmp_path))])
    irfuzz("replay", "out").assert_refused("--tool")
    assert not (tmp_path / "ran").exists()


def test_a_python_file_runs_only_if_the_user_names_it(tmp_path):
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()\ndef rewrite(op, rewriter): pass")
    write_campaign(tmp_path / "out", [reproducer(tool=None, passes=(), rewrite="mine.py:rewrite")])
    irfuzz("replay", "out").assert_refused("--rewrite mine.py:rewrite")
    assert not (tmp_path / "ran").exists()
    assert irfuzz("replay", "out", "--rewrite", "mine.py:rewrite").code == 0
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("passes", [("--load-pass-plugin=x.so",), ("-o", "x"), ("--o=x",), ("@flags",)])
def test_flags_that_load_or_write_a_file_are_not_passed_on(tmp_path, mlir_opt, passes):
    write_campaign(tmp_path / "out", [reproducer(passes=passes)])
    irfuzz("replay", "out").assert_refused("--passes")


@pytest.mark.parametrize(
    "flag", ["--convert-scf-to-cf", "--affine-loop-tile=tile-size=2", "--test-scf-for-utils"]
)
def test_ordinary_passes_are(tmp_path, mlir_opt, flag):
    write_campaign(tmp_path / "out", [reproducer(flag)])
    assert irfuzz("replay", "out").code == 0


def test_what_a_build_cannot_run_is_not_called_fixed(tmp_path, mlir_opt):
    write_campaign(tmp_path / "a", [reproducer("--no-such-pass")])
    irfuzz("replay", "a").assert_refused("no-such-pass")
    write_campaign(tmp_path / "b", [reproducer(before="func.func @f( {")])
    irfuzz("replay", "b").assert_refused("before.mlir:1")


def test_a_python_file_is_the_users_copy_wherever_the_campaign_ran(tmp_path):
    (tmp_path / "mine.py").write_text("def rewrite(op, rewriter): pass")
    write_campaign(tmp_path / "out", [reproducer(tool=None, passes=(), rewrite="/ci/mine.py:rewrite")])
    assert (
        "no longer fails in ./mine.py:rewrite"
        in irfuzz("replay", "out", "--rewrite", "./mine.py:rewrite").out
    )
    irfuzz("replay", "out", "--rewrite", "mine.py:other").assert_refused("--rewrite")


THROUGH_INDEX = """
def rewrite(op, rewriter):
    inner = op.operands[0].defining_op if op.name == "arith.index_cast" else None
    if inner and inner.name == op.name and str(op.result.type) == "i64":
        rewriter.replace_op(op, [inner.operands[0]])
"""


def test_a_setting_does_not_fix_a_finding_of_another_index_width(tmp_path):
    (tmp_path / "mine.py").write_text(THROUGH_INDEX)
    target = "--rewrite", "mine.py:rewrite"
    flags = "--ops arith.index_cast --types i64,index --index-bits 32 --programs 30 --seed 1 --jobs 1"
    assert irfuzz("run", *target, *flags.split()).code == 1
    (tmp_path / "irfuzz.toml").write_text("index-bits = 64")
    assert irfuzz("replay", "irfuzz-out", *target).code == 1
    assert irfuzz("replay", "irfuzz-out", *target, "--index-bits", "64").code == 0


def test_a_run_says_which_findings_it_did_not_retest(tmp_path):
    write_campaign(tmp_path / "out", [reproducer()])
    ended = irfuzz(
        "run", "--rewrite", "cse", "--programs", "10", "--seed", "2", "--jobs", "1", "--out", "out"
    )
    assert ended.code == 0 and "1 of the new: from earlier runs, not retested" in ended.out
