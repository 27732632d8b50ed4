"""What lies outside a function and is the same before and after the rewrite: its inputs."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ircore.types import FloatType, IndexType, IntegerType, Type
from oracles.algebra.floats import Float
from oracles.algebra.values import Algebra, Int, Truth
from oracles.semantics.values import Scalar, Unsupported

Name = tuple[Any, ...]
"""An input: `("argument", 0, 3)` is element 3 of the first argument."""


class Inputs(Protocol):
    algebra: Algebra

    def draw(self, name: Name, type: Type, width: int) -> tuple[Int, Truth]:
        """The bits of an input, and whether it is poison."""


@dataclass(frozen=True)
class Scenario:
    """The choices that are made once for all lanes."""

    size: int = 3
    """Of each dynamic dimension."""
    overlap: int | Literal["none", "any"] = "none"
    """How many elements apart memref arguments of one element type start. With `any`, that is an input."""
    spread: tuple[int, int] = (0, 0)
    """What a dynamic size gains from one argument to the next, and from one axis to the next."""

    def size_of(self, argument: int, axis: int) -> int:
        return self.size + (argument * self.spread[0] + axis * self.spread[1]) % 4


@dataclass
class World:
    inputs: Inputs
    index_bits: int
    tracks_nan_bits: bool
    globals: list[str]
    """The `memref.global`s that either side reaches."""
    declared: set[str]
    """The functions that the source leaves to the outside."""
    scenario: Scenario = field(default_factory=Scenario)
    general: bool = False
    """For a proof: allow for any contents of a private global."""
    ignored: Set[int] = frozenset()
    """The arguments that get no value."""
    unread: Set[str] = frozenset()
    """The globals whose final contents nobody can see."""
    drawn: dict[Name, tuple[Type, Scalar]] = field(default_factory=dict)

    def width(self, type: Type) -> int:
        if isinstance(type, IndexType):
            return self.index_bits
        if isinstance(type, IntegerType | FloatType) and type.width:
            return type.width
        raise Unsupported(f"the type {type}")

    def scalar(self, bits: Int, type: Type, poison: Truth = False) -> Scalar:
        if not isinstance(type, FloatType):
            return Scalar(bits, poison)
        nan = Scalar(bits) if self.tracks_nan_bits else None
        return Scalar(Float.from_bits(bits, type.format), poison, nan=nan)

    def constant(self, bits: int, type: Type, poison: bool = False) -> Scalar:
        algebra = self.inputs.algebra
        if isinstance(type, FloatType) and not self.tracks_nan_bits:
            return Scalar(Float.constant(algebra, type.format.decode(bits), type.format), poison)
        return self.scalar(algebra.integer(bits, self.width(type)), type, poison)

    def input(self, name: Name, type: Type) -> Scalar:
        if name not in self.drawn:
            bits, poison = self.inputs.draw(name, type, self.width(type))
            self.drawn[name] = type, self.scalar(bits, type, poison)
        return self.drawn[name][1]
