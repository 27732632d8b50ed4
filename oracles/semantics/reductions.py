"""The kinds of reduction that `vector`, `affine.parallel` and `memref.atomic_rmw` name."""

import math

from ircore import Operation, Type
from ircore.types import FloatType
from oracles.semantics.elementwise import apply
from oracles.semantics.machine import Machine
from oracles.semantics.memory import ORDER_MATTERS
from oracles.semantics.values import Scalar, Unsupported

ATOMIC_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxsi", "maxui"),
    *("minimumf", "minnumf", "minsi", "minui", "mulf", "muli", "ori", "xori"),
)
"""`arith::AtomicRMWKind` as MLIR 22 numbers it, each by the name of its `arith` op."""

ORDERLESS = {
    "addi",
    "muli",
    "andi",
    "ori",
    "xori",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
    "maximumf",
    "minimumf",
}
"""Associative and commutative."""

_FLOAT_IDENTITIES = {"addf": 0.0, "mulf": 1.0, "maximumf": -math.inf, "minimumf": math.inf}


def atomic_kind(number: int) -> str:
    if number not in range(len(ATOMIC_KINDS)):
        raise Unsupported("a kind of reduction that MLIR 22 lacks")
    return ATOMIC_KINDS[number]


def combine(machine: Machine, op: Operation, kind: str, old: Scalar, new: Scalar) -> Scalar:
    return new if kind == "assign" else apply(machine, op, f"arith.{kind}", old, new)


def in_any_order(machine: Machine, scalar: Scalar) -> Scalar:
    """One of several results, depending on an order that is left open."""
    machine.unprovable = ORDER_MATTERS
    return Scalar(scalar.value, scalar.poison, True, scalar.nan)


def identity(machine: Machine, kind: str, type: Type) -> Scalar:
    if isinstance(type, FloatType) and kind in _FLOAT_IDENTITIES:
        return machine.world.constant(type.format.encode(_FLOAT_IDENTITIES[kind]), type)
    if kind not in ORDERLESS:
        raise Unsupported(f"a reduction by {kind}")
    top = 1 << (machine.world.width(type) - 1)
    return machine.world.constant(
        {"muli": 1, "andi": -1, "minui": -1, "maxsi": top, "minsi": top - 1}.get(kind, 0), type
    )
