"""Long sequences of rewriter calls, each made twice: with a listener and without."""

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from fuzz.faults import rewriters
from ircore import DictionaryAttr, parse_module
from ircore.attributes import IntegerAttr
from ircore.listener import InsertionPoint
from ircore.rewriter import Rewriter
from ircore.types import I32
from oracles.integrity import check_integrity
from oracles.notifications import Recorder, Replica, check_notifications
from tests.ircore.test_rewriter import PROGRAM

picks = st.integers(0, 63)


class Side:
    """One copy of the IR. Ops, blocks and values are picked by position, so both sides pick alike."""

    def __init__(self, rewriter):
        self.module, self.rewriter = parse_module(PROGRAM), rewriter
        self.top = self.module.body.first
        self.before = Replica(self.module)

    def pick(self, things, number):
        if not things:
            raise Skip
        return things[number % len(things)]

    def op(self, number):
        return self.pick(self.top.walk()[1:], number)

    def region(self, number):
        return self.pick([region for op in self.top.walk() for region in op.regions], number)

    def blocks(self):
        return [block for op in self.top.walk() for region in op.regions for block in region.blocks]

    def block(self, number):
        return self.pick(self.blocks(), number)

    def value(self, number, avoid=()):
        values = [value for op in self.top.walk() for value in op.results]
        values += [value for block in self.blocks() for value in block.arguments]
        return self.pick([value for value in values if value not in avoid], number)

    def point(self, block, op):
        block = self.block(block)
        return InsertionPoint(block, self.pick([*block, None], op))


class Skip(Exception):
    """The call's preconditions do not hold."""


def require(condition):
    if not condition:
        raise Skip


def within(op):
    """The blocks and values that go when the op is erased."""
    blocks = [block for each in op.walk() for region in each.regions for block in region.blocks]
    values = [value for each in op.walk() for value in each.results]
    return blocks + values + [value for block in blocks for value in block.arguments]


def is_used_outside(things, op):
    return any(not op.is_ancestor_of(user) for thing in things for user, _ in thing.uses)


def holds(block, region):
    return any(op.parent is block for op in region.parent.ancestors())


def create(side, a, b, c):
    side.rewriter.set_insertion_point(side.point(a, b))
    successors = [side.block(c)] if c % 4 == 0 else []
    side.rewriter.create("u.new", [side.value(c)], [I32] * (b % 3), regions=c % 3, successors=successors)


def create_block(side, a, b, c):
    side.rewriter.create_block(side.block(a) if b % 2 else side.region(a), [I32] * (c % 3))


def clone(side, a, b, c):
    require(len(side.top.walk()) < 60)
    side.rewriter.set_insertion_point(side.point(a, b))
    side.rewriter.clone(side.op(c))


def clone_region(side, a, b, c):
    require(len(side.top.walk()) < 60)
    side.rewriter.clone_region_before(side.region(a), side.block(b))


def modify(side, a, b, c):
    op, value = side.op(a), side.value(b)
    with side.rewriter.modify_op_in_place(op):
        op.set_operands([*op.operands[1:], value])
        op.attributes = DictionaryAttr(n=IntegerAttr(c))
        for region in op.regions:
            for block in region.blocks[:1]:
                block.add_argument(I32)


def replace_uses(side, a, b, c):
    side.rewriter.replace_uses_with_if(side.value(a), side.value(b), lambda user, index: index != c % 3)


def replace(side, a, b, c):
    op = side.op(a)
    require(not is_used_outside([thing for thing in within(op) if thing not in op.results], op))
    side.rewriter.replace_op(op, [side.value(b + i, avoid=within(op)) for i in range(len(op.results))])


def erase(side, a, b, c):
    op = side.op(a)
    require(not is_used_outside(within(op), op) and not any(value.uses for value in op.results))
    side.rewriter.erase_op(op)


def move_op(side, a, b, c):
    op, point = side.op(a), side.point(b, c)
    require(not op.is_ancestor_of(point.block.parent_op))
    side.rewriter.move_op_before(op, point)


def move_op_after(side, a, b, c):
    op, other = side.op(a), side.op(b)
    require(not op.is_ancestor_of(other.parent_op))
    side.rewriter.move_op_after(op, other)


def move_block(side, a, b, c):
    block, other = side.block(a), side.block(b)
    require(not holds(block, other.parent))
    side.rewriter.move_block_before(block, other if c % 2 else other.parent)


def split(side, a, b, c):
    side.rewriter.split_block(*side.point(a, b))


def inline(side, a, b, c):
    source, point = side.block(a), side.point(b, c)
    require(source is not point.block and not source.uses and not holds(source, point.block.parent))
    require(not (source if point.before else point.block).successors)
    values = [side.value(c + value.index, avoid=source.arguments) for value in source.arguments]
    side.rewriter.inline_block_before(source, point, values)


def inline_region(side, a, b, c):
    region, other = side.region(a), side.block(b)
    require(region is not other.parent and not any(holds(block, other.parent) for block in region.blocks))
    side.rewriter.inline_region_before(region, other)


CALLS = [
    *(create, create_block, clone, clone_region, modify, replace_uses, replace, erase),
    *(move_op, move_op_after, move_block, split, inline, inline_region),
]


class Machine(RuleBasedStateMachine):
    def __init__(self, kind=Rewriter):
        super().__init__()
        self.recorder = Recorder()
        self.told, self.quiet = Side(kind(self.recorder)), Side(Rewriter())

    @rule(call=st.sampled_from(CALLS), a=picks, b=picks, c=picks)
    def call(self, call, a, b, c):
        try:
            for side in (self.told, self.quiet):
                call(side, a, b, c)
        except Skip:
            assert side is self.told

    @invariant()
    def a_listener_changes_nothing(self):
        assert check_integrity(self.told.module) is None
        assert str(self.told.module) == str(self.quiet.module)

    def teardown(self):
        problem = check_notifications(self.told.before, self.recorder.events, self.told.module)
        assert problem is None, "\n".join([problem.message, *problem.detail])


def test_the_events_alone_rebuild_the_ir():
    run_state_machine_as_test(Machine, settings=settings(max_examples=40, stateful_step_count=60))


@pytest.mark.parametrize("kind", [rewriters.SilentSplit, rewriters.WrongPrevious, rewriters.SilentUses])
def test_the_machine_catches_a_faulty_rewriter(kind):
    with pytest.raises(AssertionError, match=r"event|position|back"):
        quick = settings(phases=[Phase.generate], report_multiple_bugs=False)
        run_state_machine_as_test(lambda: Machine(kind), settings=quick)
