import shlex
from dataclasses import dataclass

import pytest

from fuzz.targets.select import make_target
from fuzz.tools.reading import Reader
from fuzz.triage import recognise, triage
from oracles.effort import FUZZ
from oracles.judge import judge
from oracles.outcome import Outcome, Problem

NARROWING = "--arith-int-range-narrowing=int-bitwidths-supported=8"


def round_trip(cast, type):
    return f"""func.func @{cast}_{type}(%x: index, %y: index) -> index {{
      %s = arith.addi %x, %y : index
      %n = arith.{cast} %s : index to {type}
      %r = arith.{cast} %n : {type} to index
      return %r : index
    }}"""


def on_a_byte(feeder, user, result="i32"):
    """`user` works on `%x`, which `feeder` keeps within 0 to 255."""
    return f"""func.func @f(%a: i32, %b: i8) -> {result} {{
      %m = arith.constant 255 : i32
      %k = arith.constant 17 : i32
      %x = arith.{feeder}
      %r = arith.{user} %x, %k : i32
      return %r : {result}
    }}"""


MASKED, EXTENDED = "andi %a, %m : i32", "extui %b : i8 to i32"


@pytest.fixture(scope="module")
def failing(mlir_opt):
    def failing(text, flags):
        program = Reader(mlir_opt).read_text(text, "test.mlir")[0].module
        target = make_target(mlir_opt, shlex.split(flags))
        return program, target, judge(program, target.apply([program])[0]).problem

    return failing


@pytest.fixture(scope="module")
def finding(failing):
    return lambda text, flags, **options: triage(*failing(text, flags), FUZZ, **options)


def test_one_bug_has_one_id_and_one_text_whatever_the_widths_and_the_pipeline(finding):
    one = finding(round_trip("index_cast", "i16"), "--canonicalize")
    other = finding(round_trip("index_cast", "i5"), "--cse --canonicalize=top-down=false --sccp")
    assert (one.id, one.before, one.passes) == (other.id, other.before, other.passes)
    assert (one.kind, one.ops, one.passes, one.unstable) == ("miscompile", 3, ("--canonicalize",), False)
    assert "arith.addi" in one.original
    assert "index_cast" not in one.after


def test_the_steps_of_a_witness_name_lines_of_the_reproducer(finding):
    found = finding(round_trip("index_cast", "i16"), "--canonicalize")
    lines, steps = found.before.splitlines(), found.problem.witness.before_steps
    assert len(steps) == 2
    assert all(step.op in lines[step.line - 1] for step in steps)


def test_a_repeat_is_recognised_and_another_bug_of_that_pass_is_not(finding, failing):
    known = [finding(round_trip("index_cast", "i16"), "--canonicalize").fingerprint]
    assert recognise(*failing(round_trip("index_cast", "i32"), "--canonicalize"), known) == known[0]
    other = finding(round_trip("index_castui", "i16"), "--canonicalize", known=known)
    assert other.id != known[0].id


def test_a_faulty_pattern_is_one_finding_under_every_pass_that_runs_it(finding):
    text = round_trip("index_cast", "i16")
    direct, named = finding(text, "--canonicalize"), finding(text, "--inline")
    assert (named.id, named.passes) == (direct.id, ("--inline",))
    assert finding(text, "--inline", whole_tool=True).passes == ("--canonicalize",)
    assert finding(text, "--inline", known=[direct.fingerprint]) == direct.fingerprint


def test_what_feeds_a_fault_and_which_op_of_a_class_shows_it_do_not_matter(finding):
    compares = {finding(on_a_byte(feeder, "cmpi sgt,", "i1"), NARROWING).id for feeder in (MASKED, EXTENDED)}
    signed = {finding(on_a_byte(MASKED, op), NARROWING).id for op in ("maxsi", "divsi", "remsi")}
    assert len(compares) == len(signed) == 1
    assert compares != signed


def test_where_a_class_of_ops_will_do_the_reproducer_has_the_first(finding):
    assert "arith.maxsi" in finding(on_a_byte(MASKED, "divsi"), NARROWING).before


def in_a_loop(body, loop="scf.for %i = %lo to %hi step %step"):
    return f"""func.func @f(%lo: index, %hi: index, %step: index, %x: i8, %y: i8, %m: memref<1xi8>) {{
      {loop} {{ {body} }}
      return
    }}"""


def test_a_hoisted_division_is_one_finding_in_any_loop(finding):
    loops = ("scf.for %i = %lo to %hi step %step", "affine.for %i = 0 to %hi")
    texts = [in_a_loop(f"%r = arith.{op} %x, %y : i8", loop) for op, loop in zip(("remsi", "remui"), loops)]
    assert len({finding(text, "--loop-invariant-code-motion").id for text in texts}) == 1


def test_a_fault_in_one_op_is_one_finding_whether_or_not_its_loop_runs(finding):
    flag = "--scf-for-loop-range-folding"
    bounds = "%a = arith.constant 0 : index %b = arith.constant {} : index scf.for %i = %a to %b step %step"
    texts = [in_a_loop("%r = arith.muli %i, %hi : index", bounds.format(end)) for end in (0, 4)]
    assert len({finding(text, flag).id for text in texts}) == 1


def test_a_hoisted_division_hides_no_hoisted_store(finding):
    flag, loop = "--affine-loop-invariant-code-motion", "affine.for %i = 0 to %hi"
    division = finding(in_a_loop("%r = arith.divsi %x, %y : i8", loop), flag)
    nest = in_a_loop(f"{loop} {{ affine.store %x, %m[%j] : memref<1xi8> }}", "affine.for %j = 0 to 1")
    assert finding(nest, flag, known=[division.fingerprint]).id != division.id


def test_a_pipeline_is_blamed_on_its_first_wrong_pass_with_the_input_that_it_was_handed(finding):
    text = """func.func @f(%x: index) -> index {
      %m = memref.alloca() : memref<i16>
      %n = arith.index_cast %x : index to i16
      memref.store %n, %m[] : memref<i16>
      %l = memref.load %m[] : memref<i16>
      %r = arith.index_cast %l : i16 to index
      return %r : index
    }"""
    found = finding(text, "--mem2reg --canonicalize")
    assert (found.passes, found.ops) == (("--canonicalize",), 3)


def test_without_minimising_the_program_stays_and_hides_no_other_bug(finding, failing):
    rough = finding(round_trip("index_cast", "i16"), "--canonicalize", minimise=False)
    assert rough.ops == 4
    other = failing(round_trip("index_castui", "i8"), "--canonicalize")
    assert recognise(*other, [rough.fingerprint]) is None
    assert triage(*other, FUZZ, minimise=False, known=[rough.fingerprint]) == rough.fingerprint


@dataclass(frozen=True)
class Crashing:
    """Crashes on a module of at least so many functions."""

    rewrite: str
    frames: str
    functions: int = 1
    tool = None
    passes = ()

    @property
    def problem(self):
        return Problem("crash", "process", "it crashes", self.frames)

    def apply(self, programs):
        return [
            Outcome(problem=self.problem if len(list(p.body)) >= self.functions else None) for p in programs
        ]


@pytest.fixture(scope="module")
def batch(mlir_opt):
    return [Reader(mlir_opt).read_text(round_trip("index_cast", t), "x")[0].module for t in ("i8", "i16")]


@pytest.mark.parametrize(
    ("frames", "findings"),
    [("mlir::intrange::inferCeilDivS", 1), ("mlir::PatternApplicator::matchAndRewrite", 2), ("SIGSEGV", 2)],
)
def test_a_crash_is_known_by_its_frames_unless_they_say_nothing(batch, frames, findings):
    targets = [Crashing(name, frames) for name in ("one", "other")]
    assert len({triage(batch[0], target, target.problem, FUZZ).id for target in targets}) == findings


def test_a_failure_that_needs_its_batch_is_unstable_and_one_that_does_not_recur_is_dropped(batch):
    target = Crashing("one", "SIGSEGV", functions=2)
    found = triage(batch[0], target, target.problem, FUZZ, batch=batch)
    assert found.unstable
    assert found.before.count("func.func") == 2
    assert triage(batch[0], target, target.problem, FUZZ, batch=batch[:1]) is None
