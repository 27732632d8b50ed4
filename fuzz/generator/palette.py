"""The small part of the language from which a run of programs is made."""

from dataclasses import dataclass

from ircore.types import ShapedKind, Type

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Palette:
    """Few ops on few types meet each other far more often than many do."""

    statements: tuple[str, ...]
    types: tuple[Type, ...]
    """Scalars."""
    anchors: tuple[str, ...] = ()
    """Statements that every program has, in this order."""
    shapes: tuple[Shape, ...] = ((4,),)
    containers: tuple[ShapedKind | None, ...] = (None,)
    """What elementwise ops work on; None stands for scalars."""
    sizes: tuple[int, ...] = (1,)
    constants: float = 0.3
    """The share of operands that are constants."""
    arguments: float = 0.15
    """The share of operands that are arguments although a computed value is at hand."""
    flags: float = 0
    """How often an op gets each of its optional attributes."""
    waste: float = 0
    """How often a result or an argument is left unused, or is passed twice."""
    risk: float = 0
    """How often a divisor, a shift or a loop bound goes unguarded."""
    sealed: bool = False
    """No tensor, vector or integer over 32 bits is in a signature, for passes that would convert it."""
    barred: frozenset[str] = frozenset()
    """Features that the tool lacks, and ops that the user left out."""
