"""`linalg`'s structured ops. In generic form the named ones carry their bodies, so one meaning serves all."""

from collections.abc import Sequence

from ircore import Operation
from ircore.affine import AffineExpr, Variable, dim
from ircore.attributes import AffineMapAttr, ArrayAttr, IntegerAttr
from ircore.dialects import DEFINITIONS
from oracles.semantics.elements import locate, matches, points, write
from oracles.semantics.machine import MEANINGS, Machine, runs
from oracles.semantics.memory import ORDER_MATTERS
from oracles.semantics.ops.affine import evaluate
from oracles.semantics.shaped import get, integers, overlapping, put
from oracles.semantics.values import Datum, MemRef, Scalar, Tensor, Unsupported, row_major_strides

_CONTRACTIONS = {
    "linalg.matmul": ((0, 2), (2, 1), (0, 1)),
    "linalg.batch_matmul": ((0, 1, 3), (0, 3, 2), (0, 1, 2)),
    "linalg.matvec": ((0, 1), (1,), (0,)),
    "linalg.vecmat": ((1,), (1, 0), (0,)),
    "linalg.dot": ((0,), (0,), ()),
}


def _indexing(op: Operation, operands: list[Datum], outputs: int) -> list[Sequence[AffineExpr]]:
    """For each operand, its indices in terms of the loops."""
    if isinstance(maps := op.attr("indexing_maps"), ArrayAttr):
        return [map.results for map in maps.items if isinstance(map, AffineMapAttr)]
    ranks = [len(getattr(operand, "shape", ())) for operand in operands]
    axes: Sequence[Sequence[int]] = _CONTRACTIONS.get(op.name) or [range(rank) for rank in ranks]
    if op.name == "linalg.transpose":
        permutation = integers(op, "permutation")
        axes = [[permutation.index(axis) for axis in range(ranks[0])], axes[1]]
    elif op.name in ("linalg.broadcast", "linalg.reduce"):
        full = range(max(ranks))
        fewer = [axis for axis in full if axis not in integers(op, "dimensions")]
        axes = [fewer, full] if op.name == "linalg.broadcast" else [full] * outputs + [fewer] * outputs
    return [[dim(axis) for axis in row] for row in axes]


def _extents(machine: Machine, indexing: list[Sequence[AffineExpr]], operands: list[Datum]) -> list[int]:
    extents: dict[int, int] = {}
    for indices, operand in zip(indexing, operands):
        for index, size in zip(indices, getattr(operand, "shape", ())):
            if isinstance(index, Variable):
                machine.undefined_if(extents.setdefault(index.position, size) != size)
    if extents.keys() != set(range(len(extents))):
        raise Unsupported("a linalg op with a loop that no operand's size bounds")
    return [extents[loop] for loop in range(len(extents))]


def structured(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    """The loops run in order, row-major, as `--convert-linalg-to-loops` has them."""
    first_output = len(operands) - len(op.body.terminator.operands)
    indexing = _indexing(op, operands, len(operands) - first_output)
    # A tensor output is a private copy that changes in place.
    operands = operands[:first_output] + [
        Tensor(output.shape, list(output.elements)) if isinstance(output, Tensor) else output
        for output in operands[first_output:]
    ]
    outer_point, extents = machine.iteration_point, _extents(machine, indexing, operands)
    for output in range(first_output, len(operands)):
        _note_races(machine, op, operands, indexing, output, extents)
    for point in points(extents):
        machine.spend_trip()
        machine.iteration_point = point
        at = [[_index(machine, index, point) for index in indices] for indices in indexing]
        arguments = [
            get(machine, operand, indices, argument.type)
            if argument.uses and type(operand) is not Scalar
            else operand
            for argument, operand, indices in zip(op.body.arguments, operands, at)
        ]
        for new, output, indices in zip(
            machine.run_block(op.body, arguments), operands[first_output:], at[first_output:]
        ):
            if isinstance(output, Tensor) and isinstance(output.elements, list):
                place = locate(machine, indices, output.shape, row_major_strides(output.shape))
                write(output.elements, matches(place, [range(len(output.elements))]), True, new)
            else:
                put(machine, output, indices, new)
    machine.iteration_point = outer_point
    return [output for output in operands[first_output:] if isinstance(output, Tensor)]


def _note_races(
    machine: Machine,
    op: Operation,
    operands: list[Datum],
    indexing: list[Sequence[AffineExpr]],
    output: int,
    extents: list[int],
) -> None:
    """Parallel loops may run in any order, which shows if two of their trips touch one element."""
    kinds, target, indices = op.attr("iterator_types"), operands[output], indexing[output]
    for loop, kind in enumerate(kinds.items if isinstance(kinds, ArrayAttr) else ()):
        if "parallel" in kind.text and extents[loop] > 1 and dim(loop) not in indices:
            machine.unsure_if(True)
            machine.unprovable = ORDER_MATTERS
    for position, other in enumerate(operands):
        if position != output and type(target) is type(other) is MemRef:
            machine.unsure_if(overlapping(target, other, in_step=indexing[position] == indices))


def _index(machine: Machine, expression: AffineExpr, point: tuple[int, ...]) -> Scalar | int:
    if isinstance(expression, Variable):
        return point[expression.position]
    return evaluate(machine, expression, len(point), [machine.index(position) for position in point])


MEANINGS.update(
    {name: structured for name in DEFINITIONS if name.startswith("linalg.") and name != "linalg.yield"}
)


@runs("linalg.index")
def loop_index(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    return [machine.index(machine.iteration_point[op.require("dim", IntegerAttr).value])]
