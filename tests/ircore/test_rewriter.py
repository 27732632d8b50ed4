import pytest

from ircore import Block, Operation, parse_module
from ircore.drivers import NoConvergence, apply_patterns_greedily, walk_and_apply_patterns
from ircore.listener import Listener
from ircore.rewriter import PreconditionError, Rewriter
from ircore.types import I32

PROGRAM = """
"u.top"() ({
  %x = "u.x"() : () -> i32
  %a = "u.a"(%x) ({
  ^entry(%p: i32):
    "u.a1"(%p) ({ "u.a2"() : () -> () }) : (i32) -> ()
    "u.br"()[^next] : () -> ()
  ^next:
    "u.a3"(%x) : (i32) -> ()
  }) : (i32) -> i32
  "u.b"(%a) ({
  ^entry(%q: i32):
    "u.b1"(%q) : (i32) -> ()
    "u.b2"() : () -> ()
  }) : (i32) -> ()
  "u.c"(%a, %a) : (i32, i32) -> ()
}) : () -> ()
"""


class Log(Listener):
    def __init__(self):
        self.lines = []

    def notify_operation_inserted(self, op, previous):
        was = "new" if previous is None else previous.before.name[2:] if previous.before else "last"
        self.lines.append(f"+{op.name[2:]}:{was}")

    def notify_block_inserted(self, block, previous):
        self.lines.append(f"+^:{'new' if previous is None else 'inner' if previous.before else 'last'}")

    def notify_operation_modified(self, op):
        self.lines.append(f"~{op.name[2:]}")

    def notify_operation_replaced(self, op, replacement):
        self.lines.append(f"={op.name[2:]}")

    def notify_operation_erased(self, op):
        self.lines.append(f"-{op.name[2:]}")

    def notify_block_erased(self, block):
        self.lines.append("-^")


def start(listener=None):
    module = parse_module(PROGRAM)
    ops = {op.name[2:]: op for op in module.walk()}
    rewriter = Rewriter(listener)
    rewriter.set_insertion_point(ops["c"])
    return module, ops, rewriter


@pytest.mark.parametrize(
    ("change", "events"),
    [
        (lambda r, o: r.move_op_before(o["b1"], o["b"]), "+b1:b2"),
        (lambda r, o: r.move_op_after(o["b2"], o["x"]), "+b2:last"),
        (lambda r, o: r.split_block(o["b"].parent, o["b"]), "+^:new +c:last +b:last"),
        (lambda r, o: r.split_block(o["b"].parent, None), "+^:new"),
        (lambda r, o: r.inline_block_before(o["b"].body, o["c"], o["x"].results), "~b1 +b1:b2 +b2:last -^"),
        (lambda r, o: r.inline_region_before(o["a"].regions[0], o["b"].body), "+^:inner +^:last"),
        (lambda r, o: r.replace_op(o["a"], o["x"]), "=a ~c ~c ~b -a3 -br -a2 -^ -a1 -^ -^ -a"),
        (lambda r, o: r.clone(o["a"]), "+a:new +^:new +^:new +a1:new +^:new +a2:new +br:new +a3:new"),
        (
            lambda r, o: r.clone_region_before(o["a"].regions[0], o["b"].body),
            "+^:new +a1:new +^:new +a2:new +br:new +^:new +a3:new",
        ),
        (lambda r, o: r.erase_block(o["b"].body), "-b2 -b1 -^"),
        (lambda r, o: r.replace_all_uses_except(o["a"].result, o["x"].result, o["c"]), "~b"),
    ],
)
def test_events_come_in_mlirs_order(change, events):
    log = Log()
    _, ops, rewriter = start(log)
    change(rewriter, ops)
    assert " ".join(log.lines) == events


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r, o: r.erase_op(o["a"]), "still used by 'u.b'"),
        (lambda r, o: r.erase_block(o["a3"].parent), "still has a predecessor"),
        (lambda r, o: r.replace_op(o["a"], []), "0 values cannot replace 1"),
        (lambda r, o: r.move_op_before(o["a"], o["a2"]), "into itself"),
        (lambda r, o: r.move_block_before(o["a"].body, o["a1"].body), "into itself"),
        (lambda r, o: r.inline_block_before(o["b"].body, o["c"]), "0 values cannot replace 1"),
        (lambda r, o: r.inline_block_before(o["a"].body, o["c"], o["x"].results), "behind a branch"),
        (lambda r, o: r.merge_blocks(o["a3"].parent, o["b"].body), "no predecessor"),
        (lambda r, o: r.split_block(o["b"].body, o["c"]), "its own ops"),
        (lambda r, o: r.insert(o["x"]), "already in a block"),
        (lambda r, o: r.move_op_before(o["x"], Operation("u.loose")), "marks no place"),
    ],
)
def test_a_broken_precondition_is_refused_before_any_change(change, message):
    module, ops, rewriter = start()
    with pytest.raises(PreconditionError, match=message):
        change(rewriter, ops)
    assert str(module) == str(parse_module(PROGRAM))


def test_the_insertion_point_outlives_the_op_that_marks_it():
    _, ops, rewriter = start()
    rewriter.set_insertion_point(ops["b"])
    rewriter.erase_op(ops["b"])
    assert rewriter.create("u.new").next is ops["c"]


def test_a_mapped_block_argument_is_left_out_of_a_cloned_region():
    _, ops, rewriter = start()
    mapping = {ops["b"].body.arguments[0]: ops["x"].result}
    rewriter.clone_region_before(ops["b"].regions[0], ops["a"].regions[0], mapping)
    assert mapping[ops["b"].body].arguments == []
    assert mapping[ops["b1"]].operands == ops["x"].results


def count_down(op, rewriter):
    """u.3 becomes u.2, and so on to u.0."""
    if not op.name[2:].isdigit() or op.name == "u.0":
        return False
    rewriter.replace_op(op, rewriter.create(f"u.{int(op.name[2:]) - 1}", result_types=[I32]))
    return True


def names(module):
    return [op.name for op in module.body]


def test_the_greedy_driver_follows_new_ops_and_forwards_events():
    module, log = parse_module('%0 = "u.3"() : () -> i32 "u.use"(%0) : (i32) -> ()'), Log()
    rewriter = Rewriter(log)
    assert apply_patterns_greedily(module, [count_down], rewriter)
    assert names(module) == ["u.0", "u.use"]
    assert log.lines[-4:] == ["+0:new", "=1", "~use", "-1"]
    assert rewriter.listener is log
    assert not apply_patterns_greedily(module, [count_down], rewriter)


def test_events_feed_the_greedy_worklist_within_one_round():
    module = parse_module('%0 = "u.3"() : () -> i32 "u.use"(%0) : (i32) -> () "u.last"() : () -> ()')
    visited = []
    apply_patterns_greedily(module, [lambda op, _: visited.append(op.name), count_down], Rewriter())
    assert visited[: visited.index("u.last")] == ["u.3", "u.2", "u.1", "u.0", "u.use"]


def test_the_greedy_driver_erases_dead_chains_but_no_effects():
    module = parse_module("""
        %0 = "arith.constant"() <{value = 1 : i32}> : () -> i32
        %1 = "arith.divsi"(%0, %0) : (i32, i32) -> i32
        %2 = "u.effect"() : () -> i32""")
    apply_patterns_greedily(module, [], Rewriter())
    assert names(module) == ["u.effect"]


def test_the_greedy_driver_stops_patterns_that_never_settle():
    with pytest.raises(NoConvergence):
        apply_patterns_greedily(parse_module(PROGRAM), [lambda op, rewriter: True], Rewriter())


def test_the_walk_driver_skips_new_and_erased_ops():
    module, visited = parse_module(PROGRAM), []

    def empty_out(op, rewriter):
        visited.append(op.name[2:])
        if op.name == "u.b":
            rewriter.erase_block(op.body)
            rewriter.create_block(op.regions[0])
            rewriter.create("u.new")

    walk_and_apply_patterns(module.body.first, [empty_out], Rewriter())
    assert visited == ["top", "x", "a", "a1", "a2", "br", "a3", "b", "c"]


def test_creating_needs_an_insertion_point():
    with pytest.raises(PreconditionError, match="no insertion point"):
        Rewriter().create("u.new")
    rewriter, block = Rewriter(), Block()
    rewriter.set_insertion_point_to_start(block)
    assert rewriter.create("u.new").parent is block
