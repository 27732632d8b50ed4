"""Draws palettes from the families of `families.toml`."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from fuzz.generator.chance import Chance
from fuzz.generator.deck import plain_ops
from fuzz.generator.options import Options
from fuzz.generator.palette import Palette, Shape
from fuzz.generator.signatures import instances
from fuzz.generator.statements.registry import WRITTEN
from ircore import Type, parse_type
from ircore.dialects import DEFINITIONS, OpDefinition
from ircore.dialects.definition import expand_names
from ircore.types import ShapedKind, ShapedType

Family = dict[str, Any]

_DATA = tomllib.loads(files("fuzz.generator").joinpath("families.toml").read_text())
_TABLE_GROUPS = ("integer", "float", "cast", "index", "math", "plugin")


def _family(name: str) -> Family:
    own = _DATA["families"][name]
    return {**(_family(own["like"]) if "like" in own else _DATA["defaults"]), **own}


FAMILIES: dict[str, Family] = {name: _family(name) for name in _DATA["families"]}


def general_family(chance: Chance) -> str:
    """A family for a target of which nothing is known."""
    return chance.weighted(list(FAMILIES), [family.get("weight", 0) for family in FAMILIES.values()])


def draw_palette(chance: Chance, options: Options, family_name: str) -> Palette:
    family = FAMILIES[family_name]
    anchors = [
        name
        for text in family.get("anchors", ())
        for name in chance.sample(members(text, options.statements), 1)
    ]
    statements = [
        name
        for text, counts in family["draw"].items()
        for name in chance.sample(members(text, options.statements), chance.between(*counts))
    ]
    if options.ops or not statements:
        statements += chance.sample(options.statements, chance.between(1, 5))
    elif own := members("plugin", options.statements):
        statements += chance.sample(own, chance.below(2))
    if options.size and options.size > 16:  # a long program of two ops would soon fold to nothing
        statements += chance.sample(members("arithmetic", options.statements), 2)
    shapes, containers = _shapes(chance, options, family)
    sizes = (options.size,) if options.size else tuple(family["sizes"])
    return Palette(
        statements=tuple(statements),
        types=_types(chance, options, family, anchors + statements),
        anchors=tuple(
            name for name in anchors if not options.size or _fits(name, options.size // len(anchors))
        ),
        shapes=shapes,
        containers=containers,
        sizes=sizes,
        constants=chance.pick(family["constants"]),
        arguments=chance.pick(family["arguments"]),
        flags=chance.pick(family["flags"]) * min(1, 16 / min(sizes)),
        waste=chance.pick(family["waste"]),
        risk=chance.pick(family["risk"]) if min(sizes) <= 16 else 0,
        sealed=chance.pick(family.get("sealed", [False])),
        barred=options.barred,
    )


def _fits(name: str, size: int) -> bool:
    return name not in WRITTEN or WRITTEN[name].cost <= size + 2


def _shapes(
    chance: Chance, options: Options, family: Family
) -> tuple[tuple[Shape, ...], tuple[ShapedKind | None, ...]]:
    shaped = [type for type in options.chosen_types if isinstance(type, ShapedType)]
    if not shaped:
        shapes = tuple(map(tuple, chance.sample(family["shapes"], chance.pick((1, 1, 2)))))
        kinds: Any = ["scalar"] if options.types else chance.pick(family["containers"])
        return shapes, tuple(None if kind == "scalar" else kind for kind in kinds)
    containers = [getattr(type, "kind", None) for type in options.chosen_types]
    shapes = tuple(tuple(filter(None, type.shape)) for type in shaped)
    return shapes, tuple(None if kind == "memref" else kind for kind in containers)


def _types(chance: Chance, options: Options, family: Family, statements: Iterable[str]) -> tuple[Type, ...]:
    """The family's types, and whatever else the statements need."""
    allowed = options.scalars
    types = [
        type
        for text, counts in family["types"].items()
        for type in chance.sample(_type_group(text), chance.between(*counts))
        if type in allowed
    ]
    if options.types:
        types += chance.sample(allowed, chance.between(1, 3))
    usual = tuple(type for type in dict.fromkeys(_type_group("usual float i1")) if type in allowed)
    for name in statements:
        if name in WRITTEN:
            needs = WRITTEN[name].needs
            if needs and not any(map(needs, types)):
                types.append(chance.pick([*filter(needs, usual)] or [*filter(needs, allowed)]))
        elif (signature := DEFINITIONS[name].signature) and not instances(signature, _ordered(types)):
            choices = instances(signature, _ordered([*types, *usual])) or instances(signature, allowed)
            nearest = [each for each in choices if set(types) & {*each.operands, *each.results}]
            operands, results = chance.pick(nearest or choices)
            types += [type for type in operands + results if type in allowed]
    return _ordered(types or chance.sample(allowed, 1))


def _ordered(types: Sequence[Type]) -> tuple[Type, ...]:
    return tuple(sorted(set(types), key=str))


@cache
def _type_group(text: str) -> tuple[Type, ...]:
    groups = _DATA["types"]
    return tuple(
        type
        for word in text.split()
        for type in (_type_group(groups[word]) if word in groups else [parse_type(word)])
    )


@lru_cache(maxsize=1024)
def members(text: str, allowed: tuple[str, ...]) -> tuple[str, ...]:
    """The allowed statements that a list of statements and groups stands for."""
    names: list[str] = []
    for word in expand_names(text):
        if word in _TABLE_GROUPS:
            names += [op.name for op in plain_ops() if op.name in allowed and _table_group(op) == word]
        elif word in _DATA["groups"]:
            names += members(_DATA["groups"][word], allowed)
        elif word in allowed:
            names.append(word)
    return tuple(names)


def _table_group(definition: OpDefinition) -> str:
    dialect = definition.name.partition(".")[0]
    if dialect != "arith" or definition.signature is None:
        return dialect if dialect in ("index", "math") else "plugin"
    operands, results = set(definition.signature.operands), set(definition.signature.results)
    if results - operands - {"bool"}:
        return "cast"
    return "float" if "float" in operands else "integer"
