"""Nests of `scf.for`, and the values that they carry."""

from collections.abc import Callable, Sequence

from ircore.dialects import Trait, has_trait
from ircore.ir import BlockArgument, Operation, OpResult, Value
from ircore.rewriter import Rewriter

_BOUNDS = 3
"""The lower bound, upper bound and step stand in front of the initial values."""


def outer_loops_while(loop: Operation, predicate: Callable[[Operation], bool]) -> list[Operation]:
    """`loop` and the loops directly around it, for as long as `predicate` holds of them; outermost first."""
    nest = [loop]
    while (outer := nest[-1].parent_op) and has_trait(outer, Trait.LOOP) and predicate(outer):
        nest.append(outer)
    return nest[::-1]


def result_for(argument: Value) -> OpResult | None:
    """The result of the `scf.for` that carries `argument`; None for any other value."""
    loop = argument.owner.parent_op if isinstance(argument, BlockArgument) else None
    return loop.results[argument.index - 1] if loop and loop.name == "scf.for" and argument.index else None


def initial_value(result: OpResult) -> Value:
    return result.owner.operands[_BOUNDS + result.index]


def yielded_value(result: OpResult) -> Value:
    return result.owner.body.terminator.operands[result.index]


def yields_inner_result(loop: Operation, inner: OpResult) -> bool:
    """Whether `loop` hands one carried value to the inner loop that gives `inner`, and yields that back.

    Where the inner loop stands tells nothing: it may be second to last while another value is yielded.
    """
    outer = result_for(initial_value(inner))
    return outer is not None and outer.owner is loop and yielded_value(outer) is inner


def add_carried_values(rewriter: Rewriter, loop: Operation, initial: Sequence[Value]) -> Operation:
    """Replace `loop` by one that also carries `initial`. The caller must extend the `scf.yield`."""
    rewriter.set_insertion_point(loop)
    types = [value.type for value in (*loop.results, *initial)]
    operands = (*loop.operands, *initial)
    longer = rewriter.create(
        loop.name, operands, types, loop.properties, loop.attributes, 1, (), loop.location
    )
    rewriter.inline_region_before(loop.regions[0], longer.regions[0])
    with rewriter.modify_op_in_place(longer):
        for value in initial:
            longer.body.add_argument(value.type)
    rewriter.replace_op(loop, longer.results[: len(loop.results)])
    return longer


def yield_also(rewriter: Rewriter, loop: Operation, values: Sequence[Value]) -> None:
    with rewriter.modify_op_in_place(loop.body.terminator) as terminator:
        terminator.set_operands((*terminator.operands, *values))
