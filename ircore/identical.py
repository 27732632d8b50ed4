"""Are two pieces of IR the same but for spelling?

This is what "the target changed nothing" means. The oracles rely on it, so it shares no code with
`OperationEquivalence`, which they judge.
"""

from typing import Any

from ircore.dialects import is_registered
from ircore.ir import Operation


def identical(left: Operation, right: Operation) -> bool:
    """Equal up to value names, locations, default attributes and the place of inherent attributes."""
    pairs: list[tuple[Operation, Operation]] = []
    twin: dict[Any, Any] = {}
    if not _same_shell(left, right, twin, pairs):
        return False
    for one, other in pairs:
        for mine, theirs in zip(one.operands + one.successors, other.operands + other.successors):
            if twin.get(mine, mine) is not theirs:
                return False
    return True


def _same_shell(
    one: Operation, other: Operation, twin: dict[Any, Any], pairs: list[tuple[Operation, Operation]]
) -> bool:
    if (
        one.name != other.name
        or len(one.operands) != len(other.operands)
        or len(one.results) != len(other.results)
        or len(one.regions) != len(other.regions)
        or len(one.successors) != len(other.successors)
        or not _same_attributes(one, other)
    ):
        return False
    pairs.append((one, other))
    for mine, theirs in zip(one.results, other.results):
        if mine.type is not theirs.type:
            return False
        twin[mine] = theirs
    for region, other_region in zip(one.regions, other.regions):
        if len(region.blocks) != len(other_region.blocks):
            return False
        for block, other_block in zip(region.blocks, other_region.blocks):
            if [value.type for value in block.arguments] != [value.type for value in other_block.arguments]:
                return False
            twin[block] = other_block
            twin.update(zip(block.arguments, other_block.arguments))
            op, other_op = block.first, other_block.first
            while op is not None and other_op is not None:
                if not _same_shell(op, other_op, twin, pairs):
                    return False
                op, other_op = op.next, other_op.next
            if op is not other_op:
                return False
    return True


def _same_attributes(one: Operation, other: Operation) -> bool:
    if one.properties.text == other.properties.text and one.attributes.text == other.attributes.text:
        return True
    # Only for a known op is it known what is a default, and that no name is both property and attribute.
    return is_registered(one.name) and (
        one.properties.essentials | one.attributes.essentials
        == other.properties.essentials | other.attributes.essentials
    )
