import math
from dataclasses import dataclass, field

import pytest

from benchmarks.burying import buried
from fuzz.minimiser.shrinker import Shrinker
from ircore import parse_module, print_op
from ircore.symbols import count_ops
from oracles.verifier import verify

NEEDLE = """
"func.func"() <{sym_name = "needle", function_type = (i32, i32) -> i32}> ({
^bb0(%a: i32, %b: i32):
  %low, %high = "arith.mulsi_extended"(%a, %b) : (i32, i32) -> (i32, i32)
  "func.return"(%high) : (i32) -> ()
}) : () -> ()
"""

FOREIGN = """
"hw.unit"() <{sym_name = "top", function_type = (!hw.wire, !hw.wire) -> !hw.wire}> ({
^bb0(%a: !hw.wire, %b: !hw.wire):
  %0 = "hw.and"(%a, %b) {note = "x"} : (!hw.wire, !hw.wire) -> !hw.wire
  %1 = "hw.repeat"(%0) ({
  ^bb1(%c: !hw.wire):
    %2 = "hw.not"(%c) : (!hw.wire) -> !hw.wire
    %3 = "hw.latch"(%2, %b) <{delay = 77 : i64, edge = "up"}> : (!hw.wire, !hw.wire) -> !hw.wire
    %4 = "hw.or"(%3, %a) : (!hw.wire, !hw.wire) -> !hw.wire
    "hw.next"(%4) : (!hw.wire) -> ()
  }) : (!hw.wire) -> !hw.wire
  "hw.output"(%1) : (!hw.wire) -> ()
}) : () -> ()
"hw.unit"() <{sym_name = "spare"}> ({ "hw.output"() : () -> () }) : () -> ()
"""


@dataclass
class Asking:
    test: object
    batched: bool = False
    jobs: int = 1
    asked: list = field(default_factory=list)

    def __call__(self, programs):
        self.asked += programs
        return [self.test(program) for program in programs]


def uses_needle(program):
    return any(op.name == "arith.mulsi_extended" and op.results[1].uses for op in program.walk())


def shrunk(program, test, **options):
    predicate = Asking(test, **options)
    return Shrinker(program, predicate).shrink(), predicate.asked


@pytest.mark.parametrize("batched", [False, True])
def test_equal_bugs_reach_the_same_text(batched):
    programs = [buried(parse_module(NEEDLE), 120, seed) for seed in range(4)]
    results = [shrunk(program, uses_needle, batched=batched)[0] for program in programs]
    assert len(set(map(print_op, results))) == 1
    assert count_ops(results[0]) == 2


def test_asks_only_about_valid_programs_and_never_twice():
    program = buried(parse_module(NEEDLE), 200, seed=0)
    text = print_op(program)
    _, asked = shrunk(program, uses_needle)
    assert not any(map(verify, asked))
    assert len(set(map(print_op, asked))) == len(asked)
    assert print_op(program) == text


def test_calls_grow_with_the_logarithm_of_the_size():
    small, large = (len(shrunk(buried(parse_module(NEEDLE), n, 1), uses_needle)[1]) for n in (200, 2000))
    assert large <= small + 8 * math.log2(10)


def test_asking_ahead_does_not_change_the_result():
    def test(program):
        names = [op.name for op in program.walk()]
        return uses_needle(program) and names.count("arith.subi") > 2 and "scf.for" in names

    program = buried(parse_module(NEEDLE), 150, seed=2)
    assert test(program)
    assert print_op(shrunk(program, test)[0]) == print_op(shrunk(program, test, jobs=3)[0])


def test_an_unknown_dialect_shrinks_by_structure_alone():
    result, _ = shrunk(parse_module(FOREIGN), lambda program: "delay" in print_op(program))
    (latch,) = (op for op in result.walk() if op.name == "hw.latch")
    assert (latch.properties.text, latch.operands) == ("{delay = 0 : i64}", ())
    assert count_ops(result) <= 2


def test_a_shrinker_that_must_stop_leaves_the_program_as_large_as_it_was():
    program = buried(parse_module(NEEDLE), 50, seed=0)
    assert count_ops(Shrinker(program, Asking(uses_needle), must_stop=lambda: True).shrink()) == count_ops(
        program
    )
