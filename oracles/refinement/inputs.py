"""Inputs other than samples: given ones, all of them, and unknown ones."""

from typing import Any

import numpy as np

from ircore import Type
from oracles.algebra.lanes import LANES, LaneInt
from oracles.algebra.terms import Terms
from oracles.algebra.values import Algebra, Int, Truth
from oracles.refinement.samples import Samples
from oracles.semantics.world import Name

Assignment = dict[Name, tuple[Any, Truth]]
"""The bits of each input, and whether it is poison: for one lane, or for each."""


class Given:
    """Any input that is not given is zero."""

    algebra: Algebra = LANES

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    def draw(self, name: Name, type: Type, width: int) -> tuple[Int, Truth]:
        bits, poison = self.assignment.get(name, (0, False))
        return LaneInt(bits, width), poison


def every_input(widths: dict[Name, int]) -> Assignment:
    """One lane for each combination of values, poison among them."""
    sizes = [(1 << width) + 1 for width in widths.values()]
    digits = np.indices(sizes, dtype=np.uint64).reshape(len(sizes), -1) if sizes else ()
    return {name: (row % (size - 1), row == size - 1) for name, row, size in zip(widths, digits, sizes)}


def one_lane(assignment: Assignment, lane: int) -> Assignment:
    return {
        name: (
            bits if type(bits) is int else int(bits[lane]),
            poison if type(poison) is bool else bool(poison[lane]),
        )
        for name, (bits, poison) in assignment.items()
    }


class Unknown:
    """Solver variables, each with samples."""

    def __init__(self, terms: Terms, samples: Samples, with_poison: bool) -> None:
        self.algebra: Algebra = terms
        self.terms, self.samples, self.with_poison = terms, samples, with_poison
        self.variables: dict[Name, tuple[Any, Truth]] = {}

    def draw(self, name: Name, type: Type, width: int) -> tuple[Int, Truth]:
        bits, poison = self.samples.draw(name, type, width)
        self.variables[name] = self.terms.variable(bits), self.with_poison and self.terms.variable(poison)
        return self.variables[name]

    def assignment(self, model: dict[Any, int]) -> Assignment:
        return {
            name: (model.get(bits, 0), bool(model.get(poison)))
            for name, (bits, poison) in self.variables.items()
        }
