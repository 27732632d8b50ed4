"""The symbolic back end: each value is a term, a recorded call on the lanes back end.

Equal calls give the same term, so what two programs share is shared. Each term also carries its
value on sampled inputs; a call on constants is therefore folded by the lanes, and no second
arithmetic is written here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ircore.float_formats import FloatFormat
from oracles.algebra.identities import COMMUTATIVE, simplified
from oracles.algebra.lanes import LANES, LaneInt, LaneReal
from oracles.algebra.values import Int, Real, Truth, both, either, negate

_LOGIC: dict[str, Callable[..., Any]] = {"and": both, "or": either, "not": negate}


class TooLarge(Exception):
    """The formula has outgrown what a solver could finish."""


class Terms:
    """One family of terms."""

    def __init__(self, limit: int = 10**6) -> None:
        self.table: dict[tuple[Any, ...], Any] = {}
        self.limit = limit
        self.side = 0
        """A bit that each term made or met again now gets in its `sides`."""

    def integer(self, value: int, width: int) -> Int:
        result: Int = self.constant(LANES.integer(value, width))
        return result

    def real(self, number: float, format: FloatFormat) -> Real:
        result: Real = self.constant(LANES.real(number, format))
        return result

    def sample(self, value: Any) -> Any:
        return value.sample if isinstance(value, Term) else value

    def constant(self, lanes: Any) -> Any:
        if isinstance(lanes, bool):
            return lanes
        key = (lanes.width, lanes.data) if isinstance(lanes, LaneInt) else (lanes.format, repr(lanes.lane(0)))
        return self.table.get(key) or self._add(key, "constant", (), lanes)

    def variable(self, sample: Any) -> Any:
        """A new unknown, of the same sort as `sample`."""
        return self._add((len(self.table),), "variable", (), sample)

    def call(self, method: str, *arguments: Any) -> Any:
        """`arguments[0].method(*arguments[1:])`. An argument may be a parameter, such as a width."""
        if method in _LOGIC and any(type(argument) is bool for argument in arguments):
            return _LOGIC[method](*arguments)
        if method in COMMUTATIVE and _rank(arguments[1]) < _rank(arguments[0]):
            arguments = (arguments[1], arguments[0], *arguments[2:])
        key = (method, *arguments)
        term = self.table.get(key)
        if term is None:
            if (simpler := simplified(method, arguments)) is not None:
                return simpler
            samples = [self.sample(argument) for argument in arguments]
            sample = (
                _LOGIC[method](*samples) if method in _LOGIC else getattr(samples[0], method)(*samples[1:])
            )
            if all(argument.method == "constant" for argument in arguments if isinstance(argument, Term)):
                return self.constant(sample)
            term = self._add(key, method, arguments, sample)
        term.sides |= self.side
        return term

    def _add(self, key: tuple[Any, ...], method: str, arguments: tuple[Any, ...], sample: Any) -> Term:
        if len(self.table) >= self.limit:
            raise TooLarge
        kind = (
            IntTerm if isinstance(sample, LaneInt) else RealTerm if isinstance(sample, LaneReal) else BoolTerm
        )
        term = self.table[key] = kind(self, method, arguments, sample)
        return term


def _rank(term: Term) -> tuple[bool, int]:
    return term.method == "constant", term.number


class Term:
    def __init__(self, algebra: Terms, method: str, arguments: tuple[Any, ...], sample: Any) -> None:
        self.algebra: Any = algebra
        self.method, self.arguments, self.sample = method, arguments, sample
        self.number = len(algebra.table)
        """Greater than that of each argument."""
        self.sides = 0


def subterms(roots: Iterable[Any], stop: Callable[[Term], bool] = lambda _: False) -> list[Term]:
    """All terms under `roots`, arguments first, without looking below a `stop`."""
    found = {root for root in roots if isinstance(root, Term)}
    pending = list(found)
    while pending:
        term = pending.pop()
        for argument in () if stop(term) else term.arguments:
            if isinstance(argument, Term) and argument not in found:
                found.add(argument)
                pending.append(argument)
    return sorted(found, key=lambda term: term.number)


def _recorded(method: str) -> Any:
    return lambda self, *others: self.algebra.call(method, self, *others)


def _recorded_pair(method: str) -> Any:
    """The same, where a Python integer may stand for the second operand."""
    return lambda self, other: self.algebra.call(
        method, self, self.like(other) if type(other) is int else other
    )


class BoolTerm(Term):
    __and__, __or__, __invert__ = map(_recorded, ("and", "or", "not"))

    def any(self) -> bool:
        return True


class IntTerm(Term, Int):
    def __init__(self, algebra: Terms, method: str, arguments: tuple[Any, ...], sample: LaneInt) -> None:
        super().__init__(algebra, method, arguments, sample)
        self.width = sample.width

    @property
    def known(self) -> int | None:
        return self.sample.data if self.method == "constant" else None

    __add__, __sub__, __mul__ = map(_recorded_pair, ("__add__", "__sub__", "__mul__"))
    __and__, __or__, __xor__ = map(_recorded_pair, ("__and__", "__or__", "__xor__"))
    __lshift__, __rshift__, ashr = map(_recorded_pair, ("__lshift__", "__rshift__", "ashr"))
    udiv, urem, sdiv, srem = map(_recorded_pair, ("udiv", "urem", "sdiv", "srem"))
    eq, ult, slt = map(_recorded_pair, ("eq", "ult", "slt"))
    unsigned_to, signed_to, as_real, to_real = map(
        _recorded, ("unsigned_to", "signed_to", "as_real", "to_real")
    )

    def when(self, condition: Truth, otherwise: Int | int) -> Int:
        other = self.like(otherwise) if isinstance(otherwise, int) else otherwise
        result: Int = self.algebra.call("when", self, condition, other)
        return result


class RealTerm(Term, Real):
    def __init__(self, algebra: Terms, method: str, arguments: tuple[Any, ...], sample: LaneReal) -> None:
        super().__init__(algebra, method, arguments, sample)
        self.format = sample.format

    __add__, __sub__, __mul__, __truediv__ = map(_recorded, ("__add__", "__sub__", "__mul__", "__truediv__"))
    __neg__, __abs__, fma, fmod, sqrt = map(_recorded, ("__neg__", "__abs__", "fma", "fmod", "sqrt"))
    integral, approximate, convert = map(_recorded, ("integral", "approximate", "convert"))
    bits, to_int, when = map(_recorded, ("bits", "to_int", "when"))
    lt, eq, same, is_nan, is_negative = map(_recorded, ("lt", "eq", "same", "is_nan", "is_negative"))
