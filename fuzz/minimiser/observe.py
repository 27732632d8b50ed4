"""Keeps values in use when their users are cut away, by handing them out of the function."""

from fuzz.minimiser.channels import exits
from fuzz.minimiser.draft import Draft
from fuzz.minimiser.signatures import resize_segments
from ircore import Block, Operation, OpResult, Value
from ircore.dialects import Trait, has_trait
from ircore.types import ShapedType

_YIELDING = ("scf.for", "scf.if", "scf.index_switch", "scf.execute_region", "affine.for", "affine.if")
"""These give one more result if each of their regions yields one more value."""


def observe(draft: Draft, values: list[Value]) -> None:
    """Of those `values` that have no use left, returns the computed ones and drops the arguments."""
    outgoing: dict[Operation, list[Value]] = {}
    for value in dict.fromkeys(values):
        if value.uses or not draft.holds(value):
            continue
        op, block = value.defining_op, value.block
        assert block is not None and block.parent_op is not None
        if op is None:
            if block is block.parent_op.body and draft.open_function(block.terminator) is block.parent_op:
                draft.drop_value(value)
        elif not has_trait(op, Trait.CONSTANT) and not _is_memory(value):
            outgoing.setdefault(block.parent_op, []).append(value)
    for owner in reversed(draft.module.walk()):  # inner ops first
        if owner in outgoing and (results := _hand_out(draft, owner, outgoing[owner][::-1])):
            assert owner.parent_op is not None
            outgoing.setdefault(owner.parent_op, []).extend(results)


def _is_memory(value: Value) -> bool:
    return isinstance(value.type, ShapedType) and value.type.kind == "memref"


def _hand_out(draft: Draft, owner: Operation, values: list[Value]) -> list[OpResult]:
    """Passes `values` out of the regions of `owner`, and gives the results that this adds to it."""
    ways_out = exits(owner)
    if not ways_out or not (owner.name in _YIELDING or draft.open_function(ways_out[0]) is owner):
        return []
    for region in owner.regions:
        if not region.blocks:  # a missing `else`
            ways_out.append(region.append(Block()).append(Operation(ways_out[0].name)))
    for way_out in ways_out:
        visible = _dominators(way_out)
        added = [value if value.block in visible else draft.stand_in(value.type, way_out) for value in values]
        way_out.set_operands((*way_out.operands, *added))
    if owner.name not in _YIELDING:
        return []
    if has_trait(owner, Trait.LOOP):
        owner.set_operands((*owner.operands, *(draft.stand_in(value.type, owner) for value in values)))
        resize_segments(owner, lambda sizes: [*sizes[:-1], sizes[-1] + len(values)])
        for value in values:
            owner.body.add_argument(value.type)
    results = [OpResult(owner, index, value.type) for index, value in enumerate(values, len(owner.results))]
    owner.results = (*owner.results, *results)
    return results


def _dominators(op: Operation) -> set[Block]:
    """The blocks of its region on every path to `op`."""
    block = op.parent
    assert block is not None and block.parent is not None
    blocks, found = block.parent.blocks, {block}
    if len(blocks) > 1:
        import networkx

        graph: networkx.DiGraph[Block] = networkx.DiGraph()
        graph.add_nodes_from(blocks)
        graph.add_edges_from((source, target) for source in blocks for target in source.successors)
        parents = networkx.immediate_dominators(graph, blocks[0])
        while block in parents:
            found.add(block := parents[block])
    return found
