"""Tiles of a tensor: reading and building slice ops, and proving that a nest writes each element once."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ircore.affine import AffineExpr, Variable
from ircore.attributes import (
    DYNAMIC,
    AffineMapAttr,
    DenseArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    segment_sizes,
)
from ircore.ir import Operation, Value
from ircore.rewriter import Rewriter
from ircore.traversal import post_order
from ircore.types import INDEX, ShapedType

MAX_TRIPS = 2**16
_NO_OVERFLOW = range(-(2**31), 2**31)


class Span(NamedTuple):
    """A tile's extent along one dimension."""

    offset: int | Value
    size: int | Value


def tile_of(insert: Operation) -> list[Span] | None:
    """Where a `tensor.insert_slice` writes; None unless its strides are all 1."""
    *_, offsets, sizes, _ = insert.operand_groups()
    if any(stride != 1 for stride in insert.require("static_strides", DenseArrayAttr).values):
        return None
    return list(map(Span, _mixed(insert, "static_offsets", offsets), _mixed(insert, "static_sizes", sizes)))


def tile_type(whole: Value, tile: Sequence[Span]) -> ShapedType:
    assert isinstance(whole.type, ShapedType)
    shape = [size if isinstance(size, int) else None for _, size in tile]
    return ShapedType("tensor", shape, whole.type.element)


def extract_slice(rewriter: Rewriter, whole: Value, tile: Sequence[Span]) -> Value:
    operands, properties = _slice_parts([whole], tile)
    return rewriter.create("tensor.extract_slice", operands, [tile_type(whole, tile)], properties).result


def insert_slice(rewriter: Rewriter, part: Value, whole: Value, tile: Sequence[Span]) -> Value:
    operands, properties = _slice_parts([part, whole], tile)
    return rewriter.create("tensor.insert_slice", operands, [whole.type], properties).result


def _mixed(op: Operation, name: str, dynamic: Sequence[Value]) -> list[int | Value]:
    values = iter(dynamic)
    return [next(values) if item == DYNAMIC else item for item in op.require(name, DenseArrayAttr).values]


def _slice_parts(tensors: list[Value], tile: Sequence[Span]) -> tuple[list[Value], DictionaryAttr]:
    offsets = [offset for offset, _ in tile if isinstance(offset, Value)]
    sizes = [size for _, size in tile if isinstance(size, Value)]
    return tensors + offsets + sizes, DictionaryAttr(
        operandSegmentSizes=segment_sizes(*[1] * len(tensors), len(offsets), len(sizes), 0),
        static_offsets=DenseArrayAttr(item if isinstance(item, int) else DYNAMIC for item, _ in tile),
        static_sizes=DenseArrayAttr(item if isinstance(item, int) else DYNAMIC for _, item in tile),
        static_strides=DenseArrayAttr([1] * len(tile)),
    )


def covers_exactly(nest: Sequence[Operation], tile: Sequence[Span], shape: Sequence[int | None]) -> bool:
    """Whether the tiles of all trips are known to form a grid over `shape`, with no gap and no overlap."""
    try:
        tiles = [
            tuple((_evaluate(offset, known), _evaluate(size, known)) for offset, size in tile)
            for known in _trips(nest, {}, iter(range(MAX_TRIPS)))
        ]
    except _NotConstant:
        return False
    lines = [sorted(set(spans)) for spans in zip(*tiles)]
    for spans, extent in zip(lines, shape):
        ends = [0, *(offset + size for offset, size in spans)]
        if ends != [*(offset for offset, _ in spans), extent] or any(size <= 0 for _, size in spans):
            return False
    return len(tiles) == len(set(tiles)) == math.prod(map(len, lines))


class _NotConstant(Exception):
    """An index depends on more than constants and induction variables, or there are too many trips."""


def _trips(
    nest: Sequence[Operation], known: dict[Value, int], budget: Iterator[int]
) -> Iterator[dict[Value, int]]:
    """The induction variables of each trip of the innermost loop."""
    if not nest:
        yield known
        return
    lower, upper, step = (_evaluate(bound, known) for bound in nest[0].operands[:3])
    if min(lower, upper) < 0 or step <= 0:  # so a comparison's signedness does not matter
        raise _NotConstant
    for index in range(lower, upper, step):
        if next(budget, None) is None:
            raise _NotConstant
        yield from _trips(nest[1:], {**known, nest[0].body.arguments[0]: index}, budget)


_OPERATORS: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("+", "arith.addi", "index.add"), operator.add),
    **dict.fromkeys(("arith.subi", "index.sub"), operator.sub),
    **dict.fromkeys(("*", "arith.muli", "index.mul"), operator.mul),
    **dict.fromkeys(("arith.minsi", "index.mins"), min),
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda left, right: -(-left // right),
}


def _evaluate(index: int | Value, known: dict[Value, int]) -> int:
    if isinstance(index, int):
        return index

    def inputs(value: Value) -> Sequence[Value]:
        if value in known:
            return ()
        if value.defining_op is None or value.type is not INDEX:
            raise _NotConstant
        return value.defining_op.operands

    for value in post_order([index], inputs):
        if value not in known and (op := value.defining_op):
            known[value] = _fold(op, [known.get(operand) for operand in op.operands])
    return known[index]


def _fold(op: Operation, operands: list[int | None]) -> int:
    numbers = [number for number in operands if number is not None]
    if len(numbers) < len(operands):  # a cycle, as graph regions and unreachable blocks allow
        raise _NotConstant
    if op.name in ("arith.constant", "index.constant"):
        number = op.require("value", IntegerAttr).value
    elif op.name in ("affine.apply", "affine.min"):
        function = op.require("map", AffineMapAttr)
        number = min(_affine(result, numbers, function.dims) for result in function.results)
    elif op.name in _OPERATORS:
        number = _OPERATORS[op.name](*numbers)
    else:
        raise _NotConstant
    if number not in _NO_OVERFLOW:
        raise _NotConstant
    return number


def _affine(expression: AffineExpr, numbers: list[int], dims: int) -> int:
    if isinstance(expression, int):
        return expression
    if isinstance(expression, Variable):
        return numbers[expression.position + (dims if expression.kind == "s" else 0)]
    left, right = _affine(expression.left, numbers, dims), _affine(expression.right, numbers, dims)
    if right <= 0 and expression.operator not in ("+", "*"):
        raise _NotConstant
    return _OPERATORS[expression.operator](left, right)
