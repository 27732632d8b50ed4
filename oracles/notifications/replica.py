"""The oracle's own copy of the IR. Once made, it holds ops and blocks only as identities."""

from ircore import Block, Operation, Region
from oracles.notifications.events import Content, Item, block_content, op_content

Holder = Block | Region
Gap = tuple[Holder, Item | None]
"""A block or region, and what follows the place within it."""


class Replica:
    """Ops in blocks and blocks in regions are the same problem, so one set of linked lists serves both."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.contents: dict[Item, Content] = {}
        self.gaps: dict[Item, Gap] = {}
        """The gap that each linked item would leave."""
        self.leaders: dict[Gap, Item] = {}
        """The reverse: what stands in front of each place."""
        for op in root.walk():
            self.contents[op] = op_content(op)
            if op.parent is not None and op is not root:
                self.gaps[op] = op.parent, op.next
            for region in op.regions:
                for block, following in zip(region.blocks, [*region.blocks[1:], None]):
                    self.contents[block] = block_content(block)
                    self.gaps[block] = region, following
        self.leaders = {gap: item for item, gap in self.gaps.items()}

    def holds(self, gap: Gap) -> bool:
        holder, following = gap
        return following is None or (following in self.gaps and self.gaps[following][0] is holder)

    def items(self, holder: Holder) -> list[Item]:
        found: list[Item] = []
        while item := self.leaders.get((holder, found[-1] if found else None)):
            found.append(item)
        return found[::-1]

    def unlink(self, item: Item) -> None:
        if gap := self.gaps.pop(item, None):
            del self.leaders[gap]
            if leader := self.leaders.pop((gap[0], item), None):
                self._put(leader, gap)

    def insert(self, item: Item, gap: Gap) -> None:
        self.unlink(item)
        if leader := self.leaders.get(gap):
            self._put(leader, (gap[0], item))
        self._put(item, gap)

    def _put(self, item: Item, gap: Gap) -> None:
        self.gaps[item], self.leaders[gap] = gap, item
