"""Gathers what irfuzz covers from the tables that define it."""

from fuzz.catalogue import PASSES
from fuzz.generator import covered_ops, covered_types
from fuzz.inputs import read_plugins
from fuzz.settings import Settings
from fuzz.targets.rewrite import ALL_REWRITES, DESCRIPTIONS, RIGHT_REWRITES
from fuzz.tools.tool import Tool
from oracles.semantics import MEANINGS
from reports.coverage import Coverage


def covered(settings: Settings) -> Coverage:
    read_plugins(settings)
    passes = {f"--{entry.name}": entry.lossy for entry in PASSES}
    offered = sorted(flag for flag in passes if not settings.tool or Tool(settings.tool).offers(flag))
    return Coverage(
        rewrites={name: DESCRIPTIONS[name] for name in RIGHT_REWRITES},
        faulty_variants=[name for name in ALL_REWRITES if name not in RIGHT_REWRITES],
        passes=[flag for flag in offered if not passes[flag]],
        lossy_passes=[flag for flag in offered if passes[flag]],
        ops=sorted({*MEANINGS, *covered_ops()}),
        types=covered_types(),
    )
