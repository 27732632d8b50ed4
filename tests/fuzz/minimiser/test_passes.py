import random

import pytest

from fuzz.generator import Options, generate
from fuzz.minimiser.constants import converted
from fuzz.minimiser.draft import edited
from fuzz.minimiser.passes import STAGES, attributes, control, deletion, types
from fuzz.minimiser.report import custom_text
from fuzz.tools.reading import Reader
from ircore import print_op
from ircore.types import I8, I32, IntegerType
from oracles.verifier import verify

PASSES = [one for stage in STAGES for one in stage]


@pytest.fixture(scope="module")
def after_all_edits(mlir_opt):
    reader = Reader(tool=mlir_opt)

    def apply(propose, text):
        program = reader.read_text(text, "test.mlir")[0].module
        return " ".join(custom_text(edited(program, propose(program)), reader).split())

    return apply


def test_a_cut_turns_results_into_arguments_and_operands_into_results(after_all_edits):
    text = """func.func @f(%a: i8, %c: i1) -> i32 {
      %r = scf.if %c -> i32 {
        %0 = arith.muli %a, %a : i8
        %1 = arith.extsi %0 : i8 to i32
        scf.yield %1 : i32
      } else {
        %2 = arith.constant 5 : i32
        scf.yield %2 : i32
      }
      return %r : i32
    }"""
    result = after_all_edits(lambda program: list(deletion.cut_inner_ops(program))[:1], text)
    assert "extsi" not in result
    assert "scf.yield %arg2, %1 : i32, i8" in result
    assert "return %0#0, %0#1 : i32, i8" in result


EXAMPLES = {
    "a loop becomes its first trip": (
        control.unwrap_regions,
        """func.func @f(%lo: index, %hi: index, %x: index) -> index {
          %r = scf.for %i = %lo to %hi step %hi iter_args(%a = %x) -> index {
            %s = arith.addi %a, %i : index
            scf.yield %s : index
          }
          return %r : index
        }""",
        "{ %0 = arith.addi %arg2, %arg0 : index return %0 : index }",
    ),
    "a branch goes one way": (
        control.collapse_branches,
        """func.func @f(%c: i1, %x: i8, %y: i8) -> i8 {
          cf.cond_br %c, ^a(%x : i8), ^b
        ^a(%v: i8):
          return %v : i8
        ^b:
          return %y : i8
        }""",
        "{ cf.br ^bb1(%arg1 : i8) ^bb1(%0: i8): // pred: ^bb0 return %0 : i8 }",
    ),
    "a callee of several blocks is inlined": (
        control.inline_calls,
        """func.func private @g(%x: i8) -> i8 {
          cf.br ^next
        ^next:
          return %x : i8
        }
        func.func @f(%x: i8) -> i8 {
          %r = call @g(%x) : (i8) -> i8
          return %r : i8
        }""",
        "cf.br ^bb2(%arg0 : i8) ^bb2(%0: i8): // pred: ^bb1 return %0 : i8 }",
    ),
    "a switch loses a block's argument": (
        lambda program: list(deletion.drop_channels(program))[-1:],
        """func.func @f(%x: i32) {
          cf.switch %x : i32, [default: ^a(%x : i32), 1: ^a(%x : i32)]
        ^a(%v: i32):
          return
        }""",
        "[ default: ^bb1, 1: ^bb1 ]",
    ),
    "argument attributes stay with their arguments": (
        deletion.drop_channels,
        """func.func @f(%x: i8 {a.x}, %y: i8 {a.y}) {
          vector.print %y : i8
          return
        }""",
        "@f(%arg0: i8 {a.y})",
    ),
    "constants fold": (
        attributes.fold_constants,
        """func.func @f() -> i8 {
          %a = arith.constant 7 : i8
          %b = arith.muli %a, %a : i8
          %c = arith.subi %b, %a : i8
          return %c : i8
        }""",
        "{ %c42_i8 = arith.constant 42 : i8 return %c42_i8 : i8 }",
    ),
    "flags go": (
        attributes.drop_attributes,
        """func.func @f(%x: i8) -> i8 {
          %r = arith.addi %x, %x overflow<nsw> {tag} : i8
          return %r : i8
        }""",
        "arith.addi %arg0, %arg0 : i8",
    ),
    "tensors become scalars": (
        lambda program: list(types.simplify_shapes(program))[:1],
        """func.func @f(%x: tensor<3xi8>) -> tensor<3xi8> {
          %k = arith.constant dense<[4, 5, 6]> : tensor<3xi8>
          %r = arith.addi %x, %k : tensor<3xi8>
          return %r : tensor<3xi8>
        }""",
        "arith.addi %arg0, %c4_i8 : i8",
    ),
    "shapes shrink": (
        types.simplify_shapes,
        """func.func @f(%x: i8, %m: memref<3xi8>) {
          %t = memref.alloca() : memref<3xi8>
          memref.copy %t, %m : memref<3xi8> to memref<3xi8>
          return
        }""",
        "memref<1xi8> to memref<1xi8>",
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_pass(name, after_all_edits):
    propose, text, expected = EXAMPLES[name]
    assert expected in after_all_edits(propose, text)


@pytest.mark.parametrize(
    ("value", "old", "new", "expected"),
    [
        (-(2**31), I32, I8, -128),
        (2**31 - 1, I32, I8, 127),
        (2**30, I32, I8, 64),
        (-5, I32, I8, -5),
        (-16, IntegerType(5), I8, -128),
    ],
)
def test_a_constant_keeps_its_place_in_the_range_of_another_width(value, old, new, expected):
    assert converted(value, old, new) == expected


def test_any_mix_of_edits_can_be_made_and_leaves_the_original_alone():
    chance = random.Random(0)
    for program in generate(Options(size=25), seed=1, count=60):
        text = print_op(program)
        edits = [edit for propose in PASSES for edit in propose(program)]
        for share in 0.05, 0.3, 0.7:
            verify(edited(program, [edit for edit in edits if chance.random() < share]))
        assert print_op(program) == text


def test_nearly_all_structural_edits_give_valid_mlir(mlir_opt):
    candidates = [
        edited(program, [edit])
        for program in generate(Options(size=12), seed=2, count=40)
        for propose in STAGES[0]
        for edit in propose(program)
    ]
    assert sum(Reader(tool=mlir_opt).tool.accepts(candidates)) > 0.9 * len(candidates)
