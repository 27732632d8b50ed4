"""`cse`: replace an op by an equivalent one that dominates it."""

from collections import defaultdict
from collections.abc import Hashable

from ircore.dialects import DEFINITIONS, Effect, effects_of
from ircore.dominance import DominanceInfo
from ircore.effects import CHANGES, sees_outside
from ircore.equivalence import Flags, OperationEquivalence
from ircore.ir import Block, Operation, Region, Value
from ircore.rewrites.rewrite import Rewrite

_Known = dict[Hashable, list[Operation]]
"""The ops that dominate the one in hand, by key."""


class CommonSubexpressions(Rewrite):
    """Replace an op by an equivalent one that dominates it; a read, only if nothing was written since."""

    flags = Flags.IGNORE_LOCATIONS

    def run_on_function(self, function: Operation) -> None:
        self.dominance, self.writes = DominanceInfo(), 0
        self.simplify_region(function.regions[0], defaultdict(list))

    def simplify_region(self, region: Region, known: _Known) -> None:
        """Down the dominator tree; what a block adds to `known` leaves it once its children are done."""
        if len(region.blocks) == 1:
            self.forget(self.simplify_block(region.blocks[0], known), known)
            return
        pending: list[Block | list[Hashable]] = [*region.blocks[:1]]
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                pending += [self.simplify_block(item, known), *self.dominance.tree(region).children[item]]
            else:
                self.forget(item, known)

    def simplify_block(self, block: Block, known: _Known) -> list[Hashable]:
        """Returns the keys under which it added ops."""
        added: list[Hashable] = []
        for op in block:
            for region in op.regions:
                if region.blocks and sees_outside(region.blocks[0]):
                    self.simplify_region(region, known)
            # The ops within have just been counted, and to ask again at each level would be quadratic.
            effects = (
                DEFINITIONS[op.name].effects if op.regions and op.name in DEFINITIONS else effects_of(op)
            )
            self.writes += self.overwrites(effects)
            if not op.results:
                continue
            key = self.hash(op), (block, self.writes) if Effect.READ in effects and not op.regions else None
            twin = next((other for other in known[key] if self.is_same(other, op)), None)
            if twin is None:
                known[key].append(op)
                added.append(key)
            elif _gives_the_same(op, twin):
                self.rewriter.replace_op(op, twin)
        return added

    def forget(self, keys: list[Hashable], known: _Known) -> None:
        for key in keys:
            known[key].pop()

    def overwrites(self, effects: Effect) -> bool:
        return bool(effects & CHANGES)

    def hash(self, op: Operation) -> Hashable:
        """With the ops directly within and what they capture, or branches on one condition would clash."""
        compute, ignore = OperationEquivalence.compute_hash, OperationEquivalence.ignore_hash_value

        def if_captured(value: Value) -> int:
            return 0 if value.block and value.block.parent_op is op else hash(value)

        within = (nested for region in op.regions for block in region.blocks for nested in block)
        return (
            compute(op, hash_results=ignore, flags=self.flags),
            *(compute(nested, if_captured, ignore, self.flags) for nested in within),
        )

    def is_same(self, earlier: Operation, op: Operation) -> bool:
        return OperationEquivalence.is_equivalent_to(earlier, op, flags=self.flags)


def _gives_the_same(op: Operation, twin: Operation) -> bool:
    """Whether running `op` after its twin adds nothing. A plain read's key has seen to the writes between."""
    harmless = Effect.UNDEFINED if op.regions else Effect.UNDEFINED | Effect.READ
    reads_position = any(nested.name == "linalg.index" for nested in op.walk())
    return effects_of(op) in harmless and (op.parent is twin.parent or not reads_position)
