"""Open choices in a proof: for each behaviour of the result, the source must have one to match.

The result runs first, and each of its choices becomes an unknown. The source then makes its own:
it copies the result's where that is sure to be allowed, and else takes one of a few fixed
options. Whatever it takes is a behaviour that it really has, so a poor guess loses a proof, and
never makes one.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oracles.algebra.terms import Term, Terms
from oracles.algebra.values import Truth, any_of, negate

VARIANTS = 4
"""The most options that any choice offers."""
_SEARCHED = 64
"""Among how many of the result's choices of one kind the source looks for a likely twin."""


@dataclass
class _Choice:
    key: Sequence[Any]
    permits: frozenset[str] | None
    unknown: Any
    copies: int = 0


@dataclass
class Choices:
    terms: Terms
    by_kind: dict[Hashable, list[_Choice]] = field(default_factory=dict)
    by_key: dict[Hashable, list[_Choice]] = field(default_factory=dict)
    variant: int = 0
    guessed: bool = False
    """The source has taken a fixed option, so another variant would run differently."""

    def of_result(
        self, kind: Hashable, key: Sequence[Term], options: Sequence[Any], permits: frozenset[str] | None
    ) -> Any:
        choice = _Choice(key, permits, self.terms.variable(options[0].sample))
        self.by_kind.setdefault(kind, []).append(choice)
        self.by_key.setdefault((kind, frozenset(key)), []).append(choice)
        return choice.unknown

    def restart(self, variant: int) -> None:
        self.variant = variant
        for choices in self.by_kind.values():
            for choice in choices:
                choice.copies = 0

    def of_source(
        self,
        kind: Hashable,
        key: Sequence[Any],
        options: Sequence[Any],
        permits: frozenset[str] | None,
        symmetric: bool,
    ) -> Any:
        fallback = options[self.variant % len(options)]
        orders = [key, [*key[:-2], *key[:-3:-1]]] if symmetric else [key]
        candidates = self.by_key.get((kind, frozenset(key))) or self.by_kind.get(kind, [])[:_SEARCHED]
        ranked = [
            (-_agreement(order, choice.key), choice.copies, number, choice, order)
            for number, choice in enumerate(candidates)
            for order in orders
            if _alike([*order, fallback], [*choice.key, choice.unknown])
            and (permits is None or (choice.permits or frozenset()) <= permits)
        ]
        best = min(ranked, key=lambda entry: entry[:3], default=None)
        if best is None or best[0] > -0.9:
            self.guessed |= len(options) > 1
            return fallback
        choice, order = best[3:]
        choice.copies += 1
        equal: Truth = permits is None or negate(any_of(negate(a.same(b)) for a, b in zip(order, choice.key)))
        return choice.unknown.when(equal, fallback)


def sort_of(term: Any) -> object:
    return getattr(term, "format", None) or term.width


def _alike(these: Sequence[Any], those: Sequence[Any]) -> bool:
    return list(map(sort_of, these)) == list(map(sort_of, those))


def _agreement(these: Sequence[Any], those: Sequence[Any]) -> float:
    """The share of samples on which the values are equal; 2 if they are the very same terms."""
    if all(a is b for a, b in zip(these, those)):
        return 2
    return 1 - float(np.mean(any_of(negate(a.sample.same(b.sample)) for a, b in zip(these, those))))
