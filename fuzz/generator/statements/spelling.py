"""The text of common properties."""

from collections.abc import Iterable

from ircore.affine import header_text
from ircore.dialects.scalar import INTEGER_PREDICATES


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def array(numbers: Iterable[int], type: str = "i64") -> str:
    text = listed(numbers)
    return f"array<{type}: {text}>" if text else f"array<{type}>"


def segments(*sizes: int) -> str:
    return f"operandSegmentSizes = {array(sizes, 'i32')}"


def predicate(name: str) -> str:
    return f"predicate = {INTEGER_PREDICATES.index(name)} : i64"


def dims(positions: Iterable[int]) -> list[str]:
    return [f"d{position}" for position in positions]


def affine_map(dim_count: int, results: Iterable[object], symbol_count: int = 0) -> str:
    return f"affine_map<{header_text(dim_count, symbol_count)} -> ({listed(results)})>"


def affine_for_properties(lower: str, upper: str, step: int, operand_counts: Iterable[int]) -> str:
    bounds = f"lowerBoundMap = {lower}, upperBoundMap = {upper}"
    return f"{bounds}, step = {step} : index, {segments(*operand_counts)}"
