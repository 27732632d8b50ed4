import pickle

import pytest

from fuzz.generator import Options, generate
from fuzz.plugins import load
from fuzz.targets import user
from fuzz.targets.rewrite import RIGHT_REWRITES, RewriteTarget
from fuzz.tools.tool import Tool
from ircore import InputError, parse_module
from oracles.judge import judge
from oracles.verifier import verify

PROGRAM = """
"func.func"() <{sym_name = "f", function_type = (i32, i32) -> i32}> ({
^entry(%x: i32, %y: i32):
  %0 = "arith.subi"(%x, %y) : (i32, i32) -> i32
  "func.return"(%0) : (i32) -> ()
}) : () -> ()
"""


@pytest.mark.parametrize("name", RIGHT_REWRITES)
def test_a_right_rewrite_fires_and_is_sound(name):
    programs = generate(Options(), 1, 60, focus=name)
    texts = list(map(str, programs))
    judgements = list(map(judge, programs, RewriteTarget(name).apply(programs)))
    assert [judgement.problem for judgement in judgements if judgement.problem] == []
    assert name == "operation-equivalence" or sum(judgement.changed for judgement in judgements) >= 18
    assert list(map(str, programs)) == texts


@pytest.mark.parametrize("name", RIGHT_REWRITES[:-1])
def test_mlir_accepts_the_output_and_a_saved_program_replays(name, mlir_opt):
    programs = generate(Options(), 2, 20, focus=name) + generate(Options(), 2, 20)
    outputs = [outcome.after for outcome in RewriteTarget(name).apply(programs)]
    assert all(Tool(mlir_opt).accepts(outputs))
    again = RewriteTarget(name).apply([parse_module(str(program)) for program in programs])
    assert [str(outcome.after) for outcome in again] == list(map(str, outputs))


KNOTS = """
"func.func"() <{sym_name = "f", function_type = (i1) -> ()}> ({
^entry(%c: i1):
  "u.graph"() ({
    %a = "arith.extf"(%b) : (f16) -> f32
    %b = "arith.truncf"(%a) : (f32) -> f16
  }) : () -> ()
  "func.return"() : () -> ()
^dead:
  %wide = "arith.extf"(%late) : (f16) -> f32
  %back = "arith.truncf"(%wide) : (f32) -> f16
  "scf.if"(%c) ({ "u.use"(%back) : (f16) -> () "scf.yield"() : () -> () }, {}) : (i1) -> ()
  %late = "arith.addf"(%late, %late) : (f16, f16) -> f16
  "cf.br"(%late)[^loop] : (f16) -> ()
^loop(%x: f16):
  "cf.br"()[^dead] : () -> ()
}) : () -> ()
"""


@pytest.mark.parametrize("name", RIGHT_REWRITES)
def test_uses_before_definitions_trip_no_right_rewrite(name):
    program = parse_module(KNOTS)
    assert verify(program) is None
    assert judge(program, *RewriteTarget(name).apply([program])).problem is None


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'split-block'"):
        RewriteTarget("split-blok")


@pytest.fixture
def target(tmp_path):
    def target(statement):
        lines = [
            "import sys, time",
            "def mine(op, rewriter):",
            '  if op.name == "arith.subi":',
            f"    {statement}",
        ]
        (tmp_path / "mine.py").write_text("\n".join(lines))
        return RewriteTarget(f"{tmp_path / 'mine.py'}:mine")

    return target


def problem_of(target):
    program = parse_module(PROGRAM)
    return judge(program, *target.apply([program])).problem


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("rewriter.replace_op(op, op.operands[:1])", "miscompile", "result 0"),
        ("rewriter.move_op_after(op, op.next)", "invalid-ir", "terminator"),
        ("op.set_operands(op.operands[::-1])", "notification", "behind the rewriter's back"),
        ("rewriter.clone(op); return False", "notification", "changed the IR, then failed"),
        ("{}['key']", "crash", "mine.py:4: 'key'"),
        ("sys.exit(0)", "crash", "SystemExit"),
        ("mine(op, rewriter)", "crash", "RecursionError"),
        ("rewriter.erase_op(op)", "crash", "still used by 'func.return'"),
        ("op.operands[0].uses.clear()", "invalid-ir", "use list"),
        ("op.operands[0].uses[op, 7] = None", "invalid-ir", "use list"),
        ("op.next = op", "invalid-ir", "holds an op twice"),
        ("op.operands = [None]", "invalid-ir", "`operands` must be a tuple of Value"),
        ("op.attributes = {}", "invalid-ir", "`attributes`"),
        ("op.result.type = 'i32'", "invalid-ir", "must be a Type"),
    ],
)
def test_a_users_mistake_is_a_finding(target, statement, kind, message):
    problem = problem_of(target(statement))
    assert problem.kind == kind
    assert message in problem.message


@pytest.mark.parametrize("statement", ["while True: pass", "time.sleep(5)"])
def test_a_hang_is_a_finding_and_ends_the_batch(target, statement, monkeypatch):
    monkeypatch.setattr(user, "SECONDS", 0.2)
    first, second = target(statement).apply([parse_module(PROGRAM)] * 2)
    assert first.problem.kind == "hang"
    assert "mine.py:4" in first.problem.detail[-1]
    assert second.rejected


def test_a_users_prints_stay_out_of_stdout(target, capsys):
    assert problem_of(target("print('hello')")) is None
    assert capsys.readouterr() == ("", "hello\n")


def test_the_target_travels_without_its_file(target, tmp_path):
    travelling = pickle.dumps(target("1 / 0"))
    (tmp_path / "mine.py").unlink()
    load.cache_clear()
    assert "ZeroDivisionError" in problem_of(pickle.loads(travelling)).message


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "gone.py:f", "gone.py: No such file"),
        ("", "mine.py", "write FILE.py:FUNCTION"),
        ("f = 1", "mine.py:f", "defines no function 'f'"),
        ("def f(op): pass", "mine.py:f", r"\(op, rewriter\)"),
        ("\ndef f(:", "mine.py:f", "mine.py:2: "),
        ("\0", "mine.py:f", "null bytes"),
        ("\n\nimport no_such_module", "mine.py:f", "mine.py:3: ModuleNotFoundError"),
    ],
)
def test_a_file_that_cannot_serve_is_bad_input(tmp_path, source, name, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        RewriteTarget(str(tmp_path / name))
