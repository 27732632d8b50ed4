"""Inputs that tend to expose differences. They depend on the program alone, so a verdict repeats."""

import math
import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ircore import Operation, Type
from ircore.attributes import DenseElementsAttr, FloatAttr, IntegerAttr
from ircore.float_formats import FORMATS, FloatFormat
from ircore.types import FloatType
from oracles.algebra.lanes import LANES, LaneInt, integer_lanes
from oracles.algebra.values import Algebra, Int, Truth
from oracles.semantics.world import Name

_KIND = 256
"""Entries of each kind in a type's table: small, boundary, tricky and random values."""
_FRACTIONS = sorted({format.fraction_bits for format in FORMATS.values()})
_TUNED_INPUTS = 12
"""Only so many inputs take the program's constants; the rest are mostly elements."""


class Samples:
    """The lanes hold, in sixteenths: small values (3), boundaries (2), equal inputs (1), a mix (5),
    the program's constants among that mix (4), and some poison (1)."""

    algebra: Algebra = LANES

    def __init__(
        self, ops: Iterable[Operation], lanes: int, hints: Sequence[tuple[str, int]] = (), seed: int = 0
    ) -> None:
        self.ops, self.lanes, self.hints, self.seed = ops, lanes, hints, seed
        self.drawn: dict[Name, tuple[LaneInt, Truth]] = {}
        self._numbers: list[int | float] | None = None
        self._related: dict[Type, Any] = {}
        self._hinted: dict[Type, int] = {}

    def draw(self, name: Name, type: Type, width: int) -> tuple[Int, Truth]:
        picks, spots, spot_picks, poison = _plan(len(self.drawn) % 1021, self.lanes, self.seed)
        data = _table(type, width, self.seed).take(picks)
        if len(self.drawn) < _TUNED_INPUTS and len(related := self._near_constants(type, width)):
            data[spots] = related.take(spot_picks, mode="wrap")
        if hinted := [bits & ((1 << width) - 1) for text, bits in self.hints if text == type.text]:
            start, order = self.lanes // 2, self._hinted.get(type, 0)
            self._hinted[type] = order + 1
            chosen = [order, *(picks[start + 1 : start + self.lanes // 8] % len(hinted))]
            data[start : start + len(chosen)] = integer_lanes(hinted, width).data.take(chosen, mode="wrap")
        self.drawn[name] = LaneInt(data, width), poison
        return self.drawn[name]

    def _near_constants(self, type: Type, width: int) -> Any:
        if self._numbers is None:
            self._numbers = list(dict.fromkeys(_constants(self.ops)))[:64]
        if type not in self._related:
            if isinstance(type, FloatType):
                finite = [n for n in self._numbers if abs(n) < 1e308]
                centres = [type.format.encode(float(n)) for n in finite]
            else:
                centres = [int(n) for n in self._numbers if abs(n) < math.inf]
            sign = type.format.sign_bit if isinstance(type, FloatType) else 0
            near = [v for n in centres for v in (n, n + 1, n - 1, n ^ sign if sign else -n)]
            self._related[type] = integer_lanes([v & ((1 << width) - 1) for v in near], width).data
        return self._related[type]


def _constants(ops: Iterable[Operation]) -> Iterable[int | float]:
    for op in ops:
        if op.operands:
            continue
        value = op.attr("value")
        if isinstance(value, IntegerAttr | FloatAttr):
            yield value.value
        elif isinstance(value, DenseElementsAttr):
            element = value.type.element
            yield from map(
                element.format.decode if isinstance(element, FloatType) else int, value.elements[:4]
            )


@lru_cache(maxsize=2048)
def _plan(number: int, lanes: int, seed: int) -> tuple[Any, Any, Any, Any]:
    """For one input: each lane's table entry; the lanes that take constants, and which; poison."""

    def noise(stream: int) -> Any:
        return np.frombuffer(random.Random(stream + 10**6 * seed).randbytes(2 * lanes), np.uint16).astype(
            np.intp
        )

    own, part = noise(number), np.arange(lanes) * 16 // lanes
    picks = np.select(
        [part < 3, part < 5, part < 6], [own % _KIND, _KIND + own % _KIND, noise(-1 + 10**5)], own
    )
    picks[0] = 0
    dice = own >> 10
    spots = np.flatnonzero((part >= 11) & (part < 15) & (dice < 40))
    return picks % (4 * _KIND), spots, own[spots] % 256, (part == 15) & (dice < 20)


@lru_cache(maxsize=256)
def _table(type: Type, width: int, seed: int) -> Any:
    rng = random.Random(seed)
    kinds = _float_kinds(type.format, rng) if isinstance(type, FloatType) else _integer_kinds(width, rng)
    kinds.append([rng.getrandbits(width) for _ in range(_KIND)])
    mask = (1 << width) - 1
    return integer_lanes([kind[i % len(kind)] & mask for kind in kinds for i in range(_KIND)], width).data


def _integer_kinds(width: int, rng: random.Random) -> list[list[int]]:
    half = 1 << (width - 1)
    small = [0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -1, -2, -3, -4, 12]
    edges = [
        (1 << bits) + step for bits in (7, 8, 15, 16, 31, 32, 63) if bits < width - 1 for step in (-1, 0)
    ]
    boundary = [0, 1, -1, half, half - 1] * 3 + [2, -2, half + 1, half - 2, half >> 1, width, width - 1]
    # Just past a tie: a wider float on the way loses the last bit, which turns the rounding.
    tricky = [
        (half >> 2) + (half >> 3 >> fraction) + 1 for fraction in _FRACTIONS if fraction < width - 4
    ] * 4
    for _ in range(_KIND):  # powers of two, and sums of two that fall on or beside a float's rounding tie
        top = rng.randrange(width)
        tie = (1 << top >> (rng.choice(_FRACTIONS) + 1)) * rng.choice((0, 1, 1, 3))
        value = (1 << top) + tie + rng.choice((-1, 0, 1)) if rng.random() < 0.7 else rng.getrandbits(top + 1)
        tricky.append(value * rng.choice((1, 1, -1)))
    return [small, boundary + edges + [-edge for edge in edges[1::2]], tricky]


def _float_kinds(format: FloatFormat, rng: random.Random) -> list[list[int]]:
    encode, fraction = format.encode, format.fraction_bits
    small = [
        encode(n) for n in (0, 1, 2, 3, -1, -2, 0.5, 1.5, 2.5, -0.5, -1.5, -2.5, 4, 5, -0.0, 0.75, -0.25, 0.1)
    ]
    nan = encode(math.nan)
    edges = [format.largest, format.smallest, math.ldexp(1, format.min_exponent), 1, 0.5]
    edges += [math.ldexp(1, power) for power in (fraction, fraction + 1, 7, 8, 31, 32, 63, 64)]
    positive = [0, encode(math.inf), nan] * 6 + [format.largest_bits + 2, format.magnitude_mask]
    positive += [encode(edge) + step for edge in edges for step in (-1, 0, 1)]
    limits = [
        limit for other in FORMATS.values() for limit in (other.largest, other.smallest, other.smallest / 2)
    ]
    tricky = []
    for _ in range(_KIND):  # on or beside a tie of a narrower format, at ordinary sizes and at its limits
        kept = rng.choice([bits for bits in (*_FRACTIONS, fraction // 2) if bits < fraction] or [0])
        size = encode(rng.choice(limits) if rng.random() < 0.3 else math.ldexp(1, rng.randint(-4, 12)))
        bits = size | ((rng.getrandbits(kept) << 1 | rng.choice((0, 1, 1))) << (fraction - kept) >> 1)
        tricky.append(bits + rng.choice((-1, 0, 0, 1)) | rng.choice((0, format.sign_bit)))
    return [small, [bits | sign for bits in positive for sign in (0, format.sign_bit)], tricky]
