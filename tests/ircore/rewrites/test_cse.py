import pytest

LOAD = "memref.load %m[] : memref<i32>"
SUM = "arith.addi %x, %y : i32"


def branch(value):
    return f"scf.if %c -> i32 {{ %t = {value} scf.yield %t : i32 }} else {{ scf.yield %x : i32 }}"


@pytest.mark.parametrize(
    ("body", "merged"),
    [
        (f"%a = {SUM} %b = arith.addi %y, %x : i32", True),
        ("%a = arith.subi %x, %y : i32 %b = arith.subi %y, %x : i32", False),
        (f"%a = {SUM} %b = arith.addi %x, %y overflow<nsw> : i32", False),
        (f"%a = {SUM} cf.br ^next ^next: %b = {SUM}", True),
        (f"%a = {SUM} %b = {branch(SUM)}", True),
        (f"%a = {branch(SUM)} %b = {SUM}", False),
        (f"%a = {branch(SUM)} %b = {branch(SUM)}", True),
        (f"%a = {LOAD} %b = {LOAD}", True),
        (f"%a = {LOAD} memref.store %x, %m[] : memref<i32> %b = {LOAD}", False),
        ('%a = "u.op"() : () -> i32 %b = "u.op"() : () -> i32', False),
        (f'%a = {SUM} %b = "u.op"() ({{ %t = {SUM} }}) : () -> i32', False),
    ],
)
def test_only_a_dominating_twin_replaces_an_op(rewrite, body, merged):
    header = "func.func @f(%x: i32, %y: i32, %c: i1, %m: memref<i32>) -> (i32, i32)"
    text = f"{header} {{ {body} return %a, %b : i32, i32 }}"
    _, judgement = rewrite("cse", text)
    assert (judgement.changed, judgement.problem) == (merged, None)
