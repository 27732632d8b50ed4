"""The source of the generator's choices."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """Choices from a seed. Hypothesis overrides the first four methods, and shrinks towards 0 and False,
    so callers put the simplest alternative there."""

    def __init__(self, seed: int | str) -> None:
        self._random = Random(seed)
        self._unit = self._random.random

    def below(self, count: int) -> int:
        return int(self._unit() * count)

    def odds(self, probability: float) -> bool:
        return self._unit() < probability

    def bits(self, width: int) -> int:
        return self._random.getrandbits(width)

    def repeat(self, step: Callable[[], object], wanted: Callable[[], bool]) -> None:
        """Run `step` while more is `wanted`. The caller must be content with fewer steps."""
        while wanted():
            step()

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        rest = list(items)
        return [rest.pop(self.below(len(rest))) for _ in range(min(count, len(rest)))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))

    def weighted(self, items: Sequence[T], weights: Sequence[float]) -> T:
        return self._random.choices(items, weights)[0]
