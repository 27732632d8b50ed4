"""`cse`: replace an op by an equivalent one that dominates it."""

from collections import defaultdict
from collections.abc import Hashable

from ircore.dialects import Effect, effects_of
from ircore.dominance import DominanceInfo
from ircore.effects import CHANGES, sees_outside
from ircore.equivalence import Flags, OperationEquivalence
from ircore.ir import Block, Operation, Region
from ircore.rewrites.rewrite import Rewrite

_Known = dict[Hashable, list[Operation]]
"""The ops that dominate the one in hand, by key."""

_NOT_REPEATABLE = CHANGES | Effect.ALLOCATE


class CommonSubexpressions(Rewrite):
    """Replace an op by an equivalent one that dominates it; a read, only if nothing was written since."""

    equivalence = OperationEquivalence
    flags = Flags.IGNORE_LOCATIONS

    def run_on_function(self, function: Operation) -> None:
        self.dominance = DominanceInfo()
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
        writes = 0
        for op in block:
            for region in op.regions:
                if region.blocks and sees_outside(region.blocks[0]):
                    self.simplify_region(region, known)
            effects = effects_of(op)
            if effects & _NOT_REPEATABLE:
                writes += self.overwrites(effects)
            elif op.results:
                # A read is of the memory at this point, and `linalg.index` of the nearest loop nest.
                local = Effect.READ in effects or self.reads_position(op)
                key = (self.hash(op), (block, writes) if local else None)
                if twin := next((other for other in known[key] if self.is_same(other, op)), None):
                    self.rewriter.replace_op(op, twin)
                else:
                    known[key].append(op)
                    added.append(key)
        return added

    def forget(self, keys: list[Hashable], known: _Known) -> None:
        for key in keys:
            known[key].pop()

    def overwrites(self, effects: Effect) -> bool:
        return bool(effects & CHANGES)

    def reads_position(self, op: Operation) -> bool:
        return any(nested.name == "linalg.index" for nested in op.walk())

    def hash(self, op: Operation) -> Hashable:
        """With the ops within, or all branches on one condition would share a bucket."""
        compute, ignore = self.equivalence.compute_hash, self.equivalence.ignore_hash_value
        own = compute(op, hash_results=ignore, flags=self.flags)
        return (own, *(compute(nested, ignore, ignore, self.flags) for nested in op.walk()[1:]))

    def is_same(self, earlier: Operation, op: Operation) -> bool:
        return self.equivalence.is_equivalent_to(earlier, op, flags=self.flags)
