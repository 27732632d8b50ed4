"""Holds the encodings of narrow formats to references that share nothing with them."""

import math
import operator
import random
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from ircore.dialects.scalar import ROUNDING_MODES
from ircore.float_formats import FORMATS, Specials
from oracles.algebra.floats import F64, Float
from oracles.algebra.lanes import LaneReal, integer_lanes, quietly

TINY = [name for name, format in FORMATS.items() if format.width <= 8]
NARROW = [*TINY, "bf16", "f16"]
OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]


@pytest.fixture(autouse=True)
def _no_warnings():
    with quietly():
        yield


def all_numbers(name):
    """By bit pattern, from ml_dtypes."""
    width = FORMATS[name].width
    dtype = {"bf16": ml_dtypes.bfloat16, "f16": np.float16}.get(name)
    dtype = dtype or getattr(ml_dtypes, f"float{width}_{name[2:].lower()}")
    return np.arange(1 << width).astype(np.uint16 if width > 8 else np.uint8).view(dtype).astype(np.float64)


def by_table(x, name, mode="to_nearest_even"):
    """Round by looking up both neighbours."""
    format, numbers = FORMATS[name], all_numbers(name)
    table = np.unique(abs(numbers[np.isfinite(numbers)]))
    table = np.append(table, table[-1] + 2.0 ** (math.frexp(table[-1])[1] - 1 - format.fraction_bits))
    high = np.clip(np.searchsorted(table, abs(x)), 1, len(table) - 1)
    below, above = abs(x) - table[high - 1], table[high] - abs(x)
    outward = {"upward": x > 0, "downward": x < 0, "toward_zero": False}.get(mode)
    if outward is None:
        tie_up = mode == "to_nearest_away" or not format.has_zero or high % 2 == 0
        up = (above < below) | ((above == below) & tie_up)
    else:
        up = (outward & (below > 0)) | (above <= 0)
    magnitude = table[high - 1 + up]
    beyond = {Specials.IEEE: math.inf, Specials.NONE: table[-2]}.get(format.specials, math.nan)
    stays = False if outward is None else np.logical_not(outward) & np.isfinite(x)
    result = np.copysign(np.where(magnitude == table[-1], np.where(stays, table[-2], beyond), magnitude), x)
    return np.where(
        np.isnan(x), np.nan, result + 0.0 if format.specials is Specials.NAN_NEGATIVE_ZERO else result
    )


def numbers_of(value):
    return np.float64(value.real.data)


def assert_same(actual, expected):
    assert LaneReal(actual, F64).same(LaneReal(expected, F64)).all()


def decoded(patterns, name):
    return Float.from_bits(integer_lanes(patterns, FORMATS[name].width), FORMATS[name])


@pytest.mark.parametrize("name", NARROW)
def test_every_pattern_decodes_and_encodes(name):
    format, numbers = FORMATS[name], all_numbers(name)
    patterns = np.arange(len(numbers))
    assert_same(numbers_of(decoded(patterns, name)), numbers)
    assert_same(np.array([format.decode(int(bits)) for bits in patterns]), numbers)
    finite = ~np.isnan(numbers)
    assert (decoded(patterns, name).bits().data == patterns)[finite].all()
    assert [format.encode(number) for number in numbers[finite]] == list(patterns[finite])


@pytest.mark.parametrize("mode", ROUNDING_MODES)
@pytest.mark.parametrize("name", NARROW)
@pytest.mark.parametrize("source", [np.float32, np.float64])
def test_rounding_at_and_beside_every_number_and_tie(source, name, mode):
    format, numbers = FORMATS[name], all_numbers(name)
    table = np.unique(abs(numbers[np.isfinite(numbers)]))
    spots = np.concatenate(
        [table, (table[1:] + table[:-1]) / 2, table[-4:] * 1.03125, table[-4:] * 1.5, [np.inf]]
    )
    spots = spots.astype(source)
    x = np.concatenate([spots, np.nextafter(spots, source(0)), np.nextafter(spots, source(np.inf))])
    x = np.concatenate([x, -x]) if format.signed else x[x >= table[0]]
    rounded = Float.nearest(LaneReal(x, FORMATS[f"f{x.itemsize * 8}"]), format, mode)
    assert_same(numbers_of(rounded), by_table(np.float64(x), name, mode))


@pytest.mark.parametrize("name", [name for name in TINY if FORMATS[name].signed])
def test_arithmetic_on_all_pairs(name):
    numbers = all_numbers(name)
    left, right = (grid.ravel() for grid in np.indices((len(numbers), len(numbers))))
    a, b, x, y = decoded(left, name), decoded(right, name), numbers[left], numbers[right]
    for operate in OPERATORS:
        assert_same(numbers_of(operate(a, b)), by_table(operate(x, y), name))
    assert_same(numbers_of(a.sqrt()), by_table(np.sqrt(x), name))
    assert_same(numbers_of(a.fma(b, a)), by_table(x * y + x, name))


def exactly_rounded(number, format):
    exponent = abs(number.numerator).bit_length() - number.denominator.bit_length()
    exponent -= abs(number) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, format.min_exponent) - format.fraction_bits)
    rounded = round(number / unit) * unit
    return float(rounded) if abs(rounded) <= format.largest else math.inf if number > 0 else -math.inf


@pytest.mark.parametrize("name", ["bf16", "tf32", "f16", "f32", "f64"])
def test_wider_formats_agree_with_exact_arithmetic(name):
    format, rng = FORMATS[name], random.Random(1)

    def pattern():  # short significands make ties; exponents near the middle and near zero meet subnormals
        exponent = rng.choice(
            [rng.randrange(2 * format.bias), format.bias + rng.randint(-4, 4), rng.randrange(4)]
        )
        kept = rng.randint(1, format.fraction_bits)
        fraction = (rng.getrandbits(kept) | 1) << (format.fraction_bits - kept)
        return rng.choice((0, format.sign_bit)) | exponent << format.fraction_bits | fraction

    columns = [[pattern() for _ in range(1500)] for _ in range(3)]
    a, b, c = (decoded(column, name) for column in columns)
    rows = [[Fraction(format.decode(bits)) for bits in row] for row in zip(*columns)]
    for operate in OPERATORS:
        assert list(numbers_of(operate(a, b))) == [exactly_rounded(operate(x, y), format) for x, y, _ in rows]
    assert list(numbers_of(a.fma(b, c))) == [exactly_rounded(x * y + z, format) for x, y, z in rows]


@pytest.mark.parametrize("width", [24, 64, 128])
@pytest.mark.parametrize("name", ["bf16", "tf32", "f16", "f32", "f64"])
def test_integers_round_once(name, width):
    format = FORMATS[name]
    ties = [(1 << top) + (1 << top >> (format.fraction_bits + 1)) for top in range(1, width - 1)]
    values = [sign * (tie + step) for tie in ties for step in (-1, 0, 1) for sign in (1, -1)]
    converted = Float.from_int(integer_lanes([value % 2**width for value in values], width), True, format)
    assert list(numbers_of(converted)) == [exactly_rounded(Fraction(value), format) for value in values]
