from hypothesis import find, given, settings

from fuzz.generator.strategies import programs
from ircore.symbols import count_ops
from oracles.verifier import verify


@settings(max_examples=150)
@given(programs())
def test_drawn_programs_are_valid(program):
    assert verify(program) is None


@settings(max_examples=40)
@given(programs(size=6, ops=["arith.xori"], types=["i16"]))
def test_the_strategy_takes_options(program):
    assert {op.name for op in program.walk()[2:]} <= {"arith.xori", "arith.constant", "func.return"}


def test_a_program_shrinks_to_what_matters():
    def captures_a_result(op):
        sources = (value.defining_op for value in op.captured_values())
        return op.name == "scf.if" and any(source and source.operands for source in sources)

    smallest = find(programs(), lambda program: any(map(captures_a_result, program.walk())))
    assert count_ops(smallest) <= 10
