from statistics import mean, median

import pytest

from fuzz.generator import Options, covered_ops, generate
from fuzz.generator.deck import statement_names
from fuzz.generator.families import _DATA, FAMILIES, members
from fuzz.tools.tool import Tool
from ircore import InputError, print_op
from ircore.dialects import DEFINITIONS, define
from ircore.dialects.definition import expand_names
from ircore.symbols import count_ops, symbol_table
from ircore.types import element_type
from oracles.judge import judge
from oracles.outcome import Outcome
from oracles.verifier import verify


def ops_of(programs):
    return [op for program in programs for op in program.walk()[1:]]


def test_a_seed_gives_the_same_programs_and_another_gives_others():
    first, again, *others = (list(map(print_op, generate(Options(), seed, 30))) for seed in (5, 5, 6, -5))
    assert first == again
    assert first not in others


def test_programs_can_share_a_module():
    names = [name for program in generate(Options(), 1, 300, "calls") for name in symbol_table(program)]
    assert len(names) > 300
    assert len(set(names)) == len(names)


def test_mlir_and_the_oracle_accept_every_family(mlir_opt):
    programs = [program for family in FAMILIES for program in generate(Options(), 1, 15, family)]
    rejected = [program for program, ok in zip(programs, Tool(mlir_opt).accepts(programs, False)) if not ok]
    assert rejected == []
    assert [program for program in programs if verify(program)] == []


def test_mlir_accepts_each_op_on_its_own(mlir_opt):
    programs = {name: generate(Options(size=12, ops=(name,)), 1, 6) for name in covered_ops()}
    absent = [name for name, some in programs.items() if name not in {op.name for op in ops_of(some)}]
    assert absent == []
    assert all(Tool(mlir_opt).accepts([program for some in programs.values() for program in some], False))


def test_families_name_only_statements_and_reach_them_all():
    texts = [text for family in FAMILIES.values() for text in (*family["draw"], *family.get("anchors", ()))]
    names = tuple(statement_names())
    assert {name for text in texts for name in members(text, names)} == set(names)
    words = {word for text in (*texts, *_DATA["groups"].values()) for word in expand_names(text)}
    assert {word for word in words if not members(word, names)} == {"plugin"}


@pytest.mark.parametrize("size", [None, 40])
def test_nine_programs_in_ten_are_defined(size):
    judgements = [judge(program, Outcome(program)) for program in generate(Options(size), 2, 200)]
    assert mean(judgement.defined for judgement in judgements) >= 0.9
    assert mean(bool(judgement.unsupported) for judgement in judgements) <= 0.02


@pytest.mark.parametrize(("size", "count"), [(5, 200), (40, 100), (2000, 3)])
def test_the_size_is_about_right(size, count):
    assert 0.8 * size <= median(map(count_ops, generate(Options(size), 3, count))) <= 1.25 * size


def test_without_a_size_most_programs_are_tiny():
    assert median(map(count_ops, generate(Options(), 3, 500))) <= 12


def test_the_mixture_nests_captures_loops_back_and_has_effects():
    ops = ops_of(generate(Options(), 4, 400))
    assert {"scf.if", "scf.for", "scf.while", "cf.cond_br", "func.call", "vector.print"} <= {
        op.name for op in ops
    }
    assert any(
        op.captured_values() for op in ops if op.name == "scf.for" and op.parent_op.name != "func.func"
    )
    assert any(block is op.parent for op in ops for block in op.successors)


def test_ops_and_types_steer():
    ops = ops_of(generate(Options(ops=("arith.addi", "arith.div?i"), types=("i7",)), 1, 200))
    frame = {"func.func", "func.return", "arith.constant"}
    assert {op.name for op in ops} - frame == {"arith.addi", "arith.divsi", "arith.divui"}
    assert {value.type.text for op in ops for value in op.operands} == {"i7"}


def test_a_dialect_and_a_shaped_type_steer():
    ops = ops_of(generate(Options(ops=("math",), types=("vector<3xf16>",)), 1, 100))
    computing = [op for op in ops if op.name.startswith("math.")]
    assert len({op.name for op in computing}) > 10
    assert {value.type.text for op in computing for value in op.operands} == {"vector<3xf16>"}


@pytest.mark.parametrize(
    "type", ["i1", "i3", "i200", "index", "f32", "f4E2M1FN", "tensor<2x2xi8>", "memref<3xf32>"]
)
def test_every_family_copes_with_one_type(mlir_opt, type):
    options = Options(types=(type,))
    programs = [program for family in FAMILIES for program in generate(options, 1, 3, family)]
    assert all(Tool(mlir_opt).accepts(programs, False))
    assert element_type(options.chosen_types[0]) in {
        value.type for op in ops_of(programs) for value in op.operands
    }


def test_an_op_of_a_plugin_is_generated(monkeypatch):
    monkeypatch.setitem(DEFINITIONS, "my.blend", None)  # so that it is removed afterwards
    define("my.blend", "float, float, bool -> float")
    blends = [op for op in ops_of(generate(Options(), 1, 100)) if op.name == "my.blend"]
    assert blends
    assert all(op.operands[0].type is op.result.type and op.operands[2].type.text == "i1" for op in blends)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": 0}, "size must be"),
        ({"ops": ("arith.selct",)}, "did you mean 'arith.select'"),
        ({"ops": ("torch.aten.relu",)}, "--from"),
        ({"ops": ("arith.addf",), "types": ("i8",)}, "none of the ops arith.addf"),
        ({"types": ("i32>",)}, "not a type"),
        ({"types": ("ui8",)}, "signless"),
        ({"types": ("i0",)}, "bits"),
        ({"types": ("tensor<?xi8>",)}, "static shape"),
    ],
)
def test_bad_options_name_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Options(**arguments)
