"""The generator as a Hypothesis strategy."""

from collections.abc import Callable, Iterable
from functools import cache

from hypothesis import strategies as st

from fuzz.generator.chance import Chance
from fuzz.generator.families import FAMILIES, draw_palette
from fuzz.generator.options import Options
from fuzz.generator.program import build_program
from ircore import InputError, Operation

_GRAIN = 100


@cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


class _Drawn(Chance):
    """Hypothesis makes each choice, so it can shrink each."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def below(self, count: int) -> int:
        return self._draw(_below(count)) if count > 1 else 0

    def odds(self, probability: float) -> bool:
        if not 0 < probability < 1:
            return probability >= 1
        return self.below(_GRAIN) >= _GRAIN * (1 - probability)

    def bits(self, width: int) -> int:
        return self.below(1 << width)

    def repeat(self, step: Callable[[], object], wanted: Callable[[], bool]) -> None:
        while wanted() and self._draw(_one_step(step)):
            pass


@st.composite
def _one_step(draw: st.DrawFn, step: Callable[[], object]) -> bool:
    """A draw of its own, which the shrinker can delete whole."""
    if not draw(_below(25)):
        return False
    step()
    return True


def programs(
    size: int | None = None, ops: Iterable[str] = (), types: Iterable[str] = (), focus: str | None = None
) -> st.SearchStrategy[Operation]:
    """Modules of up to about `size` ops. `ops` and `types` are as in `Options`, `focus` as in `generate`."""
    if focus is not None and focus not in FAMILIES:
        raise InputError(f"there is no focus '{focus}'; choose among {', '.join(sorted(FAMILIES))}")
    ops, types = ((names,) if isinstance(names, str) else tuple(names) for names in (ops, types))
    return _programs(Options(size, ops, types), focus or "mixed")


@st.composite
def _programs(draw: st.DrawFn, options: Options, family: str) -> Operation:
    chance = _Drawn(draw)
    palette = draw_palette(Chance(chance.bits(16)), options, family)
    return build_program(chance, palette, "f")
