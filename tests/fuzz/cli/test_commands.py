import subprocess
import sys

import pytest

from ircore import parse_module
from ircore.symbols import is_public
from oracles.verifier import verify
from tests.commands import MISCOMPILE, irfuzz, script, wrapped_tool

BURIED = """func.func @f(%a: i8, %b: i8) -> i8 {
  %0 = arith.xori %a, %b : i8
  %1 = arith.muli %0, %b : i8
  %2 = arith.subi %1, %a : i8
  return %2 : i8
}
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(BURIED)


def test_help_loads_no_heavy_library():
    code = "import sys; from fuzz.cli.app import execute; execute(['--help']); print(*sys.modules)"
    words = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "minimise" in words
    assert not words & {"numpy", "z3", "rich", "networkx", "hypothesis", "distributed", "ircore"}


def test_bad_usage_is_exit_2():
    assert [irfuzz(*words).code for words in ([], ["walk"], ["run", "--jobs", "x"], ["report"])] == [2] * 4


def test_generate_makes_one_valid_module_that_the_seed_decides():
    first, again, other = (irfuzz("generate", "--programs", 5, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    module = parse_module(first)
    assert verify(module) is None
    assert sum(op.name == "func.func" and is_public(op) for op in module.body) >= 5


def test_list_names_rewrites_passes_ops_and_types():
    words = set(irfuzz("list").out.split())
    assert {"split-block", "split-block:silent", "--canonicalize", "arith.addi", "bf16"} <= words


def test_rounding():
    assert irfuzz("rounding", "f16", "f32", "f16").code == 0
    refuted = irfuzz("rounding", "f32", "bf16", "f32", "--json")
    assert (refuted.code, refuted.json["verdict"]) == (1, "refuted") and refuted.json["witness"]["inputs"]
    assert "overflow to infinity" in irfuzz("rounding", "f32", "f16", "f32").out
    irfuzz("rounding", "f32", "f17", "f32").assert_refused("f17")
    irfuzz("rounding", "f32", "f16").assert_refused("three types")


def test_the_rounding_table_fits_80_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = {words[1]: words[2:] for words in map(str.split, irfuzz("rounding").out.splitlines()) if words[2:]}
    assert rows["f32"][:4] == ["=", ".", "!", "!"]


def test_selftest_fails_if_a_fault_is_missed(monkeypatch):
    from fuzz import selftest

    results = [selftest.FaultResult("a:b", "semantics", 3, True), selftest.FaultResult("c:d", "", 99, False)]
    monkeypatch.setattr(selftest, "run_selftest", lambda seed, report: results)
    ended = irfuzz("selftest")
    assert ended.code == 1 and "MISSED" in ended.out and "1 of 2" in ended.out
    del results[1]
    ended = irfuzz("selftest", "--json")
    assert (ended.code, ended.json["faults"][0]["oracle"]) == (0, "semantics")


def test_minimize_with_a_test_command(tmp_path):
    test = script(tmp_path / "test.sh", 'grep -q arith.muli "$1"')
    ended = irfuzz("minimize", "in.mlir", "--test", test, "-o", "out.mlir", "--json")
    assert (ended.code, ended.json["ops_before"]) == (0, 4)
    assert ended.json["ops_after"] <= 2 and ended.json["calls"] > 0
    assert "arith.muli" in (tmp_path / "out.mlir").read_text()


def test_minimise_picks_the_target_that_fails(tmp_path, mlir_opt):
    tool = wrapped_tool(tmp_path, mlir_opt, MISCOMPILE)
    ended = irfuzz(
        "minimise", "in.mlir", "--tool", tool, "--passes=--sccp", "--passes=--cse", "-o", "out.mlir"
    )
    assert ended.code == 0 and "4 to 2 ops" in ended.out and "miscompile" in ended.out


def test_minimise_needs_a_target_or_a_test():
    for flags in ([], ["--test", "true", "--rewrite", "cse"]):
        irfuzz("minimise", "in.mlir", "-o", "out.mlir", *flags).assert_refused("either")
