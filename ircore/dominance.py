"""Dominance, as the rewrites ask it. It uses Semi-NCA; the oracle that judges them uses another algorithm."""

from ircore.ir import Block, Operation, Region, Value


class DominatorTree:
    """Of the blocks that a region's entry reaches."""

    def __init__(self, region: Region) -> None:
        blocks, parents = _depth_first(region.blocks[0])
        dominators = _immediate_dominators(blocks, parents)
        self.parent: dict[Block, Block] = {block: blocks[up] for block, up in zip(blocks[1:], dominators[1:])}
        self.children: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block, parent in self.parent.items():
            self.children[parent].append(block)
        # Numbered in pre-order, the blocks that one dominates are a range.
        sizes = dict.fromkeys(blocks, 1)
        for block in reversed(blocks[1:]):
            sizes[self.parent[block]] += sizes[block]
        self.spans = {blocks[0]: range(len(blocks))}
        for block in blocks:
            start = self.spans[block].start + 1
            for child in self.children[block]:
                self.spans[child] = range(start, start + sizes[child])
                start += sizes[child]

    def dominates(self, above: Block, below: Block) -> bool:
        """All blocks dominate an unreachable one."""
        return below not in self.spans or self.spans[below].start in self.spans.get(above, ())


class DominanceInfo:
    """For regions with SSA dominance. It stays right while ops move, but not once branches change."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        """From the entry of its own region."""
        region = block.parent
        return region is not None and (block is region.blocks[0] or block in self.tree(region).spans)

    def dominates(self, above: Operation, below: Operation) -> bool:
        """Whether every path to `below` passes the place in front of `above`."""
        return above.parent is not None and self._covers(above.parent, above, below, inclusive=True)

    def is_available(self, value: Value, at: Operation) -> bool:
        """Whether `at`, or an op put in front of it, may use `value`."""
        return value.block is not None and self._covers(value.block, value.defining_op, at, inclusive=False)

    def _covers(self, block: Block, start: Operation | None, below: Operation, inclusive: bool) -> bool:
        for op in below.ancestors():
            if op.parent is block:
                return start is None or (inclusive if start is op else start.is_before_in_block(op))
            if op.parent is not None and block.parent is not None and op.parent.parent is block.parent:
                return self.tree(block.parent).dominates(block, op.parent)
        return False


def _depth_first(entry: Block) -> tuple[list[Block], list[int]]:
    """The blocks in pre-order, and the position of each one's parent in the search tree."""
    parents: dict[Block, int] = {}
    pending = [(entry, 0)]
    while pending:
        block, parent = pending.pop()
        if block not in parents:
            pending += [(successor, len(parents)) for successor in reversed(block.successors)]
            parents[block] = parent
    return list(parents), list(parents.values())


def _immediate_dominators(blocks: list[Block], parents: list[int]) -> list[int]:
    number = {block: position for position, block in enumerate(blocks)}
    semi = list(range(len(blocks)))
    lowest, ancestor = semi.copy(), parents.copy()

    def lowest_semidominator(node: int, done: int) -> int:
        """The least on the tree path from `node` up through the nodes after `done`; compresses that path."""
        path = [node]
        while ancestor[path[-1]] > done:
            path.append(ancestor[path[-1]])
        for above, below in zip(path[::-1], path[-2::-1]):
            lowest[below], ancestor[below] = min(lowest[below], lowest[above]), ancestor[above]
        return lowest[node]

    for node in range(len(blocks) - 1, 0, -1):
        sources = [number[block] for block in blocks[node].predecessors if block in number]
        semi[node] = lowest[node] = min(lowest_semidominator(source, node) for source in sources)
    dominators = parents.copy()
    for node in range(1, len(blocks)):
        while dominators[node] > semi[node]:
            dominators[node] = dominators[dominators[node]]
    return dominators
