"""Passes that take away ops and the values that they pass around."""

from collections import defaultdict
from collections.abc import Iterator

from fuzz.minimiser.channels import (
    Channel,
    block_channels,
    callee_of,
    function_channels,
    is_function,
    region_channels,
)
from fuzz.minimiser.draft import Draft, Edit
from fuzz.minimiser.observe import observe
from ircore import Operation, Value
from ircore.dialects import Trait, has_trait, is_registered
from ircore.ir import Use
from ircore.symbols import symbol_name, symbol_table, with_dependencies


def drop_symbols(program: Operation) -> Iterator[Edit]:
    """Functions, globals and whatever else stands in a module."""
    for op in reversed(program.walk()):
        if _stands_in_module(op) and not op.results:
            yield Edit(_drop_symbol, op)


def _drop_symbol(draft: Draft, op: Operation) -> None:
    draft.defer(drop_unless_referenced, op)


def drop_unless_referenced(draft: Draft, ops: list[Operation]) -> None:
    unwanted = set(ops)
    for module in dict.fromkeys(filter(None, (op.parent_op for op in ops))):
        wanted = [op for op in module.body if op not in unwanted]
        needed = set(with_dependencies(wanted, symbol_table(module)))
        for op in module.body:
            if op not in needed:
                draft.erase(op)


def cut_outer_ops(program: Operation) -> Iterator[Edit]:
    """The ops at the top of each function, with all that is in them."""
    return (Edit(_cut, op) for op in _working_ops(program) if _is_outer(op))


def cut_inner_ops(program: Operation) -> Iterator[Edit]:
    """Nested ops without regions, so that a run of them takes nothing else with it."""
    return (Edit(_cut, op) for op in _working_ops(program) if not _is_outer(op) and not op.regions)


def cut_inner_nests(program: Operation) -> Iterator[Edit]:
    return (Edit(_cut, op) for op in _working_ops(program) if not _is_outer(op) and op.regions)


def cut_constants(program: Operation) -> Iterator[Edit]:
    return (Edit(_cut, op) for op in reversed(program.walk()) if has_trait(op, Trait.CONSTANT))


def _cut(draft: Draft, op: Operation) -> None:
    """What `op` gave comes in as arguments, and what only it used is returned: the rest stays alive."""
    draft.defer(observe, *op.operands, *(op.captured_values() if op.regions else ()))
    draft.replace(op, [draft.stand_in(value.type, op) if value.uses else value for value in op.results])


def delete_ops(program: Operation) -> Iterator[Edit]:
    """A plainer cut, for failures that need a value to be unused, or constant."""
    return (Edit(_delete, op) for op in _working_ops(program))


def _delete(draft: Draft, op: Operation) -> None:
    draft.replace(op, [draft.constant(value.type, op) if value.uses else value for value in op.results])


def forward_values(program: Operation) -> Iterator[Edit]:
    """Puts one of an op's operands in its place, or else an argument of its block."""
    for op in _working_ops(program):
        assert op.parent is not None
        types = {result.type for result in op.results if result.uses}
        options = [value for value in dict.fromkeys(op.operands) if value.type in types]
        for value in options or [value for value in op.parent.arguments if value.type in types][:1]:
            yield Edit(_forward, op, op.operands.index(value) if options else value)


def _forward(draft: Draft, op: Operation, source: int | Value) -> None:
    value = op.operands[source] if isinstance(source, int) else source
    types = [result.type for result in op.results]
    draft.replace(op, [value if type is value.type else draft.stand_in(type, op) for type in types])


def drop_channels(program: Operation) -> Iterator[Edit]:
    """Results and arguments of functions, carried values, and the arguments of blocks."""
    ops = program.walk()
    calls = defaultdict(list)
    for op in ops:
        if (callee := callee_of(op)) is not None:
            calls[callee].append(op)
    for op in reversed(ops[1:]):
        if is_function(op):
            yield from _function_edits(op, calls[symbol_name(op) or ""])
        elif op.name == "linalg.generic":
            inputs = op.body.arguments[: len(op.operand_groups()[0])]
            yield from (_dropping(Channel(((op, value.index),), (value,))) for value in inputs)
        elif op.regions:
            yield from (_dropping(channel) for channel in region_channels(op))
        for region in op.regions:
            for block in region.blocks[1:]:
                yield from map(_dropping, block_channels(block))


def _function_edits(function: Operation, calls: list[Operation]) -> Iterator[Edit]:
    for channel in function_channels(function, calls):
        if calls or not any(value.uses for value in channel.receivers):
            yield _dropping(channel)


def _dropping(channel: Channel) -> Edit:
    return Edit(_drop_channel, (channel.senders, channel.receivers), channel.initial)


def _drop_channel(
    draft: Draft, ends: tuple[tuple[Use, ...], tuple[Value, ...]], initial: Value | None
) -> None:
    senders, receivers = ends
    for sender in senders:
        draft.drop_operand(sender)
    for value in receivers:
        if value.uses:
            assert value.block is not None and value.block.first is not None
            place = value.defining_op or value.block.first
            if value.defining_op and not any(other.uses for other in place.results if other is not value):
                draft.defer(observe, *place.results)  # or else the op would be dead
            value.replace_all_uses_with(initial or draft.stand_in(value.type, place))
        draft.drop_value(value)


def trim_unknown_ops(program: Operation) -> Iterator[Edit]:
    """Nothing is known of what such an op needs, so each of its parts may go."""
    for op in reversed(program.walk()):
        if is_registered(op.name) or is_function(op):
            continue
        if op.next is None and not op.successors:
            yield Edit(_delete, op)  # it may be no terminator
        arguments = [
            value for region in op.regions for block in region.blocks[:1] for value in block.arguments
        ]
        yield from (Edit(_drop_channel, ((), (value,)), None) for value in (*op.results, *arguments))
        if not op.successors:
            yield from (Edit(Draft.drop_operand, (op, index)) for index in range(len(op.operands)))


def _working_ops(program: Operation) -> Iterator[Operation]:
    """Last to first: all but constants, terminators and what `drop_symbols` sees to."""
    for op in reversed(program.walk()[1:]):
        if _stands_in_module(op):
            if op.results:
                yield op
        elif op.next is not None and not has_trait(op, Trait.CONSTANT):
            yield op


def _stands_in_module(op: Operation) -> bool:
    return op.parent_op is not None and op.parent_op.name == "builtin.module"


def _is_outer(op: Operation) -> bool:
    return op.parent_op is not None and (_stands_in_module(op) or _stands_in_module(op.parent_op))
