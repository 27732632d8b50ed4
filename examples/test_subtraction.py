from hypothesis import given, settings
from subtraction import to_addition

from fuzz.testing import assert_sound, programs


@settings(deadline=None)
@given(programs(ops=["arith.subi"]))
def test_to_addition_is_sound(program):
    assert_sound(to_addition, program)
