import subprocess
import sys

import pytest

from benchmarks.dominance import compare
from fuzz.generator import Options, generate
from fuzz.tools.tool import Tool
from ircore import Block, Operation, parse_module
from ircore.types import I32
from oracles.verifier import verify

DEF = '%v = "u.def"() : () -> i32\n'
USE = '"u.use"(%v) : (i32) -> ()\n'
END = '"func.return"() : () -> ()\n'
YIELD = '"scf.yield"() : () -> ()\n'


def function(body, results="", name="f"):
    properties = f'<{{sym_name = "{name}", function_type = (i1) -> ({results})}}>'
    return f'"func.func"() {properties} ({{\n^entry(%c{name}: i1):\n{body}}}) : () -> ()\n'


def holding(body, name="u.holder"):
    return f'"{name}"() ({{\n{body}}}) : () -> ()\n'


def jump(*targets):
    return f'"u.br"()[{", ".join(targets)}] : () -> ()\n'


CASES = {
    "a use after its definition": (DEF + USE + END, None),
    "a use before its definition": (USE + DEF + END, "dominance"),
    "a captured value": (DEF + holding(USE + YIELD, "scf.execute_region") + END, None),
    "an op's own result within it": (f'%v = "u.op"() ({{\n{USE}}}) : () -> i32\n' + END, "dominance"),
    "a value from a later region": (USE + holding(DEF) + END, "dominance"),
    "a value from above an isolated op": (DEF + holding(USE, "builtin.module") + END, "dominance"),
    "a graph region": (holding(USE + DEF) + END, None),
    "two blocks in an unknown op": (holding(USE + DEF + "^b:\n" + USE) + END, "dominance"),
    "one arm of a diamond": (
        jump("^a", "^b") + "^a:\n" + DEF + jump("^b") + "^b:\n" + USE + END,
        "dominance",
    ),
    "blocks listed backwards": (jump("^b") + "^a:\n" + USE + END + "^b:\n" + DEF + jump("^a"), None),
    "a forward use in a dead block": (END + "^dead:\n" + USE + DEF + END, None),
    "the same from a nested region": (END + "^dead:\n" + holding(USE) + DEF + END, "dominance"),
    "another dead block's value": (END + "^a:\n" + holding(USE) + END + "^b:\n" + DEF + END, None),
    "a live use of a dead value": (
        jump("^b") + "^a:\n" + DEF + jump("^b") + "^b:\n" + USE + END,
        "dominance",
    ),
    "no terminator": ('%0 = "arith.andi"(%cf, %cf) : (i1, i1) -> i1\n', "verifier"),
    "an empty block": (END + "^b:\n", "verifier"),
    "a terminator in the middle": (END + END, "verifier"),
    "a branch to the entry": (jump("^entry"), "verifier"),
    "the wrong terminator": (YIELD, "verifier"),
    "a wrong return": ('"func.return"(%cf) : (i1) -> ()\n', "verifier"),
    "a missing block argument": ('"cf.br"()[^b] : () -> ()\n^b(%x: i1):\n' + END, "verifier"),
    "a wrong yield": ('%0 = "scf.execute_region"() ({\n' + YIELD + "}) : () -> i1\n" + END, "verifier"),
    "a call of itself": ('"func.call"(%cf) <{callee = @f}> : (i1) -> ()\n' + END, None),
    "a wrong call": ('"func.call"() <{callee = @f}> : () -> ()\n' + END, "verifier"),
    "a call of nothing": ('"func.call"() <{callee = @g}> : () -> ()\n' + END, "verifier"),
    "mixed types": (DEF + '%0 = "arith.addi"(%v, %cf) : (i32, i1) -> i32\n' + END, "verifier"),
    "an extension that narrows": (DEF + '%0 = "arith.extsi"(%v) : (i32) -> i8\n' + END, "verifier"),
    "a missing predicate": ('%0 = "arith.cmpi"(%cf, %cf) : (i1, i1) -> i1\n' + END, "verifier"),
    "a constant of another type": (
        '%0 = "arith.constant"() <{value = 1 : i8}> : () -> i9\n' + END,
        "verifier",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_names_the_oracle_whose_rule_is_broken(case):
    body, oracle = CASES[case]
    problem = verify(parse_module(function(body)))
    assert (problem and problem.oracle) == oracle


def test_mlir_judges_those_cases_alike(mlir_opt):
    accepted = Tool(mlir_opt).accepts([parse_module(function(body)) for body, _ in CASES.values()])
    assert dict(zip(CASES, accepted)) == {case: oracle is None for case, (_, oracle) in CASES.items()}


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_mlir_on_displaced_programs(mlir_opt, seed):
    tally, differing = compare(Tool(mlir_opt), seed, 150)
    assert differing == [] and tally["valid"] > 20 and tally["dominance"] > 20


def test_accepts_generated_programs():
    assert not any(map(verify, generate(Options(), 0, 200)))


def test_a_symbol_is_defined_once():
    assert "twice" in verify(parse_module(function(END) * 2)).message


def _bypass_use_lists(definition, user):
    user.operands = (definition.parent.arguments[0],)


def _drop_operands(definition, user):
    user.operands = ()


def _cut_a_link(definition, user):
    user.previous = None


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda definition, user: definition.erase(), "erased"),
        (lambda definition, user: user.set_operand(0, Block([I32]).arguments[0]), "not in the module"),
        (lambda definition, user: user.parent.last.set_successors([Block()]), "another region"),
        (_bypass_use_lists, "use list"),
        (_drop_operands, "use list"),
        (_cut_a_link, "links"),
    ],
)
def test_finds_damage_that_no_text_can_show(damage, complaint):
    module = parse_module(function(DEF + USE + END))
    damage(*module.walk()[2:4])
    assert complaint in verify(module).message


def test_takes_many_blocks_and_deep_nests():
    chain = "".join(f"{jump(f'^b{i}', '^b0')}^b{i}:\n{USE}" for i in range(5000))
    nest = '"scf.execute_region"() ({\n' * 900 + USE + (YIELD + "}) : () -> ()\n") * 900
    module = parse_module(function(DEF + chain + nest + END))
    assert verify(module) is None
    last = module.body.first.regions[0].blocks[-1]
    module.body.first.body.first.result.replace_all_uses_with(
        last.insert(Operation("u.def", (), [I32]), last.first).result
    )
    assert verify(module).oracle == "dominance"


def test_networkx_is_imported_only_for_several_blocks():
    code = (
        "import sys, ircore, oracles.verifier as v; v.verify(ircore.parse_module(sys.argv[1]));"
        "sys.exit('networkx' in sys.modules)"
    )
    bodies = (END, END + "^b:\n" + END)
    assert [subprocess.call([sys.executable, "-c", code, function(body)]) for body in bodies] == [0, 1]
