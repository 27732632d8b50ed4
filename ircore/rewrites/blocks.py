"""`split-block`, `move-block` and `inline-block`: the rewriter's block methods, with meaning kept."""

from itertools import islice

from ircore.attributes import IntegerAttr
from ircore.dominance import DominanceInfo
from ircore.ir import Block, Operation
from ircore.rewriter import Rewriter
from ircore.rewrites.rewrite import Rewrite, by_lot, live_blocks, lot

SITES = 3
"""The most places in one function at which each of these is applied."""

_MANY_BLOCKS = ("func.func", "scf.execute_region")


class SplitBlock(Rewrite):
    """Split a block in two, and branch from the first half to the second."""

    def run_on_function(self, function: Operation) -> None:
        owners = [op for op in function.walk() if op.name in _MANY_BLOCKS]
        for op in by_lot(block for owner in owners for block in owner.regions[0].blocks)[:SITES]:
            self.rewriter.apply(self.split_before, op)

    def split_before(self, op: Operation, rewriter: Rewriter) -> bool:
        head = op.parent
        assert head is not None
        self.connect(head, rewriter.split_block(head, op))
        return True

    def connect(self, head: Block, tail: Block) -> None:
        self.rewriter.set_insertion_point_to_end(head)
        self.rewriter.create("cf.br", successors=[tail])


class MoveBlock(Rewrite):
    """List a region's blocks in another order. Only the entry block's place has a meaning."""

    def run_on_function(self, function: Operation) -> None:
        for op in function.walk():
            if op.name in _MANY_BLOCKS:
                self.rewriter.apply(self.reorder, op)

    def reorder(self, op: Operation, rewriter: Rewriter) -> bool:
        blocks = self.movable(op.regions[0].blocks)
        if len(blocks) < 2:
            return rewriter.notify_match_failure(op, "no region has two blocks besides its entry")
        first, *others = blocks
        block = min(others, key=lambda block: lot(block.first or op))
        rewriter.move_block_before(block, first)
        if len(others) > 1:
            rewriter.move_block_before(first, op.regions[0])
        return True

    def movable(self, blocks: list[Block]) -> list[Block]:
        return blocks[1:]


class InlineBlock(Rewrite):
    """Merge a block into its only predecessor, or put the one block that an op runs in the op's place."""

    def run_on_function(self, function: Operation) -> None:
        ops = [op for block in reversed(live_blocks(function, DominanceInfo())) for op in block]
        sites = (op for op in ops if op.name in ("cf.br", "scf.execute_region", "scf.if"))
        inlined = (op for op in sites if self.rewriter.apply(self.inline, op))
        if not list(islice(inlined, SITES)):
            self.rewriter.notify_match_failure(function, "no block is always entered from one place")

    def inline(self, op: Operation, rewriter: Rewriter) -> bool:
        return self.merge_successor(op) if op.successors else self.unwrap(op)

    def merge_successor(self, branch: Operation) -> bool:
        block, (successor,), arguments = branch.parent, branch.successors, branch.operands
        if block is None or not self.has_one_predecessor(successor):
            return False
        self.rewriter.erase_op(branch)
        self.rewriter.merge_blocks(successor, block, arguments)
        return True

    def has_one_predecessor(self, block: Block) -> bool:
        return len(block.uses) == 1

    def unwrap(self, op: Operation) -> bool:
        taken = self.taken_region(op)
        blocks = [] if taken is None else op.regions[taken].blocks
        if len(blocks) != 1 or blocks[0].terminator.name != "scf.yield":
            return False
        terminator = blocks[0].terminator
        self.rewriter.inline_block_before(blocks[0], op)
        self.rewriter.replace_op(op, terminator.operands)
        self.drop_terminator(terminator)
        return True

    def taken_region(self, op: Operation) -> int | None:
        if op.name == "scf.execute_region":
            return 0 if op.attr("no_inline") is None else None
        source = op.operands[0].defining_op
        condition = source.attr("value") if source and source.name == "arith.constant" else None
        return 1 - condition.value if isinstance(condition, IntegerAttr) else None

    def drop_terminator(self, terminator: Operation) -> None:
        self.rewriter.erase_op(terminator)
