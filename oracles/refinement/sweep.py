"""Keeps from the solver what both sides share.

Solvers drown in multipliers, dividers and float units, though a rewrite leaves most of them alone.
So those that the sides share become unknowns. To share more of them, terms that agree on all
samples are proved equal, bottom up and each in a small query, and merged.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from oracles.algebra.terms import BoolTerm, IntTerm, RealTerm, Term, Terms, subterms
from oracles.algebra.values import Truth, differ, negate
from oracles.refinement.solvers import Answer, Budget, is_costly, solve

SOURCE, RESULT = 1, 2
"""The bits of `Term.sides`."""


def _is_shared_and_costly(term: Term) -> bool:
    return term.sides == SOURCE | RESULT and is_costly(term)


def satisfy(formula: Truth, terms: Terms, budget: Budget) -> Answer:
    """`solve`, from the coarsest abstraction to none."""
    costly = [term for term in subterms([formula]) if is_costly(term)]
    if any(term.sides != SOURCE | RESULT for term in costly):
        formula = _swept(formula, terms, budget.share(0.4))
        costly = [term for term in subterms([formula]) if is_costly(term)]
    shared = sum(map(_is_shared_and_costly, costly))
    if shared < len(costly) and solve(formula, budget.share(0.03), is_costly) == "unsat":
        return "unsat"
    if shared and solve(formula, budget.share(0.3), _is_shared_and_costly) == "unsat":
        return "unsat"
    return solve(formula, budget)


def _swept(formula: Any, terms: Terms, budget: Budget) -> Truth:
    everything = subterms([formula])
    worthwhile = set(
        subterms(term for term in everything if is_costly(term) and term.sides != SOURCE | RESULT)
    )
    merged: dict[Term, Any] = {}
    leaders: dict[Hashable, list[Any]] = {}
    for term in everything:
        terms.side = term.sides
        arguments = [
            merged[argument] if isinstance(argument, Term) else argument for argument in term.arguments
        ]
        new = terms.call(term.method, *arguments) if arguments else term
        if isinstance(new, Term) and new.method != "constant":
            rivals = leaders.setdefault(_signature(new), _constant_like(new))
            if new not in rivals:
                tried = (
                    rivals[:1] + rivals[1:][-2:]
                    if arguments and (term in worthwhile or is_costly(new))
                    else []
                )
                twin = next((rival for rival in tried if _equal(new, rival, budget)), None)
                if twin is None:
                    rivals.append(new)
                else:
                    new = twin
        if isinstance(new, Term):
            new.sides |= term.sides
        merged[term] = new
    return merged[formula]


def _lanes(term: Any) -> Any:
    if isinstance(term, BoolTerm):
        return np.asarray(term.sample)
    data = np.asarray(
        term.sample.data, dtype=object if isinstance(term, IntTerm) and term.width > 64 else None
    )
    return (
        np.where(np.isnan(data), np.nan, data).astype(np.float64).view(np.uint64)
        if isinstance(term, RealTerm)
        else data
    )


def _signature(term: Any) -> Hashable:
    lanes = _lanes(term).ravel()
    distinct = lanes[:1] if (lanes == lanes[0]).all() else lanes
    return getattr(term, "format", None) or getattr(term, "width", None), hash(tuple(distinct.tolist()))


def _constant_like(term: Any) -> list[Any]:
    """The constant that the term may be, if its samples are all the same."""
    lanes = _lanes(term).ravel()
    if (lanes != lanes[0]).any():
        return []
    if isinstance(term, BoolTerm):
        return [bool(lanes[0])]
    return [term.like(term.sample.lane(0))]


def _equal(a: Any, b: Any, budget: Budget) -> bool:
    if budget.exhausted:
        return False
    unequal = differ(a, b) if isinstance(a, BoolTerm) else negate(a.same(b))
    under_a = set(subterms([a]))
    common = {term for term in subterms([b]) if term in under_a and term.method != "constant"}
    frontier = set(subterms([unequal], common.__contains__)) & common
    attempts: list[Callable[[Term], bool]] = [lambda term: term in common]
    if any(term.arguments and not is_costly(term) for term in frontier):
        attempts.append(lambda term: term in common and is_costly(term))
    return any(solve(unequal, budget.share(0.05), abstract) == "unsat" for abstract in attempts)
