import pytest
from hypothesis import given, settings

from fuzz.generator.strategies import programs
from ircore import parse_module
from ircore.equivalence import Flags, OperationEquivalence
from oracles.equivalence import check_equivalence

equivalent = OperationEquivalence.is_equivalent_to
ADD = '%{} = "arith.addi"({}) {} : (i32, i32) -> i32'


def pair(left, right):
    """Two ops, which may use %x and %y."""
    *_, one, other = parse_module(f'%x, %y = "u.source"() : () -> (i32, i32)\n{left}\n{right}').body
    return one, other


def holder(body):
    return f'"u.holder"() ({{ ^entry(%p: i32, %q: i32): {body} }}) : () -> ()'


CYCLE = holder('%a = "u.op"(%b) : (i32) -> i32 %b = "u.op"(%a) : (i32) -> i32')
BRANCH = holder('"u.br"()[{}] : () -> () ^a: "u.a"() : () -> () ^b: "u.b"() : () -> ()'.replace("{}", "TO"))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (ADD.format("a", "%x, %y", ""), ADD.format("b", "%y, %x", ""), True),
        (ADD.format("a", "%x, %y", ""), ADD.format("b", "%x, %x", ""), False),
        (
            ADD.format("a", "%x, %y", ""),
            ADD.format("b", "%x, %y", "<{overflowFlags = #arith.overflow<none>}>"),
            True,
        ),
        (holder(ADD.format("a", "%p, %q", "")), holder(ADD.format("b", "%q, %p", "")), True),
        (holder('"u.op"(%p, %q) : (i32, i32) -> ()'), holder('"u.op"(%q, %p) : (i32, i32) -> ()'), False),
        (holder('"u.op"(%p) : (i32) -> ()'), holder('"u.op"(%x) : (i32) -> ()'), False),
        (CYCLE, CYCLE, True),
        ('%a = "u.op"(%a) : (i32) -> i32', '%b = "u.op"(%b) : (i32) -> i32', True),
        ('%a = "u.op"(%a) : (i32) -> i32', '%b = "u.op"(%a) : (i32) -> i32', False),
        (BRANCH.replace("TO", "^a, ^b"), BRANCH.replace("TO", "^a, ^b"), True),
        (BRANCH.replace("TO", "^a, ^b"), BRANCH.replace("TO", "^b, ^a"), False),
        ('"u.op"() {v = 0.0 : f32} : () -> ()', '"u.op"() {v = -0.0 : f32} : () -> ()', False),
        ('%a = "u.op"() : () -> i32', '%b = "u.op"() : () -> i64', False),
        ('"u.op"() : () -> () loc(unknown)', '"u.op"() : () -> ()', True),
    ],
)
def test_pairs(left, right, expected):
    one, other = pair(left, right)
    assert equivalent(one, other) == equivalent(other, one) == expected


def test_a_block_arguments_location_counts_unless_ignored():
    one, other = pair(holder(""), holder("").replace("%p: i32", '%p: i32 loc("here")'))
    assert not OperationEquivalence.is_region_equivalent_to(one.regions[0], other.regions[0])
    assert OperationEquivalence.is_region_equivalent_to(
        *one.regions, *other.regions, flags=Flags.IGNORE_LOCATIONS
    )


def test_the_callbacks_decide_which_values_match():
    one, other = pair(ADD.format("a", "%x, %y", ""), ADD.format("b", "%y, %x", ""))
    exact = OperationEquivalence.exact_value_match
    assert not equivalent(one, other, exact)
    assert equivalent(one, other, OperationEquivalence.ignore_value_equivalence)
    assert equivalent(one, other, exact, check_commutative_equivalent=lambda a, b: set(a) == set(b))


def test_marked_values_match_only_if_the_check_reflects_them():
    one, other = pair(CYCLE, CYCLE)
    marked = {}
    assert not equivalent(one, other, OperationEquivalence.exact_value_match)
    assert equivalent(one, other, lambda a, b: marked.get(a) is b, marked.__setitem__)
    assert len(marked) == 4


def test_the_hash_callbacks_decide_which_values_count():
    one, other = pair(ADD.format("a", "%x, %y", ""), ADD.format("b", "%x, %x", ""))
    compute, ignore = OperationEquivalence.compute_hash, OperationEquivalence.ignore_hash_value
    assert compute(one, ignore, ignore) == compute(other, ignore, ignore)
    assert compute(one, hash_results=ignore) != compute(other, hash_results=ignore)
    assert compute(one, hash_operands=ignore) != compute(other, hash_operands=ignore)


@settings(max_examples=40)
@given(programs(focus="operation-equivalence"))
def test_the_laws_hold(program):
    assert check_equivalence(program).problem is None
