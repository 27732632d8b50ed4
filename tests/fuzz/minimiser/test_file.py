import pytest

from benchmarks.burying import buried
from fuzz.minimiser import minimise_file
from fuzz.targets.select import make_target
from fuzz.tools.reading import Reader
from ircore import InputError, print_op

SOURCE = """func.func @long_name(%x: index, %y: i32) -> (index, i32) {
  %k = arith.constant 3 : i32
  %m = arith.muli %y, %k : i32
  %n = arith.index_cast %x : index to i16
  %r = arith.index_cast %n : i16 to index
  return %r, %m : index, i32
}
"""
ROUND_TRIP = """// RUN: mlir-opt-22 %s --canonicalize
func.func @f(%arg0: index) -> index {
  %0 = arith.index_cast %arg0 : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}
"""


@pytest.fixture
def minimise(tmp_path, mlir_opt):
    def minimise(subject, text=SOURCE, out="out.mlir", **options):
        (tmp_path / "in.mlir").write_text(text)
        try:
            return minimise_file(tmp_path / "in.mlir", tmp_path / out, subject, Reader(mlir_opt), **options)
        finally:
            assert (tmp_path / "in.mlir").read_text() == text

    return minimise


def test_a_buried_miscompile_comes_back_with_its_pass(minimise, mlir_opt, tmp_path):
    program = buried(Reader(mlir_opt).read_text(SOURCE, "x")[0].module, 100, seed=0)
    target = make_target(mlir_opt, ["--cse", "--canonicalize=top-down=false", "--symbol-dce"])
    result = minimise(target, print_op(program))
    assert result.text == (tmp_path / "out.mlir").read_text() == ROUND_TRIP
    assert (result.ops_after, result.problem.kind, result.passes) == (3, "miscompile", ("--canonicalize",))


def test_the_first_function_keeps_its_bug_though_the_second_has_a_smaller_one(minimise, mlir_opt):
    first = """func.func @first(%x: i8) -> i8 {
      %k = arith.constant 100 : i8
      %a = arith.addi %x, %k overflow<nsw> : i8
      %b = arith.addi %a, %k overflow<nsw> : i8
      return %b : i8
    }
    """
    text = minimise(make_target(mlir_opt, ["--canonicalize"]), first + SOURCE).text
    assert "overflow<nsw>" in text
    assert "index_cast" not in text


def test_a_test_may_look_for_custom_syntax(minimise):
    result = minimise("grep -q '= arith.muli %'")
    assert result.text.startswith("// RUN: grep -q '= arith.muli %' %s\nfunc.func @f(")
    assert (result.ops_before, result.ops_after) == (5, 2)


def test_a_test_may_look_for_the_generic_form(minimise, mlir_opt):
    generic = print_op(Reader(mlir_opt).read_text(SOURCE, "x")[0].module)
    assert minimise("""grep -q '"arith.muli"('""", generic).ops_after == 2


def test_the_best_result_is_on_disk_when_interrupted(minimise, tmp_path):
    def interrupt(progress):
        if 0 < progress.ops_after < 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        minimise("grep -q arith.muli", on_progress=interrupt)
    text = (tmp_path / "out.mlir").read_text()
    assert "= arith.muli" in text
    assert text.count("=") < SOURCE.count("=")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mlir", "out.mlir"]


def test_a_candidate_on_which_the_test_hangs_is_not_interesting(minimise):
    script = (
        """sh -c 'grep -q muli $0 && { grep -q i32 $0 || ! grep -q i16 $0 || sleep 60; } && grep -q i32 $0'"""
    )
    result = minimise(script, timeout=0.5)
    assert result.ops_after == 2
    assert "hung" in result.warnings[0]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("false", "does not fail"),
        ("true", "accepts everything"),
        ("./no-such-test", "cannot run"),
        ("sh -c no-such-test", "cannot run"),
        ("sh -c 'sleep 60'", "hangs"),
        ("sh -c 'mkdir {folder}/once'", "flaky"),
        ("grep -q '%m = '", "value names"),
        ("grep 'open", "quotation"),
    ],
)
def test_a_useless_test_gets_its_cause_named(minimise, tmp_path, command, cause):
    with pytest.raises(InputError, match=cause):
        minimise(command.format(folder=tmp_path), timeout=0.5)


def test_an_input_that_the_target_gets_right_is_refused(minimise, mlir_opt):
    with pytest.raises(InputError, match="does not fail under mlir-opt-22 --cse"):
        minimise(make_target(mlir_opt, ["--cse"]))


def test_the_input_is_not_overwritten_even_through_a_link(minimise, tmp_path):
    (tmp_path / "link.mlir").symlink_to("in.mlir")
    with pytest.raises(InputError, match="never overwritten"):
        minimise("grep -q muli", out="link.mlir")
