"""Affine expressions."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Variable:
    kind: str
    """`d` for a dimension, `s` for a symbol."""
    position: int

    def __str__(self) -> str:
        return f"{self.kind}{self.position}"


@dataclass(frozen=True, slots=True)
class Binary:
    operator: str
    """`+`, `*`, `mod`, `floordiv` or `ceildiv`. As in MLIR, `a - b` is `a + b * -1`."""
    left: "AffineExpr"
    right: "AffineExpr"

    def __str__(self) -> str:
        left = str(self.left) if self.operator == "+" else _bracketed(self.left)
        if self.operator != "+":
            return f"{left} {self.operator} {_bracketed(self.right)}"
        nested_sum = isinstance(self.right, Binary) and self.right.operator == "+"
        return f"{left} + ({self.right})" if nested_sum else f"{left} + {self.right}"


AffineExpr = int | Variable | Binary


def _bracketed(expression: AffineExpr) -> str:
    return f"({expression})" if isinstance(expression, Binary) else str(expression)


def dim(position: int) -> Variable:
    return Variable("d", position)


def symbol(position: int) -> Variable:
    return Variable("s", position)


def negated(expression: AffineExpr) -> AffineExpr:
    return -expression if isinstance(expression, int) else Binary("*", expression, -1)


def header_text(dims: int, symbols: int) -> str:
    text = f"({', '.join(f'd{i}' for i in range(dims))})"
    return f"{text}[{', '.join(f's{i}' for i in range(symbols))}]" if symbols else text
