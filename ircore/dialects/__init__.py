"""The table of ops. An op that is not in it is assumed to do anything."""

from ircore.dialects import control, scalar, shaped  # noqa: F401  (they fill the table)
from ircore.dialects.definition import DEFINITIONS, Effect, OpDefinition, Option, Signature, Trait, define
from ircore.ir import Operation
from ircore.types import ShapedType

__all__ = [
    "DEFINITIONS",
    "Effect",
    "OpDefinition",
    "Option",
    "Signature",
    "Trait",
    "define",
    "effects_of",
    "has_trait",
    "is_registered",
]


def is_registered(name: str) -> bool:
    return name in DEFINITIONS


def has_trait(op: Operation, trait: Trait) -> bool:
    definition = DEFINITIONS.get(op.name)
    return definition is not None and trait in definition.traits


def effects_of(op: Operation) -> Effect:
    """All that running `op` may do, the ops within it included."""
    definition = DEFINITIONS.get(op.name)
    if definition is None:
        return Effect.UNKNOWN
    effects = definition.effects
    if op.name.startswith(("linalg.", "vector.transfer_")) and not any(
        isinstance(value.type, ShapedType) and value.type.kind == "memref" for value in op.operands
    ):
        effects &= ~(Effect.READ | Effect.WRITE)  # on tensors these ops touch no memory
    if Effect.NESTED in effects:
        for region in op.regions:
            if len(region.blocks) > 1:
                effects |= Effect.UNDEFINED  # its branches may loop for ever
            for block in region.blocks:
                for nested in block:
                    effects |= effects_of(nested)
    return effects & ~Effect.NESTED
