from hypothesis import given
from subtraction import cancel

from fuzz.testing import assert_sound, programs


@given(programs(ops=["arith.addi", "arith.subi"]))
def test_cancel_is_sound(program):
    assert_sound(cancel, program)
