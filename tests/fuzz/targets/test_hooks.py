import subprocess

import pytest

from fuzz.generator import Options, generate
from fuzz.targets.hooks import hook_target, hooks_offered
from fuzz.tools.reading import Reader
from ircore import InputError
from oracles.judge import judge
from tests.fuzz.tools.fakes import script

LOAD_OVER_STORE = """func.func @f(%x: i32, %m: memref<i32>) -> i32 {
  memref.store %x, %m[] : memref<i32>
  %0 = memref.load %m[] : memref<i32>
  return %0 : i32
}"""
PURE_CHAIN = """func.func @f(%x: i32) -> (i32, i32) {
  %0 = arith.xori %x, %x : i32
  %1 = arith.addi %x, %x : i32
  %2 = arith.muli %1, %x : i32
  return %2, %x : i32, i32
}"""
USE_LISTED_FIRST = """func.func @f(%x: i32) -> i32 {
  cf.br ^define
^use:
  return %0 : i32
^define:
  %0 = arith.addi %x, %x : i32
  cf.br ^use
}"""
NEST = """#same = affine_map<(i) -> (i)>
func.func @f(%in: tensor<4xi32>, %out: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 4 : index
  %made = scf.for %i = %c0 to %end step %c2 iter_args(%t = %out) -> tensor<4xi32> {
    %tile = tensor.extract_slice %in[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %next = tensor.insert_slice %tile into %t[%i] [2] [1] : tensor<2xi32> into tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  %late = arith.addi %x, %x : i32
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%made : tensor<4xi32>) outs(%in : tensor<4xi32>) {
  ^bb0(%e: i32, %o: i32):
    %v = arith.addi %e, %late : i32
    linalg.yield %v : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}"""
MARKERS = ["split-block", "move-op", "inline-block", "replace-op", "erase-op", "clone-op"]


@pytest.fixture
def tried(mlir_opt):
    def tried(rewrite, text, tool=mlir_opt):
        program = Reader(mlir_opt).read_text(text, "test.mlir")[0].module
        (outcome,) = hook_target(tool, rewrite).apply([program])
        return outcome, judge(program, outcome)

    return tried


def editing(folder, edit):
    return script(folder, f"mlir-opt-22 \"$@\" | sed '{edit}'")


@pytest.mark.parametrize("rewrite", MARKERS)
def test_our_rewriter_predicts_the_log_and_the_ir(mlir_opt, rewrite):
    programs = generate(Options(), 0, 60, "move-op")
    outcomes = hook_target(mlir_opt, rewrite).apply(programs)
    assert [outcome.problem for outcome in outcomes if outcome.problem or outcome.rejected] == []
    assert sum(judge(*pair).changed for pair in zip(programs, outcomes)) > 30


def test_cloning_an_empty_region_crashes_a_listening_rewriter(tried):
    conditional = "func.func @f(%c: i1) {\n scf.if %c {\n vector.print %c : i1\n }\n return\n}"
    assert "cloneRegionBefore" in tried("clone-region", conditional)[1].problem.signature
    _, both_arms = tried(
        "clone-region", conditional.replace(" }\n", " } else {\n vector.print %c : i1\n }\n")
    )
    assert both_arms.changed and both_arms.problem is None


@pytest.mark.parametrize(
    ("edit", "signature"),
    [
        ("/^notifyBlockInserted/d", "notifyBlockInserted became notifyOperationInserted"),
        ("s/was last in block/previous = u.x/", "notifyOperationInserted became notifyOperationInserted"),
        ('s/"test.new_op"/"test.other_op"/', "wrong IR"),
    ],
)
def test_a_wrong_log_or_result_is_found(tried, tmp_path, edit, signature):
    problem = tried("split-block", PURE_CHAIN, editing(tmp_path, edit))[1].problem
    assert (problem.kind, problem.signature) == ("notification", signature)


@pytest.mark.parametrize("rewrite", ["move-operation-dependencies", "move-value-definitions"])
def test_a_pure_slice_moves(tried, rewrite):
    outcome, judgement = tried(rewrite, PURE_CHAIN)
    assert judgement.changed and judgement.problem is None and "irfuzz" not in str(outcome.after)


def test_only_moving_dependencies_reorders_effects(tried):
    assert tried("move-operation-dependencies", LOAD_OVER_STORE)[1].problem.kind == "miscompile"
    outcome, judgement = tried("move-value-definitions", LOAD_OVER_STORE)
    assert outcome.refusal and judgement.problem is None


def test_a_move_that_does_nothing_breaks_its_promise(tried, tmp_path):
    idle = script(tmp_path, 'sed /move_operand_deps/d | mlir-opt-22 "$@"')
    assert tried("move-operation-dependencies", PURE_CHAIN, idle)[1].problem.oracle == "promise"


def test_equivalence_fails_on_a_use_that_is_listed_first(tried, tmp_path):
    assert tried("operation-equivalence", PURE_CHAIN)[1].problem is None
    assert (
        tried("operation-equivalence", USE_LISTED_FIRST)[1].problem.message == "identical IR compares unequal"
    )
    lenient = editing(tmp_path, "s/NOT equals/equals/")
    assert (
        tried("operation-equivalence", PURE_CHAIN, lenient)[1].problem.message
        == "different IR compares equal"
    )


def test_fusion_is_judged_on_exact_tilings_only(tried):
    _, right = tried("fuse-consumer", NEST.replace("%e, %late", "%e, %x"))
    assert right.changed and right.problem is None
    late_capture = NEST.replace("arith.addi %x, %x : i32", "tensor.extract %made[%c2] : tensor<4xi32>")
    assert tried("fuse-consumer", late_capture)[1].problem.oracle == "dominance"
    for broken in (NEST.replace("constant 4 :", "constant 2 :"), NEST.replace("into %t[", "into %out[")):
        assert "no place" in tried("fuse-consumer", broken)[0].refusal


def test_a_staged_program_runs_without_irfuzz(mlir_opt):
    program = Reader(mlir_opt).read_text(LOAD_OVER_STORE, "test.mlir")[0].module
    text = hook_target(mlir_opt, "move-operation-dependencies").staged(program)
    flags = text.partition("\n")[0].split()[4:]
    printed = subprocess.run(
        [mlir_opt, *flags], input=text, capture_output=True, text=True, check=True
    ).stdout
    assert printed.index("memref.load") < printed.index("memref.store")


def test_a_pass_stands_for_cse(tried):
    assert tried("cse", PURE_CHAIN)[1].changed


def test_older_tools_have_fewer_hooks(need):
    assert hooks_offered(need("mlir-opt-16")) == ["operation-equivalence"]
    assert set(hooks_offered(need("mlir-opt-19"))) == {*MARKERS, "clone-region", "operation-equivalence"}
    with pytest.raises(
        InputError, match=r"mlir-opt-19 has no hook for fuse-consumer: it needs .*fuse_consumer"
    ):
        hook_target("mlir-opt-19", "fuse-consumer")


@pytest.mark.parametrize(
    ("name", "hint"), [("split-blok", "did you mean split-block"), ("move-block", "move-op")]
)
def test_a_rewrite_without_a_hook_is_bad_input(name, hint):
    with pytest.raises(InputError, match=hint):
        hook_target("mlir-opt-22", name)
