"""Is this still IR at all? Python lets a rewrite put anything in any field; the other oracles assume not."""

from collections.abc import Iterable, Iterator

from ircore import Block, BlockArgument, DictionaryAttr, Operation, OpResult, Region, Type, Value
from oracles.outcome import Problem


def check_integrity(root: Operation) -> Problem | None:
    """Once this has passed, `root` can be walked, printed and verified."""
    ops, seen = [root], {root}
    for op in ops:
        rule = next(_broken_fields(op), None)
        for block in (block for region in op.regions for block in region.blocks) if rule is None else ():
            nested = block.first
            while isinstance(nested, Operation) and nested not in seen:
                seen.add(nested)
                ops.append(nested)
                nested = nested.next
            if nested is not None:
                rule = "the list of a block's ops is broken, or holds an op twice"
        if rule is not None:
            return _problem(op, rule)
    owners = {value: op for op in reversed(ops) for value in _values(op)}
    for value, op in owners.items():
        if not all(_is_use_of(use, value) for use in value.uses):
            return _problem(op, "a use list has a use that does not exist")
    return None


def _problem(op: Operation, rule: str) -> Problem:
    return Problem("invalid-ir", "verifier", f"'{op.name}': {rule}", rule)


def _values(op: Operation) -> list[Value]:
    blocks = (block for region in op.regions for block in region.blocks)
    return [*op.operands, *op.results, *(value for block in blocks for value in block.arguments)]


def _broken_fields(op: Operation) -> Iterator[str]:
    for field, kind in (
        ("operands", Value),
        ("results", OpResult),
        ("successors", Block),
        ("regions", Region),
    ):
        if not _all_of(getattr(op, field), tuple, kind):
            yield f"`{field}` must be a tuple of {kind.__name__}"
    for field, type in (
        ("name", str),
        ("location", str | None),
        ("properties", DictionaryAttr),
        ("attributes", DictionaryAttr),
    ):
        if not isinstance(getattr(op, field), type):
            yield f"`{field}` holds the wrong kind of object"
    for region in op.regions:
        if not _all_of(region.blocks, list, Block):
            yield "`blocks` must be a list of Block"
        for block in region.blocks:
            if not _all_of(block.arguments, list, BlockArgument):
                yield "`arguments` must be a list of BlockArgument"
    if not all(isinstance(value.type, Type) and isinstance(value.uses, dict) for value in _values(op)):
        yield "a value's `type` must be a Type, and its `uses` a dict"


def _all_of(items: Iterable[object], container: type, kind: type) -> bool:
    return isinstance(items, container) and all(isinstance(item, kind) for item in items)


def _is_use_of(use: object, value: Value) -> bool:
    match use:
        case (Operation(operands=tuple(operands)), int(index)):
            return operands[index : index + 1] == (value,)
    return False
