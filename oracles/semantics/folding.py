"""Constant folding, by the same meanings that judge."""

from collections.abc import Sequence
from typing import Any, cast

from ircore import Attribute, Operation
from ircore.attributes import FloatAttr, IntegerAttr
from ircore.types import FloatType
from oracles.algebra.lanes import LANES, quietly
from oracles.semantics.elementwise import SCALAR_MEANINGS
from oracles.semantics.machine import Machine
from oracles.semantics.values import Unsupported
from oracles.semantics.world import World


class _NoInputs:
    algebra = LANES


def fold(op: Operation, operands: Sequence[Attribute], index_bits: int = 64) -> list[Attribute] | None:
    """The results of a scalar op on constants; None where they are undefined, poison or open."""
    if op.name not in SCALAR_MEANINGS or not all(isinstance(x, IntegerAttr | FloatAttr) for x in operands):
        return None
    world = World(cast(Any, _NoInputs()), index_bits, tracks_nan_bits=True, globals=[], declared=set())
    machine = Machine(world, {}, loop_bound=0, trips=0)
    try:
        with quietly():
            values = [
                world.constant(x.bits if isinstance(x, FloatAttr) else x.value, x.type)
                for x in cast(Any, operands)
            ]
            machine.values.update(zip(op.operands, values))
            results = machine.run_op(op, values)
    except Unsupported:
        return None
    if machine.undefined or any(result.poison or result.loose for result in results):
        return None
    return [
        FloatAttr.nearest(scalar.value.real.lane(0), result.type)
        if isinstance(result.type, FloatType)
        else IntegerAttr(scalar.value.known, result.type)
        for result, scalar in zip(op.results, results)
    ]
