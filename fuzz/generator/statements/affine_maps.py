"""Affine expressions, and the ops that only compute with them."""

from collections.abc import Sequence

from fuzz.generator.builder import Builder
from fuzz.generator.numbers import draw_number
from fuzz.generator.signatures import is_index
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.spelling import affine_map, array, segments
from ircore import Value
from ircore.attributes import DenseArrayAttr
from ircore.types import INDEX


class MapOperands:
    """Gives values the names that they have in one map."""

    def __init__(self) -> None:
        self.dims: list[Value] = []
        self.symbols: list[Value] = []

    def dim(self, value: Value) -> str:
        return f"d{_place(self.dims, value)}"

    def symbol(self, value: Value) -> str:
        return f"s{_place(self.symbols, value)}"

    @property
    def values(self) -> list[Value]:
        return self.dims + self.symbols

    def map(self, results: Sequence[object]) -> str:
        return affine_map(len(self.dims), results, len(self.symbols))


def _place(values: list[Value], value: Value) -> int:
    if value not in values:
        values.append(value)
    return values.index(value)


def plus(expression: str, number: int) -> str:
    return f"{expression} + {number}" if number else expression


def times(expression: str, number: int) -> str:
    return expression if number == 1 else f"({expression}) * {number}"


def expression(b: Builder, variables: Sequence[str], depth: int) -> str:
    """Sums, multiples, quotients and remainders, with constants that often divide each other."""
    chance = b.chance
    if depth == 0:
        return chance.pick(variables)
    inner, kind = expression(b, variables, depth - 1), chance.below(8)
    if kind == 0:
        return plus(inner, chance.between(-4, 8))
    if kind == 1:
        return times(inner, chance.pick((2, 4, -1, 3, -2, 6, 8)))
    if kind < 4:
        other = expression(b, variables, chance.below(depth))
        return f"{inner} + {times(other, chance.pick((1, -1, 2, 4, -4)))}"
    return f"({inner}) {chance.pick(('floordiv', 'mod', 'ceildiv'))} {chance.pick((2, 4, 3, 8, 6))}"


def _variables(b: Builder, operands: MapOperands) -> list[str]:
    names = [operands.dim(b.recent(lambda type: type is INDEX) or b.operand(INDEX))]
    if b.chance.odds(0.4):
        names.append(
            operands.symbol(b.argument(INDEX)) if b.chance.odds(0.5) else operands.dim(b.operand(INDEX))
        )
    return names


@statement("affine.apply", pure=True, needs=is_index)
def apply(b: Builder) -> None:
    operands = MapOperands()
    result = expression(b, _variables(b, operands), b.chance.between(1, 3))
    if b.chance.odds(0.1):
        divisor = operands.symbol(b.argument(INDEX) if b.risk else b.constant(INDEX, b.chance.between(1, 4)))
        result = f"({result}) {b.chance.pick(('floordiv', 'mod', 'ceildiv', '*'))} {divisor}"
    b.make("affine.apply", operands.values, INDEX, f"map = {operands.map([result])}")


@statement("affine.{min,max}", pure=True, needs=is_index)
def extremum(b: Builder, name: str) -> None:
    operands = MapOperands()
    variables = _variables(b, operands)
    results: list[object] = [
        expression(b, variables, b.chance.below(3)) for _ in range(b.chance.between(1, 2))
    ]
    if len(results) == 1 or b.chance.odds(0.3):
        results.append(draw_number(b.chance, INDEX, b.numbers) % 16 - 4)
    b.make(name, operands.values, INDEX, f"map = {operands.map(b.chance.shuffled(results))}")


def _basis(b: Builder) -> list[int]:
    return [b.chance.pick((2, 3, 4, 1, 6)) for _ in range(b.chance.between(2, 3))]


@statement("affine.delinearize_index", cost=2, pure=True, needs=is_index)
def delinearize(b: Builder) -> None:
    """Without its first element a basis puts no bound on the index."""
    basis = _basis(b)
    index = b.recent(lambda type: type is INDEX) or b.operand(INDEX)
    stated = basis if b.dares() else basis[1:]
    b.emit("affine.delinearize_index", [index], [INDEX] * len(basis), f"static_basis = {array(stated)}")


@statement("affine.linearize_index", cost=2, pure=True, needs=is_index)
def linearize(b: Builder) -> None:
    basis = _basis(b)
    source = b.visible[-1].defining_op if b.visible else None
    if source is not None and source.name == "affine.delinearize_index" and b.chance.odds(0.7):
        indices: list[Value] = [*source.results]
        stated = source.require("static_basis", DenseArrayAttr).values
        basis = [2, *stated][-len(indices) :] if b.chance.odds(0.7) else [*basis, 2][: len(indices)]
    else:
        indices = [b.operand(INDEX) for _ in basis]
    disjoint = b.dares()
    stated = tuple(basis[b.chance.below(2) :])
    properties = f"{'disjoint, ' * disjoint}{segments(len(indices), 0)}, static_basis = {array(stated)}"
    b.make("affine.linearize_index", indices, INDEX, properties)
