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
