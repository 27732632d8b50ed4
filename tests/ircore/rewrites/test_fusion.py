import pytest

from ircore.rewrites.loops import outer_loops_while, yields_inner_result

T = "tensor<4x4xi32>"
IDENTITY, TRANSPOSED, ROW = (f"affine_map<(i, j) -> ({results})>" for results in ("i, j", "j, i", "j"))
GENERIC = f"""linalg.generic
    {{indexing_maps = [{IDENTITY}, {IDENTITY}], iterator_types = ["parallel", "parallel"]}}
    ins(%nest : {T}) outs(%out : {T}) {{
  ^bb0(%e: i32, %o: i32):
    %v = arith.addi %e, %o : i32
    linalg.yield %v : i32
  }} -> {T}"""
NEST = f"""func.func @f(%in: {T}, %init: {T}, %out: {T}, %row: tensor<4xi32>, %m: memref<i32>) -> {T} {{
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %nest = scf.for %i = %c0 to %c4 step %c2 iter_args(%t0 = %init) -> {T} {{
    %inner = scf.for %j = %c0 to %c4 step %c2 iter_args(%t1 = %t0) -> {T} {{
      %p = tensor.extract_slice %in[%i, %j] [2, 2] [1, 1] : {T} to tensor<2x2xi32>
      %s = tensor.insert_slice %p into %t1[%i, %j] [2, 2] [1, 1] : tensor<2x2xi32> into {T}
      scf.yield %s : {T}
    }}
    scf.yield %inner : {T}
  }}
  %r = {GENERIC}
  return %r : {T}
}}"""
BODY = "%v = arith.addi %e, %o : i32"
NOT_YIELDED = {"scf.yield %inner": "scf.yield %t0"}


def nest(edits):
    text = NEST
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    "edits",
    [
        {},
        {f"[{IDENTITY},": f"[{TRANSPOSED},"},
        {f"[{IDENTITY},": f"[{IDENTITY}, {ROW},", f"%nest : {T}": f"%nest, %row : {T}, tensor<4xi32>"}
        | {"%e: i32,": "%e: i32, %b: i32,", "%e, %o": "%e, %b"},
        {BODY: "%k = linalg.index 1 : index %v = arith.index_cast %k : index to i32"},
        {BODY: "%v = arith.divui %e, %o : i32"},
        {"scf.yield %inner": "%late = arith.addi %i, %i : index scf.yield %inner"},
        {"%r = ": "%k = arith.constant 7 : i32 %r = ", "%e, %o": "%e, %k"},
        {GENERIC: f"arith.subi %out, %nest : {T}"},
        {"return %r": f"%again = arith.muli %r, %r : {T} return %again"},
        {"%j = %c0 to %c4 step %c2": "%j = %c0 to %c4 step %c3", "[2, 2]": "[2, %n]", "2x2x": "2x?x"}
        | {"%p = ": "%n = affine.min affine_map<(j) -> (3, 4 - j)>(%j) %p = "},
    ],
)
def test_the_consumer_moves_into_the_nest(rewrite, edits):
    outcome, judgement = rewrite("fuse-consumer", nest(edits))
    assert judgement.problem is None
    assert judgement.defined
    returned = outcome.after.body.first.body.terminator.operands[0]
    assert returned.defining_op.name == "scf.for"


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        (NOT_YIELDED, "does not yield"),
        ({"%t1 = %t0": "%t1 = %init"}, "exactly once"),
        ({"%i = %c0 to %c4": "%i = %c0 to %c2"}, "exactly once"),
        ({"%i = %c0 to %c4": "%i = %c0 to %c0"}, "exactly once"),
        ({"%t1[%i, %j]": "%t1[%i, %i]"}, "exactly once"),
        ({"%c4 = arith.constant 4 : index": '%c4 = "u.size"() : () -> index'}, "exactly once"),
        ({"into %t1": "into %init"}, "does not update"),
        ({'"parallel"]': '"reduction"]'}, "not elementwise"),
        ({"outs(%out": "outs(%nest"}, "more of the nest's result"),
        ({BODY: f"%v = tensor.extract %nest[%c0, %c0] : {T}"}, "backward slice"),
        ({BODY: "%v = memref.load %m[] : memref<i32>"}, "reorder effects"),
        (
            {BODY: "%v = arith.divui %e, %o : i32", "%r = ": "vector.print %c0 : index %r = "},
            "reorder effects",
        ),
    ],
)
def test_an_unsafe_fusion_is_refused_with_its_reason(rewrite, edits, reason):
    outcome, judgement = rewrite("fuse-consumer", nest(edits))
    assert not judgement.changed
    assert reason in outcome.refusal


def test_the_draft_trusts_the_inner_loops_place(rewrite):
    assert rewrite("fuse-consumer:draft", nest(NOT_YIELDED))[1].problem.kind == "miscompile"


@pytest.mark.parametrize(("edits", "yields"), [({}, True), (NOT_YIELDED, False)])
def test_the_nest_reaches_out_while_the_predicate_holds(read, edits, yields):
    outer, inner = (op for op in read(nest(edits)).walk() if op.name == "scf.for")
    found = outer_loops_while(inner, lambda loop: yields_inner_result(loop, inner.result))
    assert found == ([outer, inner] if yields else [inner])
