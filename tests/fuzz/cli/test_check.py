import re
from pathlib import Path

import pytest

from tests.commands import MISCOMPILE, irfuzz, irfuzz_process, wrapped_tool


def function(name="f", op="arith.muli", type="i8", operands="%a, %b"):
    return (
        f'"func.func"() <{{function_type = ({type}, {type}) -> {type}, sym_name = "{name}"}}> ({{\n'
        f"^bb0(%a: {type}, %b: {type}):\n"
        f'  %0 = "{op}"({operands}) : ({type}, {type}) -> {type}\n'
        f'  "func.return"(%0) : ({type}) -> ()\n'
        "}) : () -> ()\n"
    )


RIGHT, WRONG = function(operands="%b, %a"), function(op="arith.addi")
SPLIT = "// -----\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def check(before, after, *flags):
    return irfuzz("check", write("before.mlir", before), write("after.mlir", after), *flags)


def verdicts(ended):
    return [(function["name"], function["verdict"]) for function in ended.json["functions"]]


@pytest.mark.parametrize(
    ("after", "verdict", "code"),
    [
        (RIGHT, "proved", 0),
        (WRONG, "refuted", 1),
        (function(op="my.mul"), "inconclusive", 3),
        (function(type="i16"), "inconclusive", 3),
        ("", "inconclusive", 3),
        (function(operands="%a, %0"), "invalid", 1),
        ("func.func @f( {", "invalid", 1),
    ],
)
def test_verdicts_and_exit_codes(after, verdict, code):
    ended = check(function(), after, "--json")
    assert (ended.code, ended.json["verdict"], verdicts(ended)) == (code, verdict, [("f", verdict)])
    keys = {"file", "method", "reason", *(("inputs", "before", "after") if verdict == "refuted" else ())}
    assert keys <= ended.json["functions"][0].keys()


def test_a_counterexample_shows_inputs_and_the_line_where_the_sides_part():
    out = check(function(), "// moved down\n" + WRONG).out
    assert re.search(r"argument 0 +-?\d+ \(0x\w\w\)", out)
    assert re.search(r"> line 3 +arith.muli", out) and re.search(r"> line 4 +arith.addi", out)
    assert "\x1b" not in out


def test_a_function_on_one_side_is_named():
    ended = check(function() + function("gone"), RIGHT + function("come"), "--json")
    assert verdicts(ended) == [("f", "proved"), ("gone", "inconclusive"), ("come", "inconclusive")]
    assert ended.code == 3


def test_chunks_pair_by_position():
    ended = check(function() + SPLIT + function(), RIGHT + SPLIT + WRONG, "--json")
    assert verdicts(ended) == [("f", "proved"), ("f", "refuted")]


def test_where_a_chunk_is_missing_only_unique_names_pair():
    before = SPLIT.join([function(), function(op="arith.addi"), function("g")])
    ended = check(before, SPLIT.join([WRONG, function("g")]), "--json")
    assert ended.code == 3
    assert [name for name, verdict in verdicts(ended) if verdict == "proved"] == ["g"]


def test_folders_pair_by_relative_path():
    for name, text in {"a/x/1": function(), "b/x/1": RIGHT, "a/2": RIGHT, "b/3": RIGHT}.items():
        write(f"{name}.mlir", text)
    ended = irfuzz("check", "a", "b", "--json")
    files = {function["file"]: function["verdict"] for function in ended.json["functions"]}
    assert files == {"x/1.mlir": "proved", "2.mlir": "inconclusive", "3.mlir": "inconclusive"}
    assert ended.code == 3


def test_one_malformed_file_does_not_hide_the_others_and_is_no_pass():
    for name, text in {"a/1": function(), "b/1": RIGHT, "a/2": "\n\nnonsense", "b/2": RIGHT}.items():
        write(f"{name}.mlir", text)
    ended = irfuzz("check", "a", "b", "--json")
    ended.assert_refused("2.mlir:3")
    assert (ended.json["verdict"], verdicts(ended)) == ("inconclusive", [("f", "proved")])


def test_bad_input_is_one_message():
    check("\n%0 = nonsense", RIGHT).assert_refused("before.mlir:2")
    check("", "").assert_refused("nothing to compare")
    check(RIGHT, RIGHT, "--index-bits", 0).assert_refused("index-bits")
    check(RIGHT, RIGHT, "--parser", "./absent").assert_refused("./absent")
    check(RIGHT, RIGHT, "--plugin", write("bad.py", "\n1 / 0")).assert_refused("bad.py:2", "ZeroDivision")
    check(RIGHT, RIGHT, "--passes=--cse").assert_refused("--tool")
    irfuzz("check", "before.mlir", "absent.mlir").assert_refused("absent.mlir")
    irfuzz("check", "before.mlir", ".").assert_refused("two files or two folders")
    irfuzz("check", "before.mlir").assert_refused("target")
    irfuzz("check", "-", "-").assert_refused("standard input")


def test_index_bits_sets_the_width():
    before = """func.func @f(%a: i64) -> i64 {
      %0 = arith.index_cast %a : i64 to index
      %1 = arith.index_cast %0 : index to i64
      return %1 : i64
    }"""
    after = "func.func @f(%a: i64) -> i64 { return %a : i64 }"
    assert [check(before, after, *flags).code for flags in ([], ["--index-bits", 32])] == [0, 1]


def test_a_plugin_gives_an_op_a_meaning_and_stdin_is_a_file():
    plugin = """
from ircore.dialects import define
from oracles.semantics import meaning
print("chatter")
define("my.mul", "int, int -> int")
meaning("my.mul")(lambda _, a, b: a * b)
"""
    arguments = ["-", write("after.mlir", function(op="my.mul")), "--plugin", write("my.py", plugin)]
    with open(write("before.mlir", function())) as stdin:
        assert irfuzz_process("check", *arguments, "--json", stdin=stdin).json["verdict"] == "proved"


@pytest.mark.parametrize(
    ("misdeed", "verdict"),
    [(":", "proved"), (MISCOMPILE, "refuted"), ("kill -SEGV $$", "invalid"), ("exit 1", "inconclusive")],
)
def test_files_and_a_target(tmp_path, mlir_opt, misdeed, verdict):
    tool = wrapped_tool(tmp_path, mlir_opt, misdeed)
    files = write("1.mlir", function()), write("2.mlir", function("g", "arith.xori"))
    ended = irfuzz("check", *files, "--tool", tool, "--passes=--cse", "--json")
    assert verdicts(ended) == [("f", verdict), ("g", "proved")]


def test_two_files_are_a_pair_whatever_target_the_settings_name():
    write("irfuzz.toml", 'rewrite = "cse"')
    assert check(function(), WRONG).code == 1
    assert irfuzz("check", "before.mlir").code == 0


def test_a_fault_on_one_module_leaves_the_other_verdicts():
    plugin = write("broken.py", 'from oracles.semantics import meaning\nmeaning("my.op")(lambda *_: 1 / 0)')
    before = write("before.mlir", f"{function()}\n// -----\n{function('g', 'my.op')}")
    after = write("after.mlir", f"{WRONG}\n// -----\n{function('g')}")
    ended = irfuzz_process("check", before, after, "--plugin", plugin, "--json")
    assert (ended.code, verdicts(ended)) == (1, [("f", "refuted")]) and "ZeroDivisionError" in ended.err
