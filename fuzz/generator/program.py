"""Programs from palettes."""

from fuzz.generator.builder import Builder, Symbols
from fuzz.generator.chance import Chance
from fuzz.generator.deck import statement_named
from fuzz.generator.function import build_function
from fuzz.generator.palette import Palette
from ircore import Operation
from ircore.symbols import make_module


def build_program(chance: Chance, palette: Palette, name: str) -> Operation:
    """A module with the public function `name`. The names of its other symbols start with `name_`."""
    symbols = Symbols(name)
    deck = sorted(map(statement_named, palette.statements), key=lambda statement: statement.cost)
    anchors = [statement_named(anchor) for anchor in palette.anchors]
    build_function(Builder(chance, palette, deck, symbols), name, chance.pick(palette.sizes), anchors=anchors)
    return make_module(symbols.ops)
