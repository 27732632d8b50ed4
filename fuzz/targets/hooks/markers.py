"""MLIR's rewriter, through the marker ops of `--test-strict-pattern-driver`.

The pass logs each notification, but the log and the input do not determine the output. So irfuzz's
own rewriter does what the marker means, and both its log and its IR must match the tool's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from fuzz.targets.hooks.hook import Hook, Trial, pick
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Block, DictionaryAttr, Operation, ParseError, Value, parse_module
from ircore.attributes import EMPTY, UNIT
from ircore.identical import identical
from ircore.listener import InsertionPoint, Listener, RegionPoint
from ircore.rewriter import Rewriter
from oracles.outcome import Outcome, Problem

_WAS_CLONED = DictionaryAttr(was_cloned=UNIT)


class _Log(Listener):
    """Writes down each notification in the words of the pass."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def notify_operation_inserted(self, op: Operation, previous: InsertionPoint | None) -> None:
        place = "was unlinked" if previous is None else "was last in block"
        if previous and previous.before:
            place = f"previous = {previous.before.name}"
        self.lines.append(f"notifyOperationInserted: {op.name}, {place}")

    def notify_block_inserted(self, block: Block, previous: RegionPoint | None) -> None:
        parent = block.parent_op.name if block.parent_op else "unknown op"
        self.lines.append(f"notifyBlockInserted into {parent}: was {'linked' if previous else 'unlinked'}")

    def notify_operation_modified(self, op: Operation) -> None:
        self.lines.append(f"notifyOperationModified: {op.name}")

    def notify_operation_replaced(self, op: Operation, replacement: Sequence[Value]) -> None:
        self.lines.append(f"notifyOperationReplaced: {op.name}")

    def notify_operation_erased(self, op: Operation) -> None:
        self.lines.append(f"notifyOperationErased: {op.name}")

    def notify_block_erased(self, block: Block) -> None:
        self.lines.append("notifyBlockErased")


def _block_of(op: Operation) -> Block:
    assert op.parent is not None
    return op.parent


def _parent_of(op: Operation) -> Operation:
    assert op.parent_op is not None
    return op.parent_op


def _replace(op: Operation, rewriter: Rewriter) -> None:
    rewriter.set_insertion_point(op)
    rewriter.replace_op(op, rewriter.create("test.new_op", op.operands, [value.type for value in op.results]))


def _split(op: Operation, rewriter: Rewriter) -> None:
    rewriter.split_block(_block_of(op), op)
    _replace(op, rewriter)


def _inline(op: Operation, rewriter: Rewriter) -> None:
    for block in [block for region in op.regions for block in region.blocks]:
        rewriter.inline_block_before(block, op)


def _clone(op: Operation, rewriter: Rewriter) -> None:
    rewriter.set_insertion_point(op)
    rewriter.clone(op).attributes = _WAS_CLONED


def _clone_regions(op: Operation, rewriter: Rewriter) -> None:
    for region in op.regions:
        rewriter.clone_region_before(region, _block_of(op))
    op.attributes = _WAS_CLONED


def _can_leave_parent(op: Operation) -> bool:
    parent = _parent_of(op)
    return parent.name != "func.func" and not any(_within(parent, value) for value in op.captured_values())


def _within(parent: Operation, value: Value) -> bool:
    return value.block is not None and value.block.parent_op is parent


def _drop_inner_operands(op: Operation) -> None:
    op.set_operands([value for value in op.operands if not _within(_parent_of(op), value)])


def _redefine(values: Sequence[Value], block: Block, before: Operation | None) -> None:
    """Hands the uses of `values` to a new op."""
    source = block.insert(Operation("u.source", (), [value.type for value in values]), before)
    for value, result in zip(values, source.results):
        value.replace_all_uses_with(result)


def _drop_block_arguments(op: Operation) -> None:
    for block in (block for region in op.regions for block in region.blocks if block.arguments):
        _redefine(block.arguments, block, block.first)
        block.arguments.clear()


@dataclass(frozen=True)
class _Marker:
    name: str
    meaning: Callable[[Operation, Rewriter], None]
    fits: Callable[[Operation], bool] = lambda op: True
    prepare: Callable[[Operation], None] = lambda op: None
    """Makes the chosen op meet the preconditions of the rewriter's method."""


_MARKERS = {
    "split-block": _Marker("test.split_block_here", _split),
    "move-op": _Marker(
        "test.move_before_parent_op",
        lambda op, rewriter: rewriter.move_op_before(op, _parent_of(op)),
        _can_leave_parent,
        _drop_inner_operands,
    ),
    "inline-block": _Marker(
        "test.inline_blocks_into_parent",
        _inline,
        lambda op: max((len(region.blocks) for region in op.regions), default=0) == 1,
        _drop_block_arguments,
    ),
    "replace-op": _Marker("test.replace_with_new_op", _replace),
    "erase-op": _Marker(
        "test.erase_op",
        lambda op, rewriter: rewriter.erase_op(op),
        prepare=lambda op: _redefine(op.results, _block_of(op), op),
    ),
    "clone-op": _Marker("test.clone_me", _clone),
    "clone-region": _Marker("test.clone_region_before", _clone_regions, lambda op: bool(op.regions)),
}


def _stage(marker: _Marker, tool: Tool, program: Operation) -> Trial | None:
    """One op becomes the marker. The others get names of their own, as the log knows an op by its name."""
    module = program.clone()
    ops = [op for function in module.body if function.name == "func.func" for op in function.walk()[1:]]
    for number, op in enumerate(ops):
        op.name, op.properties, op.attributes = f"u.{op.name.rpartition('.')[2]}{number}", EMPTY, EMPTY
    sites = [op for op in ops if not op.successors and marker.fits(op)]
    if not sites:
        return None
    site = pick(sites, program)
    site.name = marker.name
    marker.prepare(site)
    text = tool.generic_text(module)
    return Trial([text], partial(_conclude, marker, text))


def _conclude(marker: _Marker, text: str, replies: list[Reply], outcomes: list[Outcome]) -> Outcome:
    (reply,) = replies
    if reply.failed:
        return outcomes[0]
    expected, log = parse_module(text), _Log()  # parsed, so that uses are in the same order as in the tool
    marker.meaning(next(op for op in expected.walk() if op.name == marker.name), Rewriter(log))
    after = _without_driver_notes(reply.ir)
    problem = _compare_logs(log.lines, [line for line in reply.log.splitlines() if line.startswith("notify")])
    if problem is None and not (after and identical(expected, after)):
        message = "the notifications are right, but the IR is not what they tell of"
        problem = Problem(
            "notification", "notifications", message, "wrong IR", detail=str(expected).splitlines()
        )
    return Outcome(after, problem=problem, verified=True, semantic=False)


def _without_driver_notes(text: str) -> Operation | None:
    try:
        module = parse_module(text)
    except ParseError:
        return None
    for function in module.body:
        function.attributes = function.attributes.without(
            "pattern_driver_changed", "pattern_driver_all_erased"
        )
    return module


def _compare_logs(expected: list[str], found: list[str]) -> Problem | None:
    for number, (mine, theirs) in enumerate(zip_longest(expected, found, fillvalue="nothing")):
        if mine != theirs:
            timeline = [f"  {line}" for line in found[:number]] + [f"- {mine}", f"+ {theirs}"]
            kinds = (line.split()[0].rstrip(":") for line in (mine, theirs))
            message = f"notification {number + 1} should be '{mine}', but is '{theirs}'"
            return Problem("notification", "notifications", message, " became ".join(kinds), detail=timeline)
    return None


HOOKS = {
    rewrite: Hook(
        ("--test-strict-pattern-driver=strictness=ExistingOps",),
        partial(_stage, marker),
        probe='func.func @f() {\n  "u.a"() : () -> ()\n  "test.split_block_here"() : () -> ()\n  return\n}\n',
        log="notify",
        needs="--test-strict-pattern-driver with its log of notifications, as in mlir-opt 19 and later",
        verify=False,
    )
    for rewrite, marker in _MARKERS.items()
}
