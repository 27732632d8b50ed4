"""`affine` ops.

MLIR simplifies affine expressions as if integers had no bounds. So where one overflows, or divides
by something not positive, the result is poison and yet yields no finding.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import accumulate

from ircore import Operation
from ircore.affine import AffineExpr, Variable
from ircore.attributes import AffineMapAttr, IntegerAttr, IntegerSetAttr
from oracles.algebra.values import Int, Truth, any_of, either, negate
from oracles.semantics.elements import mixed
from oracles.semantics.machine import Machine, runs
from oracles.semantics.ops.control import count, run_cases
from oracles.semantics.ops.integers import add_overflows, ceil_divide, floor_divide, mul_overflows
from oracles.semantics.values import Datum, Scalar


def _combine(operator: str, left: Scalar, right: Scalar) -> Scalar:
    a, b = left.value, right.value
    if operator == "+":
        value, beyond = a + b, add_overflows(a, b)
    elif operator == "*":
        value, beyond = a * b, _product_overflows(a, b)
    elif operator == "mod":
        remainder = a.srem(b)
        value, beyond = (remainder + b).when(remainder.is_negative(), remainder), b.slt(1)
    else:
        value, beyond = (floor_divide if operator == "floordiv" else ceil_divide)(a, b), b.slt(1)
    return Scalar(
        value, any_of([left.poison, right.poison, beyond]), any_of([left.loose, right.loose, beyond])
    )


def _product_overflows(a: Int, b: Int) -> Truth:
    """For the usual positive constant, two comparisons spare the double-width product."""
    half = 1 << (a.width - 1)
    if b.known is None or not 0 < b.known < half:
        return mul_overflows(a, b)
    return either(a.slt(-(half // b.known)), a.like((half - 1) // b.known).slt(a))


def evaluate(machine: Machine, expression: AffineExpr, dims: int, operands: Sequence[Scalar]) -> Scalar:
    if isinstance(expression, int):
        return machine.index(expression)
    if isinstance(expression, Variable):
        return operands[expression.position + (dims if expression.kind == "s" else 0)]
    left, right = (evaluate(machine, side, dims, operands) for side in (expression.left, expression.right))
    if expression.operator not in ("+", "*"):  # the lowering divides, even if nothing uses the result
        machine.unsure_if(any_of([right.poison, right.loose, right.value.slt(1)]))
    return _combine(expression.operator, left, right)


def apply_map(machine: Machine, op: Operation, name: str, operands: Sequence[Scalar]) -> list[Scalar]:
    map = op.require(name, AffineMapAttr)
    return [evaluate(machine, result, map.dims, operands) for result in map.results]


def extreme(scalars: Sequence[Scalar], largest: bool) -> Scalar:
    best = scalars[0].value
    for scalar in scalars[1:]:
        best = scalar.value.when(best.slt(scalar.value) if largest else scalar.value.slt(best), best)
    return Scalar(best, any_of(x.poison for x in scalars), any_of(x.loose for x in scalars))


@runs("affine.apply affine.min affine.max")
def apply(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [extreme(apply_map(machine, op, "map", operands), largest=op.name == "affine.max")]


def _basis(machine: Machine, op: Operation, dynamic: Sequence[Scalar]) -> list[Scalar]:
    entries = mixed(op, "static_basis", iter(dynamic))
    return [machine.index(entry) if isinstance(entry, int) else entry for entry in entries]


def _spoilt(scalar: Scalar, condition: Truth) -> Scalar:
    return Scalar(scalar.value, either(scalar.poison, condition), either(scalar.loose, condition))


@runs("affine.delinearize_index")
def delinearize(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    basis = _basis(machine, op, operands[1:])
    for size in basis:
        machine.undefined_if(machine.decisive(size).slt(1))
    results, stride = [], machine.index(1)
    for size in reversed(basis[len(basis) - len(op.results) + 1 :]):
        results.append(_combine("mod", _combine("floordiv", operands[0], stride), size))
        stride = _combine("*", stride, size)
    results.append(_combine("floordiv", operands[0], stride))
    # Folds take an outer bound as a promise, though nothing says what breaking it means.
    bounded = len(basis) == len(op.results)
    outside = either(stride.poison, bounded and negate(results[-1].value.ult(basis[0].value)))
    return [_spoilt(result, outside) for result in reversed(results)]


@runs("affine.linearize_index")
def linearize(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    indices = operands[: len(op.operand_groups()[0])]
    basis = _basis(machine, op, operands[len(indices) :])
    sizes = basis[len(basis) - len(indices) + 1 :]
    strides = [*accumulate(reversed(sizes), partial(_combine, "*"))][::-1]
    terms = [*map(partial(_combine, "*"), indices, strides), indices[-1]]
    total = reduce(partial(_combine, "+"), terms)
    promised = list(zip(reversed(indices), reversed(basis)))
    if getattr(op.attr("disjoint"), "text", "false") == "false":  # only an outer bound promises anything
        promised = promised[len(indices) - 1 :]
    return [_spoilt(total, any_of(negate(index.value.ult(size.value)) for index, size in promised))]


@runs("affine.if")
def conditional(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    condition = op.require("condition", IntegerSetAttr)
    broken: Truth = False
    for expression, is_equality in condition.constraints:
        value = machine.decisive(evaluate(machine, expression, condition.dims, operands))
        broken = either(broken, value.ne(0) if is_equality else value.is_negative())
    return run_cases(machine, [negate(broken), broken], op.regions)


@runs("affine.for")
def loop(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    bounds = []
    for name, old_name, largest in (
        ("lowerBoundMap", "lower_bound", True),
        ("upperBoundMap", "upper_bound", False),
    ):
        name = old_name if op.attr(name) is None else name  # MLIR 16 has the old names
        map = op.require(name, AffineMapAttr)
        bounds.append(machine.decisive(extreme(apply_map(machine, op, name, operands), largest)))
        operands = operands[map.dims + map.symbols :]
    step = machine.index(op.require("step", IntegerAttr).value).value

    def body(counter: Scalar, carried: list[Datum]) -> list[Datum]:
        return machine.run_block(op.body, [counter, *carried])

    return count(machine, op, (bounds[0], bounds[1], step), operands, body)
