from collections import Counter

from fuzz.generator import Options, generate
from fuzz.generator.chance import Chance
from fuzz.generator.mutation import mutate
from fuzz.tools.tool import Tool
from ircore import parse_module, print_op
from oracles.verifier import verify

UNKNOWN_DIALECT = """
"my.outer"() ({
^bb0(%x: !my.token):
  %0 = "my.number"() <{value = 7 : i32}> : () -> i32
  %1 = "my.pass"(%x) : (!my.token) -> !my.token
  "my.isolated"() ({
  ^bb0(%y: !my.token):
    "my.done"(%y) : (!my.token) -> ()
  }) : () -> ()
  "my.done"(%1, %0) : (!my.token, i32) -> ()
}) : () -> ()
"""
DONOR = """"my.outer"() ({
^bb0(%x: i32):
  %0 = "my.rare"(%x) : (i32) -> i32
  "my.done"(%0) : (i32) -> ()
}) : () -> ()"""


def test_an_unknown_dialect_gets_every_kind_of_mutation():
    source, donor = parse_module(UNKNOWN_DIALECT), parse_module(DONOR)
    text, chance = print_op(source), Chance(1)
    mutants = [mutate(chance, source, [source, donor]) for _ in range(300)]
    assert print_op(source) == text
    assert not any(map(verify, mutants))
    names = [[op.name for op in mutant.body.last.body] for mutant in mutants]
    assert all(each[-1] == "my.done" for each in names)
    assert any(Counter(each)["my.pass"] == 2 for each in names)
    assert any(each[:2] == ["my.pass", "my.number"] for each in names)
    assert any("my.rare" in each for each in names)
    ops = [op for mutant in mutants for op in mutant.walk()]
    assert len({op.attr("value") for op in ops if op.name == "my.number"}) > 10
    assert any(
        op.name == "my.done" and len(op.operands) == 2 and not op.operands[0].defining_op for op in ops
    )
    assert not any(op.captured_values() for op in ops if op.name == "my.isolated")


def test_most_mutants_are_new_and_pass_the_real_verifier(mlir_opt):
    sources, chance = generate(Options(size=15), 1, 60), Chance(2)
    mutants = [mutate(chance, source, sources) for source in sources * 4]
    assert len({*map(print_op, mutants)} - {*map(print_op, sources)}) > 200
    assert sum(Tool(mlir_opt).accepts(mutants)) > 200
