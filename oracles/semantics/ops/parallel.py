"""Parallel loops. They run in order; a data race is undefined, and what hangs on the order is open."""

from collections.abc import Callable, Sequence

from ircore import Block, Operation
from ircore.attributes import AffineMapAttr, DenseElementsAttr
from oracles.algebra.values import Int
from oracles.semantics.elementwise import flags_of
from oracles.semantics.machine import Machine, runs
from oracles.semantics.memory import ParallelLoop
from oracles.semantics.ops.affine import apply_map, extreme
from oracles.semantics.ops.control import count
from oracles.semantics.reductions import ORDERLESS, atomic_kind, combine, identity, in_any_order
from oracles.semantics.shaped import integers
from oracles.semantics.values import Datum, Scalar, Unsupported, scalars_of, with_scalars

Reducer = Callable[[int, Datum, Datum], Datum]
"""From a reduction's number, its total so far and one iteration's value, the new total."""


def _run_nest(
    machine: Machine, op: Operation, bounds: list[tuple[Int, Int, Int]], initial: list[Datum], reduce: Reducer
) -> list[Datum]:
    def nest(counters: list[Scalar], totals: list[Datum]) -> list[Datum]:
        if len(counters) < len(bounds):
            level = bounds[len(counters)]
            return count(
                machine, op, level, totals, lambda i, carried: nest([*counters, i], carried), closed=False
            )
        values = machine.run_block(op.body, counters)
        machine.memory.end_iteration()
        return [reduce(number, total, value) for number, (total, value) in enumerate(zip(totals, values))]

    for _, _, step in bounds:
        machine.undefined_if(step.slt(1))
    machine.memory.parallel_loops.append(ParallelLoop())
    results = nest([], initial)
    machine.memory.parallel_loops.pop()
    return results


def _is_orderless(reduction: Block) -> bool:
    ops = list(reduction)
    return (
        len(ops) == 2
        and ops[0].name.removeprefix("arith.") in ORDERLESS
        and not flags_of(ops[0])
        and set(ops[0].operands) == set(reduction.arguments)
        and ops[1].operands == ops[0].results
    )


@runs("scf.parallel")
def parallel(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    rank = len(op.body.arguments)
    limits = [machine.decisive(operand) for operand in operands[: 3 * rank]]
    reductions = op.body.terminator.regions
    if len(reductions) != len(op.results):
        raise Unsupported("scf.reduce that is no terminator, as before MLIR 18")

    def reduce(number: int, total: Datum, value: Datum) -> Datum:
        block = reductions[number].blocks[0]
        (total,) = machine.run_block(block, [total, value])
        if _is_orderless(block):
            return total
        return with_scalars(total, (in_any_order(machine, scalar) for scalar in scalars_of(total)))

    bounds = list(zip(limits, limits[rank:], limits[2 * rank :]))
    return _run_nest(machine, op, bounds, operands[3 * rank :], reduce)


@runs("affine.parallel")
def affine_parallel(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    sides = []
    for side in ("lower", "upper"):
        map = op.require(f"{side}BoundsMap", AffineMapAttr)
        values = iter(apply_map(machine, op, f"{side}BoundsMap", operands))
        operands = operands[map.dims + map.symbols :]
        groups = op.require(f"{side}BoundsGroups", DenseElementsAttr).expanded()
        sides.append([extreme([next(values) for _ in range(size)], side == "lower") for size in groups])
    steps = [machine.index(step) for step in integers(op, "steps")]
    bounds = [(machine.decisive(a), machine.decisive(b), step.value) for a, b, step in zip(*sides, steps)]
    kinds = [atomic_kind(kind) for kind in integers(op, "reductions")]

    def reduce(number: int, total: Scalar, value: Scalar) -> Scalar:
        total = combine(machine, op, kinds[number], total, value)
        return total if kinds[number] in ORDERLESS else in_any_order(machine, total)

    initial = [identity(machine, kind, result.type) for kind, result in zip(kinds, op.results)]
    return _run_nest(machine, op, bounds, initial, reduce)
