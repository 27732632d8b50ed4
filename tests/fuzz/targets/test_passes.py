import pickle

import pytest

from fuzz.targets.passes import PassTarget
from fuzz.targets.select import make_target
from fuzz.tools import batch, process
from fuzz.tools.tool import Tool
from ircore import InputError, parse_module
from ircore.identical import identical
from ircore.symbols import count_ops, symbol_table
from oracles.verifier import verify
from tests.fuzz.tools.fakes import counting_opt, faulty_opt, function, script

# `--int-range-optimizations` divides by a zero in the range of a difference that is always poison.
CRASHES = """
"func.func"() <{sym_name = "NAME", function_type = () -> ()}> ({
  %zero = "arith.constant"() <{value = 0 : i8}> : () -> i8
  %one = "arith.constant"() <{value = 1 : i8}> : () -> i8
  %0 = "arith.subi"(%zero, %one) <{overflowFlags = #arith.overflow<nuw>}> : (i8, i8) -> i8
  %1 = "arith.ceildivsi"(%0, %0) : (i8, i8) -> i8
  "func.return"() : () -> ()
}) : () -> ()"""

# `--scf-for-loop-peeling` gives `affine.apply` an i32.
BECOMES_INVALID = """
"func.func"() <{sym_name = "peeled", function_type = (i32) -> ()}> ({
^bb0(%n: i32):
  %c = "arith.constant"() <{value = 3 : i32}> : () -> i32
  "scf.for"(%c, %n, %c) ({
  ^bb0(%i: i32):
    "vector.print"(%i) : (i32) -> ()
    "scf.yield"() : () -> ()
  }) : (i32, i32, i32) -> ()
  "func.return"() : () -> ()
}) : () -> ()"""


def programs(count, guilty=()):
    return [function(f"f{i}", "arith.muli" if i in guilty else "arith.addi") for i in range(count)]


def kinds(outcomes):
    return [outcome.problem.kind if outcome.problem else outcome.after and "ok" for outcome in outcomes]


@pytest.mark.parametrize("name", ["mlir-opt-16", "mlir-opt-19", "mlir-opt-22", "iree-opt"])
def test_each_program_gets_its_own_result(need, name):
    before = [*programs(3), function("wrong", "arith.addf")]
    *outcomes, wrong = PassTarget(need(name), ("--cse",)).apply(before)
    assert [list(symbol_table(outcome.after)) for outcome in outcomes] == [["f0"], ["f1"], ["f2"]]
    assert [count_ops(outcome.after) for outcome in outcomes] == [2, 2, 2]
    assert wrong.rejected and "floating-point" in wrong.refusal
    assert identical(before[0], function("f0"))


@pytest.mark.parametrize("flag", ["--cse", "--pass-pipeline=builtin.module(func.func(cse))"])
@pytest.mark.parametrize("names", ["abcdef", "aaaaaa"])
def test_a_batch_takes_one_process(mlir_opt, tmp_path, flag, names):
    tool, runs = counting_opt(tmp_path)
    target = pickle.loads(pickle.dumps(make_target(tool, [flag])))
    runs()
    assert [count_ops(outcome.after) for outcome in target.apply(list(map(function, names)))] == [2] * 6
    assert runs() == 1


@pytest.mark.parametrize("flag", ["--duplicate-function-elimination", "--convert-math-to-funcs"])
def test_passes_that_drop_or_add_symbols_act_as_on_each_alone(mlir_opt, flag):
    target, before = PassTarget(mlir_opt, (flag,)), [function(name, "math.ipowi") for name in "abc"]
    for program, outcome in zip(before, target.apply(before)):
        assert identical(outcome.after, target.apply([program])[0].after)


def test_mlir_16_leaves_no_stale_segment_sizes(need):
    before = parse_module("""
    "func.func"() <{sym_name = "f", function_type = (i1) -> ()}> ({
    ^bb0(%c: i1):
      "cf.br"(%c)[^loop] : (i1) -> ()
    ^loop(%unused: i1):
      "cf.cond_br"(%c, %c)[^loop, ^exit] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i1) -> ()
    ^exit:
      "func.return"() : () -> ()
    }) : () -> ()""")
    (outcome,) = PassTarget(need("mlir-opt-16"), ("--canonicalize",)).apply([before])
    branch = next(op for op in outcome.after.walk() if op.name == "cf.cond_br")
    assert list(map(len, branch.operand_groups())) == [1, 0, 0] and verify(outcome.after) is None


def test_a_real_crash_costs_one_process(mlir_opt, tmp_path):
    tool, runs = counting_opt(tmp_path)
    target, before = make_target(tool, ["--int-range-optimizations"]), programs(40)
    for index in (0, 7, 8, 39):
        before[index] = parse_module(CRASHES.replace("NAME", f"f{index}"))
    runs()
    outcomes = target.apply(before)
    assert kinds(outcomes) == ["crash" if index in (0, 7, 8, 39) else "ok" for index in range(40)]
    assert outcomes[7].problem.signature == "mlir::intrange::inferCeilDivS"
    assert runs() <= 10


def test_invalid_output_is_told_from_a_refusal(mlir_opt):
    before = [function("f"), parse_module(BECOMES_INVALID)]
    fine, invalid = PassTarget(mlir_opt, ("--scf-for-loop-peeling",)).apply(before)
    assert fine.verified and invalid.problem.kind == "invalid-ir"
    assert "affine.apply" in invalid.problem.message and "affine.apply" in str(invalid.after)
    for outcome in PassTarget(mlir_opt, ("--test-pass-failure",)).apply(before):
        assert outcome.refusal and not (outcome.problem or outcome.rejected)


@pytest.mark.parametrize(
    ("fault", "kind", "signature"),
    [
        ("kill -SEGV $$", "crash", "SIGSEGV"),
        ("sleep 1000", "hang", "does not finish"),
        ("yes", "hang", "floods its output"),
        ("dd if=/dev/zero bs=300M count=1 | sleep 1000", "crash", "out of memory"),
        ("printf '\\377\\033[2J rubbish'; exit", "invalid-ir", "the output is not MLIR"),
        ("exit 0", "invalid-ir", "the output is not MLIR"),
    ],
)
def test_a_fault_is_narrowed_to_the_guilty_program(mlir_opt, tmp_path, monkeypatch, fault, kind, signature):
    monkeypatch.setattr(process, "MAX_MEMORY", 250 * 2**20)
    monkeypatch.setattr(batch, "HANG_SECONDS", 1 if "finish" in signature else 60)
    outcomes = PassTarget(faulty_opt(tmp_path, fault), ("--cse",)).apply(programs(3, guilty=[1]))
    assert kinds(outcomes) == ["ok", kind, "ok"]
    assert outcomes[1].problem.signature == signature


def test_a_slow_batch_is_no_hang(mlir_opt, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "HANG_SECONDS", 1)
    tool = faulty_opt(tmp_path, 'case "$input" in *muli*muli*muli*) sleep 1000;; esac')
    assert kinds(PassTarget(tool, ("--cse",)).apply(programs(2, guilty=[0, 1]))) == ["ok", "ok"]


def test_a_tool_that_always_runs_away_is_given_up_on(mlir_opt, tmp_path):
    outcomes = PassTarget(faulty_opt(tmp_path, "yes"), ("--cse",)).apply(programs(8, guilty=range(8)))
    assert kinds(outcomes) == ["hang", "hang", *[None] * 6]
    assert all(outcome.rejected for outcome in outcomes[2:])


def test_a_crash_that_needs_the_whole_batch_is_not_lost(mlir_opt, tmp_path):
    crash = 'case "$* $input" in *split-input*) ;; *f0*f1*) kill -ABRT $$;; esac'
    outcomes = PassTarget(faulty_opt(tmp_path, crash), ("--cse",)).apply(programs(2, guilty=[0]))
    assert kinds(outcomes) == ["crash", "ok"]


@pytest.mark.parametrize(
    ("edit", "oracle"), [('s/muli"(%arg0/muli"(%0/', "dominance"), ("s/muli/mulf/", "verifier")]
)
def test_invalid_output_is_caught_where_the_tool_is_content(mlir_opt, tmp_path, edit, oracle):
    tool = script(
        tmp_path, f'case "$*" in *--cse*) mlir-opt-22 "$@" | sed \'{edit}\';; *) mlir-opt-22 "$@";; esac'
    )
    fine, invalid = PassTarget(tool, ("--cse",)).apply(programs(2, guilty=[1]))
    assert fine.verified and (invalid.problem.kind, invalid.problem.oracle) == ("invalid-ir", oracle)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--canonicalise", "Unknown command line argument"),
        ("canonicalize", "positional"),
        ("--canonicalize=colour=red", "no such option"),
        ("--pass-pipeline=builtin.module(nope)", "does not refer to a registered pass"),
    ],
)
def test_an_unknown_flag_is_bad_input(mlir_opt, flag, cause):
    with pytest.raises(InputError, match=cause):
        make_target(mlir_opt, [flag])
    with pytest.raises(InputError, match=cause):
        PassTarget(mlir_opt, (flag,)).apply(programs(3))


def test_xdsl_takes_passes_in_its_own_way(need):
    tool = need("xdsl-opt", "pip install xdsl")
    before = [*programs(2), function("wrong", "arith.addf")]
    *outcomes, wrong = PassTarget(tool, ("--cse",)).apply(before)
    assert [count_ops(outcome.after) for outcome in outcomes] == [2, 2] and wrong.rejected
    assert Tool(tool).offers("--cse") and Tool(tool).spell(["--cse", "--dce"]) == ["-p", "cse,dce"]
    with pytest.raises(InputError, match="Unrecognized passes"):
        make_target(tool, ["-p", "nope"])
