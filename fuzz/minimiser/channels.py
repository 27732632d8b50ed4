"""How values cross the border of a region, a block or a function.

This is read off the structure, by lining up types, so it holds for ops that irfuzz has never seen.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ircore import Block, Operation, Value
from ircore.attributes import SymbolRefAttr, TypeAttr
from ircore.ir import Use
from ircore.types import FunctionType


class Channel(NamedTuple):
    """Operands that send one value and the values that receive it. They come and go together."""

    senders: tuple[Use, ...]
    receivers: tuple[Value, ...]
    initial: Value | None = None
    """The first value to be sent, where that may be visible to the receivers."""


def is_function(op: Operation) -> bool:
    """Whether `op`, of whatever dialect, has a body and a builtin function type."""
    type = op.attr("function_type") if len(op.regions) == 1 and op.regions[0].blocks else None
    return isinstance(type, TypeAttr) and isinstance(type.type, FunctionType)


def exits(op: Operation) -> list[Operation]:
    """The terminators that leave the regions of `op`."""
    lasts = (block.last for region in op.regions for block in region.blocks)
    return [last for last in lasts if last and not last.successors and last.name != "ub.unreachable"]


def callee_of(op: Operation) -> str | None:
    callee = op.attr("callee")
    return callee.name if isinstance(callee, SymbolRefAttr) else None


def function_channels(function: Operation, calls: Sequence[Operation]) -> Iterator[Channel]:
    yield from _aligned(exits(function), [call.results for call in calls])
    yield from _aligned(calls, [function.body.arguments])


def region_channels(op: Operation) -> Iterator[Channel]:
    """The results of an op with regions, and the values that it carries from trip to trip."""
    entries = [region.blocks[0] for region in op.regions if region.blocks]
    if op.name == "scf.while":
        before, after = entries
        yield from _aligned([before.terminator], [op.results, after.arguments])
        yield from _aligned([op, after.terminator], [before.arguments], initial=True)
    elif op.name == "scf.parallel":
        yield from _aligned([op, op.body.terminator], [op.results], initial=True)
    elif carried := list(_aligned([op, *exits(op)], [op.results, *(b.arguments for b in entries)], True)):
        yield from carried
    elif op.results:
        yield from _aligned(exits(op), [op.results])


def block_channels(block: Block) -> Iterator[Channel]:
    """The arguments of a block that branches lead to."""
    edges = [(branch, _first_forwarded(branch, position)) for branch, position in block.uses]
    for argument in block.arguments:
        senders = tuple((branch, first + argument.index) for branch, first in edges)
        if senders and all(0 <= index < len(branch.operands) for branch, index in senders):
            branch, index = senders[0]
            yield Channel(senders, (argument,), branch.operands[index])


def forwarded(branch: Operation, position: int) -> tuple[Value, ...]:
    """What a terminator passes to one of its successors."""
    first = _first_forwarded(branch, position)
    return branch.operands[first : first + len(branch.successors[position].arguments)]


def _first_forwarded(branch: Operation, position: int) -> int:
    """Successors' operands come last, in the order of the successors."""
    return len(branch.operands) - sum(len(block.arguments) for block in branch.successors[position:])


def _aligned(
    senders: Sequence[Operation], receivers: Sequence[Sequence[Value]], initial: bool = False
) -> Iterator[Channel]:
    """Lines up operand lists and value lists at their ends, for as long as the types agree."""
    rows = [*(op.operands for op in senders), *receivers]
    for back in range(1, min(map(len, rows), default=0) + 1):
        if len({row[-back].type for row in rows}) > 1:
            return
        yield Channel(
            tuple((op, len(op.operands) - back) for op in senders),
            tuple(row[-back] for row in receivers),
            rows[0][-back] if initial else None,
        )
