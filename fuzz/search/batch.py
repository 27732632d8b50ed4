"""The recipe for one worker task. It is small; the worker makes the programs."""

from dataclasses import dataclass

from fuzz.generator.chance import Chance
from fuzz.generator.mutation import mutate
from fuzz.generator.palette import Palette
from fuzz.generator.program import build_program
from fuzz.targets.target import Target
from ircore import Operation


@dataclass(frozen=True)
class Batch:
    target: Target
    seed: int
    count: int
    arm: int
    """Which of the search's arms asked for it."""
    palettes: tuple[Palette, ...] = ()
    """The programs take turns among these."""
    sources: tuple[Operation, ...] = ()
    """Modules to mutate instead."""

    def programs(self) -> list[Operation]:
        chance = Chance(self.seed)
        if self.sources:
            return [mutate(chance, chance.pick(self.sources), self.sources) for _ in range(self.count)]
        return [
            build_program(chance, self.palettes[index % len(self.palettes)], f"f{index}")
            for index in range(self.count)
        ]
