import pytest

from ircore import Block, DictionaryAttr, Operation, Region
from ircore.attributes import UNIT
from ircore.listener import InsertionPoint
from ircore.types import I32
from oracles.notifications import Recorder, Replica, check_notifications
from tests.ircore.test_rewriter import start


def problem_of(change):
    recorder = Recorder()
    module, ops, rewriter = start(recorder)
    before = Replica(module)
    change(rewriter, ops, recorder)
    return check_notifications(before, recorder.events, module)


def silent_insertion(r, o, told):
    o["c"].parent.append(Operation("u.new"))


def silent_erasure(r, o, told):
    o["c"].erase()


def silent_move(r, o, told):
    o["x"].parent.append(o["x"])


def silent_move_then_a_told_one(r, o, told):
    o["x"].parent.append(o["b2"])
    r.move_op_before(o["b1"], o["x"])


def unannounced_contents(r, o, told):
    r.insert(o["b"].clone())


def phantom_erasure(r, o, told):
    told.notify_operation_erased(o["c"])


def erased_twice(r, o, told):
    r.erase_op(o["c"])
    r.erase_op(o["c"])


def announced_again(r, o, told):
    told.notify_operation_inserted(o["x"], None)


def announced_early(r, o, told):
    op = Operation("u.new")
    told.notify_operation_inserted(op, None)
    o["c"].parent.append(op)


def erasure_told_late(r, o, told):
    o["c"].erase()
    told.notify_operation_erased(o["c"])


def parent_erased_first(r, o, told):
    told.notify_operation_erased(o["b"])
    r.erase_block(o["b"].body)
    o["b"].erase()


def previous_is_the_predecessor(r, o, told):
    o["c"].parent.append(o["b"])
    told.notify_operation_inserted(o["b"], InsertionPoint(o["a"].parent, o["a"]))


def moves_an_erased_op(r, o, told):
    r.erase_op(o["c"])
    r.move_op_before(o["c"], o["x"])


def uses_an_erased_result(r, o, told):
    r.replace_op(o["a"], o["x"])
    r.create("u.new", o["a"].results)


def erases_a_used_op(r, o, told):
    told.notify_operation_erased(o["x"])
    o["x"].erase()


def sets_an_operand(r, o, told):
    o["c"].set_operand(0, o["x"].result)


def edits_after_the_notification(r, o, told):
    r.finalize_op_modification(o["c"])
    o["c"].attributes = DictionaryAttr(late=UNIT)


def adds_a_block_argument(r, o, told):
    o["b"].body.add_argument(I32)


def fails_late(r, o, told):
    r.apply(lambda op, r: r.erase_op(op) or r.notify_match_failure(op, "no"), o["c"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (silent_insertion, "missing event: no event tells of the insertion of u.new"),
        (silent_erasure, "missing event: no event tells of the erasure of u.c"),
        (silent_move, "missing event: no event tells of the move of u.x"),
        (silent_move_then_a_told_one, "missing event: no event tells of the move of u.b2"),
        (unannounced_contents, "missing event: no event tells of the insertion of block"),
        (phantom_erasure, "extra event: u.c#11 is said to be erased, but stays (event 1)"),
        (erased_twice, "extra event: u.c#11 was already erased (event 2)"),
        (announced_again, "extra event: u.x#2 is announced as new"),
        (announced_early, "misordered event: u.new#12 is announced before it is inserted"),
        (erasure_told_late, "misordered event: the erasure of u.c#11 is told after"),
        (parent_erased_first, "misordered event: u.b#8 is erased before block"),
        (previous_is_the_predecessor, "wrong position: u.b#8 is said to have stood before u.a#3"),
        (moves_an_erased_op, "use of an erased op: u.c#11 was already erased (event 2)"),
        (uses_an_erased_result, "use of an erased op: u.new#12 uses u.a#3"),
        (erases_a_used_op, "use of an erased op: u.x#2 is erased while u.a3#7 uses it"),
        (sets_an_operand, "change behind the rewriter's back: no event tells of the new operands of u.c"),
        (edits_after_the_notification, "change behind the rewriter's back: no event tells of the new attr"),
        (adds_a_block_argument, "change behind the rewriter's back: no event tells of the new arguments"),
        (fails_late, "failure after a change: the pattern at u.c#11 changed the IR, then failed (event 1)"),
    ],
)
def test_the_first_fault_is_named(change, message):
    problem = problem_of(change)
    assert problem.message.startswith(message)
    assert (problem.kind, problem.signature) == ("notification", message.partition(":")[0])


def test_the_timeline_marks_the_fault():
    assert problem_of(moves_an_erased_op).detail == [
        "    1 erased u.c#11",
        ">   2 inserted u.c#11 before u.x#2 in block#1; was unlinked",
    ]


def fills_a_block_and_then_links_it(r, o, told):
    block = Block()
    r.set_insertion_point_to_end(block)
    r.create("u.new")
    r.move_block_before(block, o["b"].regions[0])


def fills_an_op_and_then_inserts_it(r, o, told):
    op = Operation("u.new", regions=[Region()])
    r.inline_region_before(o["b"].regions[0], op.regions[0])
    r.insert(op)


def erases_within_a_modification(r, o, told):
    r.replace_all_uses_except(o["a"].result, o["x"].result, o["c"])
    with r.modify_op_in_place(o["c"]):
        o["c"].set_operands(())
        r.erase_op(o["a"])


def modifies_nothing(r, o, told):
    r.finalize_op_modification(o["c"])


@pytest.mark.parametrize(
    "change",
    [
        fills_a_block_and_then_links_it,
        fills_an_op_and_then_inserts_it,
        erases_within_a_modification,
        modifies_nothing,
    ],
)
def test_what_mlir_allows_is_no_fault(change):
    assert problem_of(change) is None
