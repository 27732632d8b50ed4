"""What the `llvm.*` attributes of a function's arguments and results promise about their values."""

import re

from ircore import Attribute, Operation
from ircore.attributes import ArrayAttr
from oracles.algebra.values import any_of
from oracles.semantics.machine import Machine
from oracles.semantics.values import Datum, scalars_of

_NARROWING = {"llvm.range", "llvm.nofpclass"}
ALL_MODELLED = {"llvm.noalias", "llvm.noundef", *_NARROWING}
"""A proof that ignores one of these covers more inputs than it must."""


def promises_in(attribute: Attribute | None) -> set[str]:
    return set(re.findall(r"\bllvm\.\w+(?![\w<])", attribute.text)) if attribute else set()


def promises_of(function: Operation, listing: str, position: int) -> set[str]:
    """`listing` is `arg_attrs` or `res_attrs`."""
    listed = function.attr(listing)
    return promises_in(listed.items[position]) if isinstance(listed, ArrayAttr) else set()


def rely_on(machine: Machine, promises: set[str], datum: Datum) -> None:
    """An input that may break a promise is no witness."""
    if "llvm.noundef" in promises:
        machine.unsure_if(any_of(scalar.poison for scalar in scalars_of(datum)))
    machine.unsure_if(not promises.isdisjoint(_NARROWING))
