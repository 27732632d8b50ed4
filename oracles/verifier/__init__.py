"""Is this IR valid? What MLIR accepts is accepted here; an op that irfuzz does not know may be anything."""

from ircore import Operation
from oracles.outcome import Problem
from oracles.verifier.dominance import check_dominance
from oracles.verifier.invalid import Invalid
from oracles.verifier.structure import check_structure

__all__ = ["first_violation", "verify"]


def first_violation(root: Operation) -> Invalid | None:
    try:
        check_structure(root)  # first, since dominance means nothing on a broken graph
        check_dominance(root)
    except Invalid as violation:
        return violation
    return None


def verify(module: Operation) -> Problem | None:
    violation = first_violation(module)
    return violation.problem() if violation else None
