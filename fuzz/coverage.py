"""Gathers what irfuzz covers from the tables that define it."""

from fuzz.catalogue import offered_passes
from fuzz.generator import covered_ops, covered_types
from fuzz.inputs import read_plugins
from fuzz.settings import Settings
from fuzz.targets.rewrite import ALL_REWRITES, DESCRIPTIONS, RIGHT_REWRITES
from fuzz.tools.tool import Tool
from oracles.semantics import MEANINGS
from reports.coverage import Coverage


def covered(settings: Settings) -> Coverage:
    read_plugins(settings)
    offered = offered_passes(Tool(settings.tool).offers if settings.tool else lambda flag: True)
    return Coverage(
        rewrites={name: DESCRIPTIONS[name] for name in RIGHT_REWRITES},
        faulty_variants=[name for name in ALL_REWRITES if name not in RIGHT_REWRITES],
        passes=sorted(f"--{entry.name}" for entry in offered if not entry.lossy),
        lossy_passes=sorted(f"--{entry.name}" for entry in offered if entry.lossy),
        ops=sorted({*MEANINGS, *covered_ops()}),
        types=covered_types(),
    )
