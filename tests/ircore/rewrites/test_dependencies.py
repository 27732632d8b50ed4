import pytest

from ircore.rewriter import Rewriter
from ircore.rewrites.dependencies import move_operation_dependencies, move_value_definitions

NAME = "move-operation-dependencies"
POINT = "%p = arith.muli %x, %x {ip} : i32"
USE = "%r = arith.addi %v, %x {op} : i32"
CAPTURING = f"""{POINT}
    %a = arith.subi %x, %y : i32
    %v = scf.execute_region -> i32 {{ scf.yield %a : i32 }}
    {USE}"""


def function(body):
    return f"func.func @f(%x: i32, %y: i32, %c: i1, %m: memref<i32>) {{ {body}\n return }}"


def above_point(module):
    names = []
    op = next(op for op in module.walk() if "ip" in op.attributes)
    while op := op.previous:
        names.insert(0, op.name.partition(".")[2])
    return " ".join(names)


@pytest.mark.parametrize(
    ("body", "moved"),
    [
        (CAPTURING, "subi execute_region"),
        (f"{POINT} %v = arith.divsi %x, %y : i32 {USE}", "divsi"),
        (f"{POINT} %w = memref.load %m[] : memref<i32> %v = memref.load %m[] : memref<i32> {USE}", "load"),
        (f"{POINT} scf.if %c {{ %v = arith.subi %x, %y : i32 {USE} }}", "subi"),
        (f"scf.if %c {{ %v = arith.subi %x, %y : i32 {USE} }} {{ip}}", "subi"),
        (f"{POINT} %a = arith.ori %x, %y : i32 cf.br ^b ^b: %v = arith.subi %a, %y : i32 {USE}", "ori subi"),
        (f"{POINT} %v = arith.subi %x, %y : i32 scf.if %c {{ vector.print %v : i32 }} {{op}}", "subi"),
        (
            f"""{POINT} %w = memref.atomic_rmw addi %x, %m[] : (i32, memref<i32>) -> i32
            %l = memref.load %m[] : memref<i32> %v = arith.subi %l, %w : i32 {USE}""",
            "atomic_rmw load subi",
        ),
    ],
)
def test_the_slice_moves(rewrite, body, moved):
    outcome, judgement = rewrite(NAME, function(body))
    assert judgement.proved
    assert above_point(outcome.after) == moved


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"{POINT} %v = arith.subi %p, %y : i32 {USE}", "is in the backward slice"),
        (f"%v = arith.subi %x, %y : i32 {USE} {POINT}", "does not dominate the op"),
        (f"{POINT} memref.store %x, %m[] : memref<i32> %v = memref.load %m[] : memref<i32> {USE}", "effects"),
        (f'{POINT} cf.assert %c, "no" %v = arith.divsi %x, %y : i32 {USE}', "reorder effects"),
        (
            f"{POINT} scf.while : () -> () {{ scf.condition(%c) }} do {{ scf.yield }} "
            f"%v = arith.divsi %x, %y : i32 {USE}",
            "reorder effects",
        ),
        (f"{POINT} scf.if %c {{ %v = arith.divsi %x, %y : i32 {USE} }}", "cannot be speculated"),
        (f"{POINT} cf.br ^b(%x : i32) ^b(%v: i32): {USE}", "block argument"),
        (f'{POINT} "u.op"() ({{ %v = arith.constant 1 : i32 {USE} }}) : () -> ()', "cannot be speculated"),
        (f'"u.op"() ({{ {POINT} %v = arith.constant 1 : i32 {USE} }}) : () -> ()', "graph region"),
        (f"return ^dead: {POINT} %v = arith.subi %v, %y : i32 {USE}", "unreachable"),
    ],
)
def test_an_unsafe_move_is_refused_with_its_reason(rewrite, body, reason):
    outcome, judgement = rewrite(NAME, function(body))
    assert not judgement.changed
    assert reason in outcome.refusal


def test_the_draft_leaves_a_captured_value_behind(rewrite):
    assert rewrite(f"{NAME}:draft", function(CAPTURING))[1].problem.oracle == "dominance"


@pytest.mark.parametrize(
    ("move", "moved"),
    [
        (move_operation_dependencies, "subi execute_region"),
        (lambda r, op, point: move_value_definitions(r, op.results, point), "subi execute_region addi"),
    ],
)
def test_the_utilities_work_on_their_own(read, move, moved):
    module = read(function(CAPTURING))
    point, *_, op, _ = module.body.first.body
    assert move(Rewriter(), op, point)
    assert above_point(module) == moved
