"""What the user's flags put under test."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from fuzz.catalogue import Pass, offered_passes, passes_in
from fuzz.generator.families import FAMILIES
from fuzz.targets.hooks import hooks_offered
from fuzz.targets.rewrite import RIGHT_REWRITES
from fuzz.targets.select import make_target
from fuzz.targets.target import Target
from fuzz.tools.tool import Tool
from ircore import InputError

_HOOK_WEIGHT = 0.3


@dataclass(frozen=True)
class Subject:
    targets: Callable[[], Sequence[Target]]
    """Alternatives: one pass with different options. They are tried out only when first needed."""
    families: tuple[str, ...] = ()
    """Empty if nothing is known of what provokes it."""
    weight: float = 1
    combines: bool = False
    """It may be a step of a random pipeline."""


def subjects(tool: str | None, pipelines: Sequence[Sequence[str]], rewrites: Sequence[str]) -> list[Subject]:
    if pipelines or rewrites:
        return [
            *(_pipeline(tool, flags) for flags in pipelines),
            *(_rewrite(tool, name) for name in rewrites),
        ]
    if tool is None:
        return [_rewrite(None, name) for name in RIGHT_REWRITES]
    found = [_catalogued(tool, entry) for entry in offered_passes(Tool(tool).offers)]
    found += [_rewrite(tool, name, _HOOK_WEIGHT) for name in hooks_offered(tool)]
    if not found:
        raise InputError(f"{tool} offers no pass that irfuzz knows; name one with --passes")
    return found


def _pipeline(tool: str | None, flags: Sequence[str]) -> Subject:
    families = tuple(family for entry in passes_in(flags) for family in entry.families)
    target = make_target(tool, flags)
    return Subject(lambda: [target], families)


def _rewrite(tool: str | None, name: str, weight: float = 1) -> Subject:
    family = name.partition(":")[0]
    if tool is not None and family == "fuse-consumer":
        family = "exact-tilings"  # the real one documents that as its precondition
    target = make_target(tool, (), name)
    return Subject(lambda: [target], (family,) if family in FAMILIES else (), weight)


def _catalogued(tool: str, entry: Pass) -> Subject:
    return Subject(
        cache(partial(pass_targets, tool, entry)),
        entry.families,
        entry.weight,
        not (entry.lossy or entry.alone),
    )


def pass_targets(tool: str, entry: Pass) -> list[Target]:
    """One for each setting of a catalogued pass that really runs in `tool`."""
    targets = {options: _runnable(tool, entry, options) for options in dict.fromkeys(entry.options)}
    return [target for options in entry.options if (target := targets[options])]


def _runnable(tool: str, entry: Pass, options: str) -> Target | None:
    for flag in (entry.flag(options), entry.nested_flag(options)):
        with suppress(InputError):
            return make_target(tool, [flag])
    return None
