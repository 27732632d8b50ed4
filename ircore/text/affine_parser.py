"""Reads the inside of `affine_map<...>` and `affine_set<...>`."""

import re

from ircore.affine import AffineExpr, Binary, Variable, dim, negated, symbol
from ircore.attributes import AffineMapAttr, IntegerSetAttr
from ircore.text.scanner import Scanner

_IDENTIFIER = re.compile(r"[A-Za-z_][\w$.]*")
_NUMBER = re.compile(r"0x[0-9A-Fa-f]+|\d{1,40}")
_PRODUCT = re.compile(r"\*|(?:mod|floordiv|ceildiv)\b")
_RELATION = re.compile(r">=|<=|==")


class AffineParser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        scanner.expect("<")
        scanner.expect("(")
        dims = scanner.listed(self._identifier, ")")
        symbols = scanner.listed(self._identifier, "]") if scanner.accept("[") else []
        self.counts = len(dims), len(symbols)
        self.variables: dict[str, Variable] = {name: dim(i) for i, name in enumerate(dims)}
        self.variables.update({name: symbol(i) for i, name in enumerate(symbols)})

    def map(self) -> AffineMapAttr:
        self.scanner.expect("->")
        self.scanner.expect("(")
        results = self.scanner.listed(self._sum, ")")
        self.scanner.expect(">")
        return AffineMapAttr(*self.counts, results)

    def set(self) -> IntegerSetAttr:
        self.scanner.expect(":")
        self.scanner.expect("(")
        constraints = self.scanner.listed(self._constraint, ")")
        self.scanner.expect(">")
        return IntegerSetAttr(*self.counts, constraints)

    def _identifier(self) -> str:
        return (self.scanner.match(_IDENTIFIER) or self.scanner.expected("a dimension or symbol"))[0]

    def _constraint(self) -> tuple[AffineExpr, bool]:
        left = self._sum()
        relation = (self.scanner.match(_RELATION) or self.scanner.expected("'>=', '<=' or '=='"))[0]
        right = self._sum()
        if relation == "<=":
            left, right = right, left
        return left if right == 0 else Binary("+", left, negated(right)), relation == "=="

    def _sum(self) -> AffineExpr:
        total = self._product()
        while (sign := self.scanner.peek()) in ("+", "-"):
            self.scanner.position += 1
            term = self._product()
            total = Binary("+", total, term if sign == "+" else negated(term))
        return total

    def _product(self) -> AffineExpr:
        product = self._factor()
        while operator := self.scanner.match(_PRODUCT):
            product = Binary(operator[0], product, self._factor())
        return product

    def _factor(self) -> AffineExpr:
        scanner = self.scanner
        if scanner.accept("-"):
            return negated(self._factor())
        if scanner.accept("("):
            inner = scanner.listed(self._sum, ")")
            return inner[0] if len(inner) == 1 else scanner.fail("expected one affine expression")
        if number := scanner.match(_NUMBER):
            return int(number[0], 16 if "x" in number[0] else 10)
        name = self._identifier()
        return self.variables.get(name) or scanner.fail(f"{name!r} is not a dimension or symbol of this map")
