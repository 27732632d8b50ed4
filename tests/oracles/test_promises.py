"""Lifetimes, layouts and attributes: a module, the text that a rewrite replaces in it, and the verdict."""

from dataclasses import replace

import pytest

from fuzz.tools.reading import Reader
from oracles.effort import CHECK
from oracles.refinement import check_modules

SCRATCH = """func.func @f(%x: i8) -> i8 {
  %m = memref.alloc() : memref<i8>; memref.store %x, %m[] : memref<i8>
  %v = memref.load %m[] : memref<i8>; memref.dealloc %m : memref<i8>; return %v : i8 }"""
ESCAPING = """func.func private @make() -> memref<i8> {
  %m = memref.alloc() : memref<i8>; return %m : memref<i8> }
func.func @f(%x: i8) -> i8 { %m = call @make() : () -> memref<i8>
  memref.store %x, %m[] : memref<i8>; %v = memref.load %m[] : memref<i8>; return %v : i8 }"""
SCOPED = """func.func @f(%x: i8) -> i8 {
  %m = memref.alloca_scope -> memref<i8> { %n = memref.alloc() : memref<i8>
    memref.alloca_scope.return %n : memref<i8> }
  memref.store %x, %m[] : memref<i8>; return %x : i8 }"""
STRIDED = """func.func @f(%m: memref<4xi8>) -> i8 { %c1 = arith.constant 1 : index
  %s = memref.subview %m[0] [2] [2] : memref<4xi8> to memref<2xi8, strided<[2]>>
  %d = memref.cast %s : memref<2xi8, strided<[2]>> to memref<2xi8, strided<[?]>>
  %v = memref.load %d[%c1] : memref<2xi8, strided<[?]>>; return %v : i8 }"""
LOAD = "%v = memref.load %d[%c1] : memref<2xi8, strided<[?]>>"
PLAIN = """func.func private @get() -> i1
func.func @f(%x: f32, %m: memref<4xi8>, %i: index) -> (f32, i1, vector<2xi8>) {
  %y = arith.negf %x : f32; %c = call @get() : () -> i1
  %v = vector.load %m[%i] : memref<4xi8>, vector<2xi8>; return %y, %c, %v : f32, i1, vector<2xi8> }"""
CHOOSING = """func.func private @get() -> (i1 {llvm.noundef})
func.func @f(%x: i8, %y: i8) -> i8 { %c = call @get() : () -> i1
  %r = arith.select %c, %x, %y : i8; return %r : i8 }"""
BOUNDED = """func.func @f(%x: i8 {llvm.range = #llvm.constant_range<i8, 0, 10>}) -> i16 {
  %r = arith.extsi %x : i8 to i16; return %r : i16 }"""
FACTORIAL = """func.func @f(%n: i8) -> i8 { %one = arith.constant 1 : i8; %c = arith.cmpi sgt, %n, %one : i8
  %r = scf.if %c -> i8 { %m = arith.subi %n, %one : i8; %s = func.call @f(%m) : (i8) -> i8
    %p = arith.muli %n, %s : i8; scf.yield %p : i8 } else { scf.yield %one : i8 }; return %r : i8 }"""
SIZES = """func.func @f(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>) -> index {
  %c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index
  %r = tensor.dim %a, %c0 : tensor<?x?xi8>; return %r : index }"""
UNUSED = """func.func @f(%x: i8, %t: tensor<?xi8>, %m: memref<512x512xf32>, %p: !llvm.ptr) -> i8 {
  %r = arith.andi %x, %x : i8; return %r : i8 }"""
STORED = """memref.global "private" @g : memref<i8> = dense<0>
func.func @f(%x: i8) { %m = memref.get_global @g : memref<i8>; memref.store %x, %m[] : memref<i8>; return }"""
READER = """func.func @read() -> i8 { %m = memref.get_global @g : memref<i8>
  %v = memref.load %m[] : memref<i8>; return %v : i8 }"""
COPYING = """func.func @f(%a: memref<2xi8>, %b: memref<2xi8>) {
  linalg.copy ins(%a : memref<2xi8>) outs(%b : memref<2xi8>); return }"""
SUMMING = """func.func @f(%a: tensor<2xi8>, %s: tensor<i8>) -> tensor<i8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
    iterator_types = ["reduction"]} ins(%a : tensor<2xi8>) outs(%s : tensor<i8>) {
  ^bb0(%x: i8, %y: i8): %d = arith.subi %x, %y : i8; linalg.yield %d : i8 } -> tensor<i8>
  return %r : tensor<i8> }"""
NARROW = """module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} { func.func @f(%x: index) -> index {
  %n = arith.index_cast %x : index to i32; %r = arith.index_cast %n : i32 to index; return %r : index } }"""


def recast(layout):
    type = f"memref<2xi8, strided<[{layout}]>>"
    return f"%e = memref.cast %d : memref<2xi8, strided<[?]>> to {type}; %v = memref.load %e[%c1] : {type}"


CASES = {
    "the stack is freed": (SCRATCH, "memref.alloc(", "memref.alloca(", "refuted"),
    "a leak": (SCRATCH, "memref.dealloc %m : memref<i8>", "", "proved"),
    "the stack is returned": (ESCAPING, "memref.alloc(", "memref.alloca(", "refuted"),
    "the stack leaves its scope": (SCOPED, "memref.alloc(", "memref.alloca(", "refuted"),
    "a true stride": (STRIDED, LOAD, recast(2), "proved"),
    "a false stride": (STRIDED, LOAD, recast(1), "refuted"),
    "a layout": (SCRATCH, "memref<i8>", "memref<i8, strided<[], offset: 1>>", "inconclusive"),
    "an alignment": (PLAIN, "%m[%i] :", "%m[%i] {alignment = 16} :", "inconclusive"),
    "a permission": (PLAIN, "negf %x", "negf %x fastmath<afn>", "inconclusive"),
    "an attribute of the function": (PLAIN, ">) {", ">) attributes {llvm.readnone} {", "inconclusive"),
    "a declaration's type": (
        "func.func private @put(i8); func.func @f() { %k = arith.constant 1 : i8; call @put(%k) : (i8) -> ()"
        "; return }",
        "i8",
        "i16",
        "inconclusive",
    ),
    "a result that is never poison": (
        CHOOSING,
        "arith.select %c, %x, %y : i8",
        "scf.if %c -> i8 { scf.yield %x : i8 } else { scf.yield %y : i8 }",
        "inconclusive",
    ),
    "an argument's range": (BOUNDED, "extsi", "extui", "inconclusive"),
    "wrong recursion": (FACTORIAL, "muli", "addi", "refuted"),
    "right recursion": (FACTORIAL, "muli %n, %s", "muli %s, %n", "proved"),
    "another axis": (SIZES, "%a, %c0", "%a, %c1", "refuted"),
    "another argument's size": (SIZES, "%a, %c0", "%b, %c0", "refuted"),
    "unused arguments": (UNUSED, "return %r", "return %x", "proved"),
    "a store that nobody reads": (STORED, "memref.store %x, %m[] : memref<i8>", "", "proved"),
    "a store that is read": (STORED + READER, "memref.store %x, %m[] : memref<i8>", "", "refuted"),
    "a copy from the end": (
        COPYING,
        "linalg.copy ins(%a : memref<2xi8>) outs(%b : memref<2xi8>)",
        ";".join(
            f"%v{i} = affine.load %a[{i}] : memref<2xi8>; affine.store %v{i}, %b[{i}] : memref<2xi8>"
            for i in (1, 0)
        ),
        "inconclusive",
    ),
    "a reduction made parallel": (SUMMING, "reduction", "parallel", "inconclusive"),
    "another width of index": (NARROW, "return %r", "return %x", "inconclusive"),
}


@pytest.mark.parametrize(("text", "old", "new", "verdict"), CASES.values(), ids=CASES)
def test_known_answer(text, old, new, verdict, mlir_opt):
    reader = Reader(mlir_opt)
    chunks = [
        reader.read_text(side.replace(";", "\n"), "f.mlir")[0] for side in (text, text.replace(old, new))
    ]
    assert old in text and [chunk.error for chunk in chunks] == [None, None]
    found = check_modules(*(chunk.module for chunk in chunks), replace(CHECK, solver_seconds=120))[0]
    assert found.verdict == verdict, found.reason
