"""The dominance oracle: every use must see its definition.

One walk carries the set of visible values down each region's dominator tree, so a use costs one
look-up. The rewrites' own dominance queries share nothing with it.
"""

from ircore import Block, Operation, Region, Value
from ircore.dialects import Trait, has_trait, is_registered
from oracles.verifier.invalid import Invalid

_MANY_PREDECESSORS = 8


def check_dominance(root: Operation) -> None:
    _check_regions(root, set())


def _check_regions(op: Operation, visible: set[Value]) -> None:
    if has_trait(op, Trait.ISOLATED):
        visible = set()
    for region in op.regions:
        if len(region.blocks) > 1:
            _check_control_flow(region, visible)
        elif region.blocks:
            defined = _defined_in(region.blocks[0])
            if has_trait(op, Trait.GRAPH_REGIONS) or not is_registered(op.name):
                visible.update(defined)  # order means nothing in a graph region
            _check_block(region.blocks[0], visible)
            visible.difference_update(defined)


def _check_control_flow(region: Region, visible: set[Value]) -> None:
    children = _dominator_tree(region)
    defined = {block: _defined_in(block) for block in region.blocks}
    pending = [(region.blocks[0], True)]
    while pending:
        block, entering = pending.pop()
        if entering:
            _check_block(block, visible)
            pending += [(block, False), *((child, True) for child in children[block])]
        else:
            visible.difference_update(defined[block])
    if len(children) < len(region.blocks):
        # Every other block dominates an unreachable one.
        visible.update(*defined.values())
        for block in region.blocks:
            if block not in children:
                visible.difference_update(defined[block])
                _check_block(block, visible, reachable=False)
        visible.difference_update(*defined.values())


def _dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """For each reachable block, those that it immediately dominates."""
    import networkx

    entry = region.blocks[0]
    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_node(entry)
    graph.add_edges_from((block, successor) for block in region.blocks for successor in block.successors)
    if any(len(block.uses) > _MANY_PREDECESSORS for block in region.blocks):
        # networkx meets a block's predecessors in the order given. Deepest first, it climbs the tree once.
        order = list(networkx.dfs_postorder_nodes(graph, entry))
        graph.clear_edges()
        graph.add_edges_from((block, successor) for block in order for successor in block.successors)
    parents = networkx.immediate_dominators(graph, entry)
    children: dict[Block, list[Block]] = {block: [] for block in (entry, *parents)}
    for block, parent in parents.items():
        children[parent].append(block)
    return children


def _check_block(block: Block, visible: set[Value], reachable: bool = True) -> None:
    """Leaves all that the block defines visible."""
    visible.update(block.arguments)
    op = block.first
    while op is not None:
        if not visible.issuperset(op.operands):
            for index, value in enumerate(op.operands):
                if value not in visible:
                    _check_unseen(op, index, reachable)
        if op.regions:
            _check_regions(op, visible)
        visible.update(op.results)
        op = op.next


def _check_unseen(user: Operation, index: int, reachable: bool) -> None:
    """MLIR excuses an op that stands directly in an unreachable block, but only from dominance."""
    block = user.operands[index].block
    holder = block.parent_op if block else None
    around = list(holder.ancestors()) if holder else []
    scopes = list(user.ancestors())[1:]
    isolated = next((op for op in scopes if has_trait(op, Trait.ISOLATED)), scopes[-1])
    if scopes[-1] not in around:
        rule = "an operand's definition is erased, or not in the module"
    elif isolated not in around:
        rule = "an operand is defined outside a region that is isolated from above"
    elif reachable:
        rule = "an operand does not dominate this use"
    else:
        return
    definition = user.operands[index].defining_op
    source = f"a result of '{definition.name}'" if definition else "a block argument"
    raise Invalid(user, rule, f"operand #{index}, {source}", oracle="dominance")


def _defined_in(block: Block) -> list[Value]:
    defined: list[Value] = list(block.arguments)
    op = block.first
    while op is not None:
        defined += op.results
        op = op.next
    return defined
