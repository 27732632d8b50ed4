"""Passes that flatten control flow: regions, branches and calls."""

from collections.abc import Iterator, Sequence

from fuzz.minimiser.channels import callee_of, forwarded, is_function
from fuzz.minimiser.draft import Draft, Edit
from fuzz.minimiser.observe import observe
from fuzz.minimiser.passes.deletion import drop_unless_referenced
from ircore import Block, Operation, Region, Value
from ircore.symbols import symbol_table


def unwrap_regions(program: Operation) -> Iterator[Edit]:
    """Puts a region's ops in place of the op around them: one branch, or a loop's first trip."""
    holders = [op for op in reversed(program.walk()[1:]) if op.regions and not is_function(op)]
    # All first regions come before all second ones, so that a run can take either side everywhere.
    for position in range(max((len(op.regions) for op in holders), default=0)):
        for op in holders:
            if position < len(op.regions) and op.regions[position].blocks and not op.successors:
                yield Edit(_unwrap, op, position)


def _unwrap(draft: Draft, op: Operation, position: int) -> None:
    region = op.regions[position]
    _splice(draft, op, region, _matched(draft, op, op.operands, region.blocks[0].arguments))


def inline_calls(program: Operation) -> Iterator[Edit]:
    functions = {name: op for name, op in symbol_table(program).items() if is_function(op)}
    for op in reversed(program.walk()):
        callee = functions.get(callee_of(op) or "")
        if callee is not None and not callee.is_ancestor_of(op):
            yield Edit(_inline, op, callee)


def _inline(draft: Draft, call: Operation, callee: Operation) -> None:
    _splice(draft, call, callee.regions[0].clone(), call.operands)
    draft.defer(drop_unless_referenced, callee)  # only that makes the program smaller


def _splice(draft: Draft, op: Operation, region: Region, arguments: Sequence[Value]) -> None:
    """Runs `region` on `arguments` in place of `op`."""
    block, entry = op.parent, region.blocks[0]
    assert block is not None and block.parent is not None
    for argument, value in zip(entry.arguments, arguments):
        argument.replace_all_uses_with(value)
    ends = [inner.last for inner in region.blocks if inner.last and not inner.successors]
    for inner in entry:
        block.insert(inner, op)
    if op.name == "builtin.module" or not ends:
        results = [draft.stand_in(result.type, op) for result in op.results]
    elif len(region.blocks) == 1:
        draft.defer(observe, *ends[0].operands)
        results = _matched(draft, op, ends[0].operands, op.results)
        draft.erase(ends[0])
    else:
        results = list(_continue_after(draft, op, ends, region.blocks[1:]).arguments)
        region.blocks.clear()
    draft.replace(op, results)


def _continue_after(draft: Draft, op: Operation, ends: list[Operation], blocks: list[Block]) -> Block:
    """Moves `op` and what follows it to a new block, after `blocks`, to which each of `ends` branches."""
    block = op.parent
    assert block is not None and block.parent is not None
    rest, following = Block([result.type for result in op.results]), op
    for end in ends:
        assert end.parent is not None
        values = _matched(draft, end, end.operands, op.results)
        end.parent.insert(Operation("cf.br", values, successors=[rest]), end)
        draft.erase(end)
    while following.next is not None:
        rest.insert(block.terminator, rest.first)
    rest.insert(op, rest.first)
    position = block.parent.blocks.index(block) + 1
    block.parent.blocks[position:position] = [*blocks, rest]
    for moved in (*blocks, rest):
        moved.parent = block.parent
    return rest


def _matched(draft: Draft, user: Operation, offered: Sequence[Value], wanted: Sequence[Value]) -> list[Value]:
    """A value for each of `wanted`. The lists line up at their ends, but a loop's bounds come first."""
    values = []
    for index, value in enumerate(wanted):
        places = (0,) if index == 0 and user.name == "scf.for" and value.defining_op is None else ()
        fitting = (
            offered[place]
            for place in (*places, index + len(offered) - len(wanted))
            if 0 <= place < len(offered) and offered[place].type is value.type
        )
        values.append(next(fitting, None) or draft.stand_in(value.type, user))
    return values


def collapse_branches(program: Operation) -> Iterator[Edit]:
    """Makes a branch always go one way."""
    branches = [op for op in reversed(program.walk()) if len(op.successors) > 1]
    for position in range(max((len(op.successors) for op in branches), default=0)):
        yield from (Edit(_always_take, op, position) for op in branches if position < len(op.successors))


def _always_take(draft: Draft, branch: Operation, position: int) -> None:
    block = branch.parent
    assert block is not None
    block.append(Operation("cf.br", forwarded(branch, position), successors=[branch.successors[position]]))
    draft.erase(branch)
    draft.defer(_drop_unreachable_blocks, block.parent)


def drop_blocks(program: Operation) -> Iterator[Edit]:
    """Merges a block into its only predecessor, bypasses an empty one, and drops unreachable ones."""
    for op in reversed(program.walk()):
        for region in op.regions:
            for block in region.blocks[1:]:  # first to last, so that each op moves once
                yield Edit(_drop_block, block)


def _drop_block(draft: Draft, block: Block) -> None:
    edges = [branch for branch, _ in block.uses]
    if any(branch.parent is block for branch in edges) and len(edges) == 1:
        return
    if len(edges) == 1 and len(edges[0].successors) == 1:
        _merge_into_predecessor(draft, block, edges[0])
    elif block.first is block.last and len(block.successors) == 1 and not block.terminator.operands:
        for branch in edges if not block.arguments else ():
            branch.set_successors([block.successors[0] if to is block else to for to in branch.successors])
    draft.defer(_drop_unreachable_blocks, block.parent)


def _merge_into_predecessor(draft: Draft, block: Block, branch: Operation) -> None:
    predecessor = branch.parent
    assert predecessor is not None
    for argument, value in zip(block.arguments, forwarded(branch, 0)):
        argument.replace_all_uses_with(value)
        draft.drop_value(argument)
    draft.defer(observe, *branch.operands)
    draft.erase(branch)
    for op in block:
        predecessor.append(op)


def _drop_unreachable_blocks(draft: Draft, regions: list[Region]) -> None:
    for region in dict.fromkeys(regions):
        reached = dict.fromkeys(region.blocks[:1])
        pending = list(reached)
        for block in pending:
            pending += [
                successor for successor in dict.fromkeys(block.successors) if successor not in reached
            ]
            reached.update(dict.fromkeys(block.successors))
        for block in region.blocks:
            if block not in reached:
                for op in block:
                    draft.erase(op)
                block.parent = None
        region.blocks = [block for block in region.blocks if block in reached]
