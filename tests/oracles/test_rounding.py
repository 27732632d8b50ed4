import pytest

from ircore import InputError, parse_type
from ircore.float_formats import FORMATS
from oracles.effort import CHECK
from oracles.rounding import check_chain, round_trips


def chain(text):
    return check_chain(*map(parse_type, text.split()), CHECK)


@pytest.mark.parametrize(
    "text", ["f32 f64 f32", "i32 f64 f32", "f32 f64 f16", "i16 f32 i16", "bf16 tf32 bf16"]
)
def test_an_exact_middle_type_can_go(text):
    assert chain(text).verdict == "proved"


@pytest.mark.parametrize(
    "text", ["i64 f64 f32", "f64 f32 f16", "ui64 f32 bf16", "i32 f32 i32", "f16 bf16 f16"]
)
def test_rounding_twice_differs(text):
    found = chain(text)
    assert found.verdict == "refuted" and found.witness.before != found.witness.after and found.worst_error


def test_the_worst_error_and_the_hazards_are_named():
    found = chain("f32 bf16 f32")
    assert "0.00389 (32768 ulp of f32)" in found.worst_error  # half a unit of bf16: 2^-8 / (1 + 2^-8)
    assert found.hazards == ["overflow to infinity", "flush to zero"]
    assert chain("f32 f8E4M3FN f32").hazards == ["overflow to NaN", "flush to zero"]
    assert chain("i64 f64 f32").hazards == []


def test_a_round_trip_is_proved_just_where_the_middle_holds_every_value():
    def values(name):
        return {repr(FORMATS[name].decode(bits)) for bits in range(1 << FORMATS[name].width)}

    small = {name: values(name) for name, format in FORMATS.items() if format.width <= 16}
    for found in round_trips(CHECK):
        outer, middle, _ = found.chain
        if outer in small and middle in small:
            assert (found.verdict == "proved") == (small[outer] <= small[middle]), found.chain


def test_other_types_are_refused():
    with pytest.raises(InputError, match="f80"):
        chain("f32 f80 f32")
