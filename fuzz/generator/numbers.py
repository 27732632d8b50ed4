"""Constants that rewrites care about: identities, boundaries, and relatives of those already in use."""

import math
from collections.abc import Sequence

from fuzz.generator.chance import Chance
from ircore.float_formats import FloatFormat
from ircore.types import FloatType, Type

_SMALL = (1, 0, 2, -1, 3, 0, 1, -1, 4, 5, 7, -2, 8, -3, 6, 9, -5, 15, 16, 17, -7)
_COMMON_WIDTHS = (8, 8, 16, 32)
_PLAIN_FLOATS = (1.0, 0.0, -0.0, -1.0, 2.0, 0.5, math.inf, -math.inf, math.nan)
_OTHER_FLOATS = (3.0, -2.0, -0.5, 1.5, 2.5, -1.5, 0.25, 0.75, 4.0, -3.0, 0.1, 10.0, 1 / 3)


def width_of(type: Type) -> int:
    """`index` counts as 64 bits."""
    width: int = getattr(type, "width", 64)
    return width


def signed(number: int, width: int) -> int:
    half = 1 << (width - 1)
    return (number + half) % (2 * half) - half


def draw_number(chance: Chance, type: Type, earlier: Sequence[int]) -> int:
    """An integer, or a float's bits. `earlier` holds the integers that the program has so far."""
    if isinstance(type, FloatType):
        return _float_bits(chance, type.format)
    width = width_of(type)
    kind = chance.below(16)
    if kind < 6:
        number = chance.pick(_SMALL)
    elif kind < 10 and earlier:
        number = related(chance, width, earlier)
    elif kind < 14:
        number = _boundary(chance, width)
    else:
        number = chance.bits(width) if kind == 14 else chance.between(-128, 255)
    return signed(number, width)


def related(chance: Chance, width: int, earlier: Sequence[int]) -> int:
    """A number that an op could make of earlier ones, or one that makes their sum or product wrap."""
    one, other = chance.pick(earlier), chance.pick(earlier)
    limit = 1 << (width - 1)
    quotient, wrapping_factor = one // (other or 1), limit // (one or 1) + 1
    relatives = (one, one, -one, ~one, one + other, one - other, one * other, quotient, 2 * one)
    number = chance.pick((*relatives, limit - one, wrapping_factor))
    return signed(number + chance.pick((0, 0, 0, 1, -1)), width)


def _boundary(chance: Chance, width: int) -> int:
    """The ends of this type's range or a narrower one's, and powers of two."""
    if chance.odds(0.5):
        narrower = min(chance.pick(_COMMON_WIDTHS), width)
        power = 1 << chance.pick((narrower - 1, narrower, chance.below(width), max(width - 2, 0)))
        return chance.pick((power, power - 1, -power, power + 1, -power - 1))
    return (1 << (width - 1)) + chance.pick((0, -1, 0, -1, 0, 1, -2))


def _float_bits(chance: Chance, format: FloatFormat) -> int:
    kind = chance.below(10)
    if kind < 7:
        bits = format.encode(chance.pick(_PLAIN_FLOATS if kind < 5 else _OTHER_FLOATS))
    elif kind == 7:  # where integer types end, and where floats stop holding every integer
        power = 2.0 ** chance.pick((7, 8, 15, 16, 31, 32, 63, 64, format.fraction_bits + 1))
        bits = format.encode(chance.pick((1, -1)) * (power + chance.pick((0, -1, 1, -0.5))))
    elif kind == 8:
        ends = (1, format.largest_bits, 1 << format.fraction_bits, format.encode(0.5) - 1)
        bits = chance.pick(ends) | chance.pick((0, format.sign_bit))
    else:
        bits = chance.bits(format.width)
    # Tools differ in what they do with a NaN's payload on reading it.
    return format.encode(math.nan) if math.isnan(format.decode(bits)) else bits
