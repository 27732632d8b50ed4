import pickle
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ircore import ParseError, parse_attribute, parse_module, parse_type, print_op
from ircore.attributes import FloatAttr, StringAttr
from ircore.errors import LimitError
from ircore.float_formats import FORMATS
from ircore.identical import identical
from ircore.limits import MAX_NESTING
from ircore.types import FloatType

EXOTIC = r"""
#map = affine_map<(i, j)[n] -> (i * 2 - j + n, (i + 1) floordiv 3 mod 2, -i)>
#set = affine_set<(i)[n] : (n - i >= 0, i mod 2 == 0)>
!pair = tuple<i32, !u.box<"a > b", [1, 2]>>
%a, %b:2 = "u.many"() <{k = 1}> {k = 2, "odd name" = "q\"\0A\\é", flag, m = #map, s = #set} : ()
    -> (!pair, vector<[4]x2xf32>, tensor<*xui8>)  // a comment, with "quotes"
"u.attrs"(%b#1, %a) {
  dense = dense<[[1.5, -0.0], [0x7FC00001, 3.0e+38]]> : tensor<2x2xf32>, none = dense<> : tensor<0xi8>,
  blob = dense<"0x0100FFFF"> : tensor<2xi16>, bits = dense<[true, false]> : vector<2xi1>,
  complex = dense<(1.0, 2.0)> : tensor<complex<f32>>, text = dense<["a", "b>"]> : tensor<2x!u.s>,
  wide = -170141183460469231731687303715884105728 : i128, unsigned = 255 : ui8, long = 1.5 : f80,
  array = array<i32: 1, -2>, floats = array<f32: 1.5>, empty = array<i64>,
  nested = [{a = [@x::@y]}, unit, @"a b"],
  type = (i1) -> ((i2) -> i3), layout = memref<2x?xf8E4M3FN, strided<[?, 1], offset: 3>, 1>,
  mapped = memref<2x2xbf16, affine_map<(d0, d1) -> (d1, d0)>>, own = #u.attr<#map, "]">, typed = "s" : i32,
  resource = dense_resource<blob> : tensor<1xi32>, place = loc("f":1:2)
} : (tensor<*xui8>, !pair) -> () loc(#later)
"u.graph"() ({
  "u.use"(%late) : (i1) -> ()
  %late = "u.def"() : () -> i1
}, {
}, {
^entry(%x: index loc("x")):
  "u.br"(%x)[^next, ^next] : (index) -> ()
^next:
  "u.end"() : () -> ()
}) : () -> ()
#inner = loc("g":3:4)
#later = loc(callsite(#inner at fused["name"(#inner), unknown]))
{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
"""


def test_any_op_type_and_attribute_survives_a_round_trip():
    module = parse_module(EXOTIC)
    text = print_op(module)
    assert print_op(parse_module(text)) == text
    assert identical(module, module.clone()) and identical(module, pickle.loads(pickle.dumps(module)))


def test_mlir_reads_our_text_as_it_reads_the_original(mlir_opt):
    def reprinted(text):
        flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic"]
        return subprocess.run(
            [mlir_opt, *flags], input=text, text=True, capture_output=True, check=True
        ).stdout

    source = EXOTIC.replace(
        ', own = #u.attr<#map, "]">', ""
    )  # MLIR leaves aliases alone in an unknown dialect
    assert reprinted(print_op(parse_module(source))) == reprinted(source)
    assert identical(parse_module(reprinted(source)), parse_module(reprinted(reprinted(source))))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("255 : i8", "-1 : i8"),
        ("1 : i1", "true"),
        ("7", "0x7 : i64"),
        ("1.000000e-01 : f32", "0x3DCCCCCD : f32"),
        ("dense<[3, 3]> : vector<2xi8>", 'dense<"0x03"> : vector<2xi8>'),
        ("affine_map<(a) -> (a - 1)>", "affine_map<(d0) -> (d0 + -1)>"),
    ],
)
def test_spellings_of_one_attribute_are_equal(one, other):
    assert parse_attribute(one) == parse_attribute(other)


def test_an_alias_means_what_its_own_file_says():
    for value in (1, 2):
        module = parse_module(f'#a = {value}\n"u.a"() {{v = #a}} : () -> ()\n')
        assert module.body.first.attr("v").value == value
    with pytest.raises(ParseError):
        parse_module('"u.a"() {v = #a} : () -> ()\n')


def test_types_are_shared_and_immutable():
    type = parse_type("tensor<2 x ? x f32>")
    assert type is parse_type("tensor<2x?xf32>") is pickle.loads(pickle.dumps(type))
    with pytest.raises(AttributeError):
        type.shape = ()


@given(st.sampled_from(list(FORMATS)), st.integers(0, 2**64 - 1))
def test_float_constants_keep_their_bits(name, bits):
    type = FloatType(name)
    assert parse_attribute(FloatAttr(bits % 2**type.width, type).text).bits == bits % 2**type.width


@given(st.text())
def test_strings_keep_their_characters(text):
    assert parse_attribute(StringAttr(text).text).value == text


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('\n"u.a"(%x) : (i1) -> ()', 2, "%x is never defined"),
        ('%x = "u.a"() : () -> i1\n"u.b"(%x) : (i2) -> ()', 2, "has type i1, but is used as i2"),
        ('%x = "u.a"() : () -> i1\n%x = "u.a"() : () -> i1', 2, "defined twice"),
        ('"u.a"() ({\n"u.br"()[^no] : () -> ()\n}) : () -> ()', 2, r"\^no is not defined"),
        ('"u.a"() ({\n"u.b"() : () -> ()\n', 3, "the end of the file"),
        ('"u.a"() {v = 256 : i8} : () -> ()', 1, "out of range"),
        ('"u.a"() : () -> i33x', 1, "unknown type"),
        ('"u.a"() {m = #nope} : () -> ()', 1, "#nope is not defined"),
        ("func.func @f() { return }", 1, "generic form"),
    ],
)
def test_malformed_text_gets_its_line_and_cause(text, line, cause):
    with pytest.raises(ParseError, match=cause) as error:
        parse_module(text, "in.mlir")
    assert str(error.value).startswith(f"in.mlir:{line}:")


@given(st.integers(0, len(EXOTIC)), st.integers(0, 12), st.text('(){}<>[]%^#!@",:=-0x \n', max_size=3))
def test_damaged_text_is_read_or_refused(start, length, filler):
    try:
        module = parse_module(EXOTIC[:start] + filler + EXOTIC[start + length :])
    except ParseError as error:
        assert error.line >= 1
    else:
        assert identical(module, parse_module(print_op(module)))


def test_a_string_that_is_never_closed_is_refused_within_brackets_too():
    with pytest.raises(ParseError, match="never closed"):
        parse_module('"u.a"() {k = #u.k<"a>} : () -> ()')


def test_nesting_works_up_to_the_limit_and_is_refused_beyond():
    def nest(depth):
        return '"u.a"() ({\n' * depth + "}) : () -> ()\n" * depth

    module = parse_module(nest(MAX_NESTING - 2))
    assert identical(module.clone(), parse_module(print_op(module)))
    with pytest.raises(LimitError):
        parse_module(nest(MAX_NESTING + 1))


def test_mlir_16_reads_the_spelling_without_properties(need):
    text = """"func.func"() <{function_type = (i1) -> (), sym_name = "f"}> ({
    ^a(%c: i1):
      "cf.cond_br"(%c)[^b, ^b] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
    ^b:
      "func.return"() : () -> ()
    }) : () -> ()"""
    module = parse_module(text)
    command = [need("mlir-opt-16"), "--mlir-print-op-generic"]
    done = subprocess.run(
        command, input=print_op(module, properties=False), text=True, capture_output=True, check=True
    )
    assert identical(module, parse_module(done.stdout))
