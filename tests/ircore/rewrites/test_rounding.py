import pytest

from ircore.float_formats import FORMATS
from ircore.rewriter import Rewriter
from ircore.rewrites import EliminateExplicitRounding
from ircore.rewrites.rounding import holds

NAME = "eliminate-explicit-rounding"
CONTRACT = "fastmath<contract>"


def casts(first, second, outer, middle, flags=("", "")):
    return f"""func.func @f(%x: {outer}) -> {outer} {{
      %a = arith.{first} %x {flags[0]} : {outer} to {middle}
      %b = arith.{second} %a {flags[1]} : {middle} to {outer}
      return %b : {outer} }}"""


@pytest.mark.parametrize("shape", ["{}", "vector<2x{}>", "tensor<2x2x{}>"])
def test_an_exact_round_trip_goes_with_a_proof(rewrite, shape):
    outcome, judgement = rewrite(NAME, casts("extf", "truncf", shape.format("f32"), shape.format("f64")))
    assert [op.name for op in outcome.after.walk()[2:]] == ["func.return"]
    assert judgement.proved


@pytest.mark.parametrize(
    ("flags", "goes"),
    [
        ((CONTRACT, CONTRACT), True),
        (("fastmath<fast>", CONTRACT), True),
        ((CONTRACT, ""), False),
        (("", CONTRACT), False),
        ((f"upward {CONTRACT}", CONTRACT), False),
    ],
)
def test_a_rounding_goes_only_with_contract_on_both_casts(rewrite, flags, goes):
    _, judgement = rewrite(NAME, casts("truncf", "extf", "f32", "bf16", flags))
    assert (judgement.changed, judgement.problem) == (goes, None)


def test_the_draft_has_a_witness(rewrite):
    assert rewrite(f"{NAME}:draft", casts("truncf", "extf", "f32", "bf16"))[1].problem.witness.inputs


def test_a_wider_format_with_less_range_stays(rewrite):
    outcome, _ = rewrite(NAME, casts("extf", "truncf", "f8E8M0FNU", "f16"))
    assert "changes some f8E8M0FNU values" in outcome.refusal


@pytest.mark.parametrize("keep", [False, True])
def test_the_filter_keeps_a_pair(read, keep):
    module = read(casts("extf", "truncf", "f16", "f32"))
    EliminateExplicitRounding(Rewriter(), filter=lambda op: keep and op.name == "arith.truncf").run(module)
    assert ("arith.truncf" in str(module)) == keep


@pytest.mark.parametrize("narrow", [name for name, format in FORMATS.items() if format.width <= 8])
def test_holds_agrees_with_trying_every_value(narrow):
    values = [FORMATS[narrow].decode(bits) for bits in range(2 ** FORMATS[narrow].width)]
    for wide in FORMATS.values():
        back = [wide.decode(wide.encode(value)) for value in values]
        same = list(map(repr, back)) == list(map(repr, values))
        assert holds(wide, FORMATS[narrow]) == same, wide.name
