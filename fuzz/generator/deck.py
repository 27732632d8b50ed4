"""Every statement by name: those written out, and one for each op of the table that has a signature."""

from fuzz.generator.builder import Statement
from fuzz.generator.statements import (  # noqa: F401  (they register their statements)
    affine_loops,
    affine_maps,
    branches,
    buffers,
    calls,
    linalg,
    parallel,
    ranges,
    structured,
    tensors,
    tiling,
    vectors,
)
from fuzz.generator.statements.registry import WRITTEN
from fuzz.generator.statements.scalar import table_statement
from ircore.dialects import DEFINITIONS, OpDefinition, Trait


def plain_ops() -> list[OpDefinition]:
    """The ops that need no statement of their own. A plugin may add to them at any time."""
    return [
        definition
        for definition in DEFINITIONS.values()
        if definition.signature is not None and definition.name not in WRITTEN
        if not definition.traits & Trait.TERMINATOR and definition.name != "linalg.index"
    ]


def statement_names() -> list[str]:
    return [*(definition.name for definition in plain_ops()), *WRITTEN]


def statement_named(name: str) -> Statement:
    return WRITTEN.get(name) or table_statement(DEFINITIONS[name])
