"""What an op's effects allow a rewrite to do with it."""

from ircore.dialects import Effect, Trait, effects_of, has_trait, is_registered
from ircore.ir import Block, Operation

CHANGES = Effect.WRITE | Effect.FREE


def ordering_effects(op: Operation) -> Effect:
    """The op's effects, where never ending counts as a write: either one can keep a later op from failing."""
    effects = effects_of(op)
    if op.regions and any(nested.name == "scf.while" or nested.successors for nested in op.walk()):
        effects |= Effect.WRITE
    return effects


def conflict(one: Effect, other: Effect) -> bool:
    """Whether two ops of one block, with these effects, must keep their order."""
    return bool((one & CHANGES and other) or (other & CHANGES and one))


def is_speculatable(op: Operation) -> bool:
    """Whether the op may run where it did not before."""
    return not effects_of(op)


def is_trivially_dead(op: Operation) -> bool:
    return (
        not any(result.uses for result in op.results)
        and not has_trait(op, Trait.TERMINATOR)
        and not ordering_effects(op) & CHANGES
    )


def runs_in_order(block: Block) -> bool:
    """Whether the block's ops are known to run first to last. Those of an unknown op may be a graph."""
    owner = block.parent_op
    return owner is not None and is_registered(owner.name) and not has_trait(owner, Trait.GRAPH_REGIONS)


def sees_outside(block: Block) -> bool:
    """Whether the block's ops are known to be free to use values from around its owner."""
    owner = block.parent_op
    return owner is not None and runs_in_order(block) and not has_trait(owner, Trait.ISOLATED)
