from ircore import Block, Operation, parse_module
from ircore.identical import identical
from ircore.symbols import count_ops, referenced_symbols
from ircore.types import I1

TEXT = """
%a = "u.a"() {callee = @f, note = "not @g"} : () -> i1
"u.holder"() ({
^entry(%x: i1):
  %b = "u.b"(%a, %x) : (i1, i1) -> i1
  "u.br"(%b)[^next] : (i1) -> ()
^next:
  "u.end"(%b) : (i1) -> ()
}) : () -> ()
"""


def test_a_clone_shares_only_what_it_captures():
    a, holder = parse_module(TEXT).body
    copy = holder.clone()
    assert copy.captured_values() == [a.result]
    assert len(a.result.uses) == 2
    assert copy.body.successors == (copy.regions[0].blocks[1],)
    copy.erase()
    assert a.result.users == [holder.body.first]


def test_use_lists_follow_replacement():
    a, holder = parse_module(TEXT).body
    b = holder.body.first
    b.result.replace_all_uses_with(a.result)
    assert not b.result.uses
    assert {op.name for op in a.result.users} == {"u.b", "u.br", "u.end"}


def test_order_follows_moves():
    first, second, third = ops = [Operation(name, result_types=[I1]) for name in ("u.a", "u.b", "u.c")]
    block = Block(ops=ops)
    assert first.is_before_in_block(third)
    block.insert(third, first)
    assert list(block) == [third, first, second] and not first.is_before_in_block(third)


def test_identity_sees_operands_successors_and_attributes():
    module = parse_module(TEXT)
    for old, new in [("(%a, %x)", "(%x, %a)"), ("[^next]", "[^entry]"), ("@f", "@h")]:
        assert not identical(module, parse_module(TEXT.replace(old, new)))
    assert identical(module, parse_module(TEXT.replace("%b", "%renamed")))


def test_a_string_names_no_symbol():
    module = parse_module(TEXT)
    assert referenced_symbols(module) == ["f"] and count_ops(module) == 5
