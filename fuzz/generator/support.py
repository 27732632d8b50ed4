"""Finds out which statements, flags and types a tool supports, by showing it samples of each."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fuzz.generator.builder import parse_properties
from fuzz.generator.chance import Chance
from fuzz.generator.deck import plain_ops, statement_names
from fuzz.generator.families import members
from fuzz.generator.options import ALL_TYPES
from fuzz.generator.palette import Palette
from fuzz.generator.program import build_program
from fuzz.generator.signatures import is_float
from fuzz.generator.statements.registry import WRITTEN
from fuzz.tools.tool import Tool
from ircore import Operation
from ircore.dialects import DEFINITIONS, OpDefinition
from ircore.types import F16, F32, I16, I32, INDEX

_SAMPLES = 3
"""Of each written statement, since they have variants."""
_BARE = Palette((), (I32, F32), shapes=((2, 3),), constants=0, barred=frozenset({*DEFINITIONS, *WRITTEN}))
_FLAGGED_STATEMENTS = {"scf.for/unsigned": "unsignedCmp"}


def unsupported_by(tool: Tool) -> frozenset[str]:
    """The value of `Options.unsupported`. A plugin's ops are taken on trust."""
    samples = [*_statement_samples(), *_type_samples()]
    flagged = list(_flag_samples())
    programs = [program for _, program in samples] + [program for *_, pair in flagged for program in pair]
    runner = tool.runner(generic=False, unregistered=False)
    replies = runner.each([tool.generic_text(program) for program in programs], explain="nothing")
    printed = {program: reply.ir.strip() for program, reply in zip(programs, replies)}
    lacking = {feature for feature, program in samples if not printed[program]}
    for feature, attribute, (plain, marked) in flagged:
        # A version that does not know a flag drops it, or keeps it as an attribute without meaning.
        inert = re.search(rf"\{{[^{{}}\n]*\b{attribute}\b", printed[marked])
        if inert or printed[marked] in ("", printed[plain]):
            lacking.add(feature)
    return frozenset(lacking)


def _upstream_ops() -> list[OpDefinition]:
    own = members("plugin", tuple(statement_names()))
    return [definition for definition in plain_ops() if definition.name not in own]


def _sample(statement: str, palette: Palette = _BARE, seed: int = 0) -> Operation:
    return build_program(Chance(seed), replace(palette, anchors=(statement,)), "f")


def _table_sample(name: str) -> Operation:
    return _sample(name, replace(_BARE, types=(I16, I32, INDEX, F16, F32)))


def _statement_samples() -> Iterator[tuple[str, Operation]]:
    yield from ((op.name, _table_sample(op.name)) for op in _upstream_ops())
    for name in WRITTEN:
        yield from ((name, _sample(name, seed=seed)) for seed in range(_SAMPLES))


def _type_samples() -> Iterator[tuple[str, Operation]]:
    for type in ALL_TYPES:
        palette = replace(_BARE, types=(type,), constants=1)
        yield type.text, _sample("arith.addf" if is_float(type) else "arith.addi", palette)


def _flag_samples() -> Iterator[tuple[str, str, tuple[Operation, Operation]]]:
    """A feature, its attribute, and a program without and with it."""
    for definition in _upstream_ops():
        for option in definition.options:
            if not option.required:
                plain = _table_sample(definition.name)
                marked = plain.clone()
                op = next(op for op in marked.walk() if op.name == definition.name)
                op.properties = op.properties.updated(
                    **parse_properties(f"{option.name} = {option.values[0]}")
                )
                yield f"{definition.name}:{option.name}", option.name, (plain, marked)
    for name, attribute in _FLAGGED_STATEMENTS.items():
        marked = _sample(name)
        plain = marked.clone()
        for op in plain.walk():
            op.properties = op.properties.without(attribute)
        yield name, attribute, (plain, marked)
