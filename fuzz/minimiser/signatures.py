"""Changes to what an op takes and gives, with the attributes that describe it kept in step."""

from collections.abc import Callable, Sequence
from itertools import compress

from fuzz.minimiser.channels import exits, is_function
from ircore import Attribute, Block, DictionaryAttr, Operation
from ircore.attributes import EMPTY, ArrayAttr, DenseArrayAttr, TypeAttr
from ircore.symbols import function_type
from ircore.types import FunctionType

SEGMENTS = ("operandSegmentSizes", "operand_segment_sizes", "case_operand_segments")
"""Each splits the last operands of an op into groups."""


def set_attribute(op: Operation, name: str, value: Attribute | None) -> None:
    """Changes an attribute where it stands, among the properties or not. None removes it."""

    def changed(entries: DictionaryAttr) -> DictionaryAttr:
        if name not in entries:
            return entries
        return entries.without(name) if value is None else entries.updated(**{name: value})

    op.properties, op.attributes = changed(op.properties), changed(op.attributes)


def resize_segments(op: Operation, resized: Callable[[Sequence[int]], Sequence[int]]) -> None:
    for name in SEGMENTS:
        if isinstance(sizes := op.attr(name), DenseArrayAttr):
            set_attribute(op, name, DenseArrayAttr(resized(sizes.values), sizes.type))


def keep_operands(op: Operation, kept: Sequence[bool]) -> None:
    def recounted(sizes: Sequence[int]) -> list[int]:
        flags = iter(kept[len(kept) - sum(sizes) :])
        return [sum(next(flags, False) for _ in range(size)) for size in sizes]

    op.set_operands(list(compress(op.operands, kept)))
    resize_segments(op, recounted)
    if op.name == "scf.reduce":  # it has a region for each operand
        for region in compress(op.regions, (not keep for keep in kept)):
            region.blocks[0].erase()
        op.regions = tuple(compress(op.regions, kept))
    if op.name == "linalg.generic":
        _keep_entries(op, "indexing_maps", kept)
    if (function := op.parent_op) and function.attr("res_attrs") and op in exits(function)[:1]:
        _keep_entries(function, "res_attrs", kept)


def keep_results(op: Operation, kept: Sequence[bool]) -> None:
    op.results = tuple(compress(op.results, kept))
    for index, result in enumerate(op.results):
        result.index = index


def keep_arguments(block: Block, kept: Sequence[bool]) -> None:
    block.arguments = list(compress(block.arguments, kept))
    for index, argument in enumerate(block.arguments):
        argument.index = index
    if (function := block.parent_op) and is_function(function) and function.body is block:
        _keep_entries(function, "arg_attrs", kept)


def update_signature(function: Operation) -> None:
    """Makes a function's type that of its body."""
    returns = exits(function)
    inputs = [argument.type for argument in function.body.arguments]
    results = [value.type for value in returns[0].operands] if returns else function_type(function).results
    if (type := FunctionType(inputs, results)) is not function_type(function):
        set_attribute(function, "function_type", TypeAttr(type))
    for name, count in ("arg_attrs", len(inputs)), ("res_attrs", len(results)):
        if isinstance(entries := function.attr(name), ArrayAttr):
            set_attribute(function, name, ArrayAttr([*entries.items, *[EMPTY] * count][:count]))


def _keep_entries(op: Operation, name: str, kept: Sequence[bool]) -> None:
    if isinstance(entries := op.attr(name), ArrayAttr):
        set_attribute(op, name, ArrayAttr(compress(entries.items, kept)))
