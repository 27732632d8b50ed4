"""Attributes. They are immutable, and equal when their text is; each known kind has one spelling."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ircore.affine import AffineExpr, header_text
from ircore.types import I1, I32, I64, FloatType, IntegerType, ShapedType, Type

DYNAMIC = -(2**63)
"""Marks an entry of `static_offsets` and the like whose value is an operand."""

_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)


class Attribute:
    """An attribute, known by its text. One that irfuzz has no class for is a plain `Attribute`."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attribute) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text


UNIT = Attribute("unit")


class IntegerAttr(Attribute):
    def __init__(self, value: int, type: Type = I64) -> None:
        self.value, self.type = _wrapped(value, type), type
        """Wrapped to the type: signed, but for `i1` and unsigned types."""
        literal = _literal(self.value, type)
        self.text = literal if type is I1 else f"{literal} : {type.text}"


class FloatAttr(Attribute):
    def __init__(self, bits: int, type: FloatType) -> None:
        self.bits, self.type = bits, type
        self.text = f"{_literal(bits, type)} : {type.text}"

    @classmethod
    def nearest(cls, number: float, type: FloatType) -> "FloatAttr":
        return cls(type.format.encode(number), type)

    @property
    def value(self) -> float:
        return self.type.format.decode(self.bits)


class StringAttr(Attribute):
    def __init__(self, value: str) -> None:
        self.value, self.text = value, quoted(value)


class SymbolRefAttr(Attribute):
    """A flat reference, `@name`."""

    def __init__(self, name: str) -> None:
        self.name, self.text = name, f"@{_name_text(name)}"


class TypeAttr(Attribute):
    def __init__(self, type: Type) -> None:
        self.type, self.text = type, type.text


class ArrayAttr(Attribute):
    def __init__(self, items: Iterable[Attribute]) -> None:
        self.items = tuple(items)
        self.text = f"[{', '.join(item.text for item in self.items)}]"


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`, for integer elements."""

    def __init__(self, values: Iterable[int], type: Type = I64) -> None:
        self.values, self.type = tuple(values), type
        listed = ", ".join(_literal(value, type) for value in self.values)
        self.text = f"array<{type.text}: {listed}>" if listed else f"array<{type.text}>"


def segment_sizes(*sizes: int) -> DenseArrayAttr:
    """The value of `operandSegmentSizes`."""
    return DenseArrayAttr(sizes, I32)


class DenseElementsAttr(Attribute):
    """`dense<...>`. `elements` are integers or float bit patterns, row-major; a splat has just one."""

    def __init__(self, elements: Iterable[int], type: ShapedType) -> None:
        values = tuple(_wrapped(element, type.element) for element in elements)
        self.elements, self.type = values[:1] if len(set(values)) == 1 else values, type
        rows = [_literal(value, type.element) for value in self.elements]
        if len(rows) > 1:
            for size in filter(None, reversed(type.shape)):
                rows = [f"[{', '.join(rows[i : i + size])}]" for i in range(0, len(rows), size)]
        self.text = f"dense<{''.join(rows)}> : {type.text}"

    def expanded(self) -> tuple[int, ...]:
        return self.elements * (self.type.count or 0) if len(self.elements) == 1 else self.elements


class AffineMapAttr(Attribute):
    def __init__(self, dims: int, symbols: int, results: Iterable[AffineExpr]) -> None:
        self.dims, self.symbols, self.results = dims, symbols, tuple(results)
        self.text = f"affine_map<{header_text(dims, symbols)} -> ({', '.join(map(str, self.results))})>"


class IntegerSetAttr(Attribute):
    """Each constraint is an expression, and whether it must be zero or merely not negative."""

    def __init__(self, dims: int, symbols: int, constraints: Iterable[tuple[AffineExpr, bool]]) -> None:
        self.dims, self.symbols, self.constraints = dims, symbols, tuple(constraints)
        listed = ", ".join(f"{left} {'==' if equal else '>='} 0" for left, equal in self.constraints)
        self.text = f"affine_set<{header_text(dims, symbols)} : ({listed})>"


class DictionaryAttr(Attribute, Mapping[str, Attribute]):
    """Named attributes, sorted by name. Ops share these, so a change makes a new one."""

    def __init__(self, entries: Mapping[str, Attribute] | None = None, /, **named: Attribute) -> None:
        self.entries = dict(sorted({**(entries or {}), **named}.items()))
        listed = ", ".join(
            _name_text(name) if value.text == "unit" else f"{_name_text(name)} = {value.text}"
            for name, value in self.entries.items()
        )
        self.text = f"{{{listed}}}"

    def __getitem__(self, name: str) -> Attribute:
        return self.entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def updated(self, **changes: Attribute) -> "DictionaryAttr":
        return DictionaryAttr(self.entries, **changes)

    def without(self, *names: str) -> "DictionaryAttr":
        return DictionaryAttr({name: value for name, value in self.entries.items() if name not in names})

    @cached_property
    def essentials(self) -> frozenset[tuple[str, str]]:
        """Names and texts, in one spelling and less the defaults that MLIR fills in by itself."""
        return frozenset(
            ("operandSegmentSizes" if name == "operand_segment_sizes" else name, value.text)
            for name, value in self.entries.items()
            if (name, value.text) not in _DEFAULTS
        )


EMPTY = DictionaryAttr()

_DEFAULTS = {
    ("overflowFlags", "#arith.overflow<none>"),
    ("fastmath", "#arith.fastmath<none>"),
    ("punctuation", "#vector.punctuation<newline>"),
    ("nontemporal", "false"),
    ("disjoint", "false"),
    ("value", "#ub.poison"),
}


def enum_cases(attribute: Attribute | None) -> Sequence[str]:
    """The keywords of a dialect's enum: `nsw` and `nuw` for `#arith.overflow<nsw, nuw>`."""
    if attribute is None:
        return ()
    return [case.split()[-1] for case in attribute.text.partition("<")[2][:-1].split(",") if case.strip()]


def quoted(value: str) -> str:
    return '"' + "".join(map(_escaped, value.encode(errors="surrogateescape"))) + '"'


def _escaped(byte: int) -> str:
    return chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"


def _name_text(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quoted(name)


def _wrapped(value: int, type: Type) -> int:
    width: int = getattr(type, "width", 64)
    value &= (1 << width) - 1
    unsigned = isinstance(type, FloatType) or type is I1 or getattr(type, "signedness", "") == "u"
    return value if unsigned or not width else value - (value >> (width - 1) << width)


def _literal(value: int, type: Type) -> str:
    if isinstance(type, FloatType):
        number = type.format.decode(value)
        if not math.isfinite(number):
            return f"0x{value:0{(type.width + 3) // 4}X}"
        text = repr(number)
        return text if "." in text else text.replace("e", ".0e")  # MLIR's floats need the point
    if type is I1:
        return "true" if value else "false"
    # Python refuses to write very long decimals.
    return f"{value:#x}" if isinstance(type, IntegerType) and value.bit_length() > 4096 else str(value)
