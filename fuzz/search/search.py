"""Chooses each batch's target and palettes. The same calls in the same order give the same batches."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from fuzz.generator import Options
from fuzz.generator.chance import Chance
from fuzz.generator.families import draw_palette, general_family
from fuzz.generator.palette import Palette
from fuzz.generator.support import unsupported_by
from fuzz.search.arm import Arm
from fuzz.search.batch import Batch
from fuzz.search.feedback import Feedback
from fuzz.search.subjects import Subject, subjects
from fuzz.targets.passes import PassTarget
from fuzz.targets.target import Target
from fuzz.tools.tool import Tool
from ircore import InputError, Operation

_MAX_PROGRAMS, _FIRST_PROGRAMS = 1000, 60
_OPS_PER_BATCH = 20_000
_PROGRAMS_PER_PALETTE = 12
_SOURCES_PER_BATCH = 8
_PIPELINES_SHARE = 0.12
_STRAY = 0.04
"""How often a known target gets a palette of any family, in case the catalogue overlooks one."""


class Search:
    def __init__(
        self,
        tool: str | None,
        pipelines: Sequence[Sequence[str]],
        rewrites: Sequence[str],
        options: Options,
        seed: int,
        sources: Sequence[Operation] = (),
    ) -> None:
        self._chance, self._sources = Chance(str(seed)), sources
        self._subjects = subjects(tool, pipelines, rewrites)
        self._arms = [Arm(subject.weight) for subject in self._subjects]
        self._steps = [index for index, subject in enumerate(self._subjects) if subject.combines]
        if len(self._steps) > 1:
            self._arms.append(Arm(_PIPELINES_SHARE * sum(arm.prior for arm in self._arms)))
        self._pace = 0.1 if tool and Tool(tool).is_xdsl else 1.0
        self._options = options
        if tool is not None and not sources:
            self._options = replace(options, unsupported=unsupported_by(Tool(tool)))

    def next_batch(self, max_programs: int) -> Batch:
        chance, index = self._chance, self._next_arm()
        arm = self._arms[index]
        parts = [index] if index < len(self._subjects) else self._random_pipeline()
        target, families = self._target(parts), self._families(parts)
        # Batches start small, since nothing is known yet of what fails often, and each failure is dear.
        growing = _FIRST_PROGRAMS << min(arm.batches, 4)
        count = min(growing, _MAX_PROGRAMS / (1 + 20 * arm.repeats)) * self._pace
        arm.batches += 1
        if self._sources:
            sources = chance.sample(self._sources, _SOURCES_PER_BATCH)
            size = fmean(len(source.walk()) for source in sources)
            return Batch(
                target, chance.bits(48), _limited(count, size, max_programs), index, (), tuple(sources)
            )
        count = _limited(count, self._options.size or 1, max_programs)
        advisers = [arm, *(self._arms[part] for part in parts if part != index)]
        per_palette = _PROGRAMS_PER_PALETTE if count > 200 else _PROGRAMS_PER_PALETTE // 3
        palettes = [self._palette(families, advisers) for _ in range(-(-count // per_palette))]
        return Batch(target, chance.bits(48), count, index, tuple(palettes))

    def learn(self, batch: Batch, feedback: Feedback, new_findings: int) -> None:
        """The failures of a batch that gave no new finding count as repeats."""
        self._arms[batch.arm].learn(batch.palettes, feedback, new_findings)

    def _next_arm(self) -> int:
        """Each arm once, then by weight. An arm whose pass turns out not to run is retired."""
        while any(arm.prior for arm in self._arms[: len(self._subjects)]):
            untried = (index for index, arm in enumerate(self._arms) if arm.prior and not arm.batches)
            weighted = self._chance.weighted(range(len(self._arms)), [arm.weight for arm in self._arms])
            index = next(untried, weighted)
            if index == len(self._subjects) or self._subjects[index].targets():
                return index
            self._arms[index].prior = 0
        raise InputError("none of the passes that the tool offers will run; name one with --passes")

    def _random_pipeline(self) -> list[int]:
        """Two to four passes, each with a kind of program in common with the first."""
        steps = [self._chance.weighted(self._steps, [self._arms[step].weight for step in self._steps])]
        families = set(self._subjects[steps[0]].families)
        related = [step for step in self._steps if not families.isdisjoint(self._subjects[step].families)]
        weights = [self._arms[step].weight ** 0.5 for step in related]
        return steps + [
            self._chance.weighted(related, weights) for _ in range(self._chance.pick((1, 1, 2, 3)))
        ]

    def _target(self, parts: Sequence[int]) -> Target:
        steps = [self._chance.pick(self._subjects[part].targets()) for part in parts]
        # A textual pipeline cannot be mixed with flags.
        flags = [flag for step in steps for flag in step.passes if not flag.startswith("--pass-pipeline")]
        return (
            PassTarget(steps[0].tool, tuple(flags))
            if len(parts) > 1 and steps[0].tool and flags
            else steps[0]
        )

    def _families(self, parts: Sequence[int]) -> Sequence[str]:
        first: Subject = self._subjects[parts[0]]
        shared = {family for part in parts[1:] for family in self._subjects[part].families}
        return [family for family in first.families if family in shared] or first.families

    def _palette(self, families: Sequence[str], advisers: Sequence[Arm]) -> Palette:
        for _ in range(6):
            palette = self._candidate(families, advisers[0])
            if not self._chance.odds(max(arm.tedium(palette) for arm in advisers)):
                break
        return palette

    def _candidate(self, families: Sequence[str], arm: Arm) -> Palette:
        chance = self._chance
        family = chance.pick(families) if families and not chance.odds(_STRAY) else general_family(chance)
        fresh = draw_palette(chance, self._options, family)
        if not arm.promising or not chance.odds(0.2):
            return fresh
        # Ops that have just shown something new, with operands and flags of another mixture.
        return replace(chance.pick(arm.promising), constants=fresh.constants, arguments=fresh.arguments)


def _limited(count: float, size: float, most: int) -> int:
    return max(1, int(min(count, _OPS_PER_BATCH / size, most)))
