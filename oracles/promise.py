"""The promise oracle: after a move that reports success, could the op really stand at the insertion point?"""

from collections.abc import Sequence

from ircore import Operation, Value
from ircore.dialects import Trait, has_trait
from oracles.outcome import Problem
from oracles.verifier.dominance import check_dominance
from oracles.verifier.invalid import Invalid


def check_promise(subject: Operation | Sequence[Value], insertion_point: Operation) -> Problem | None:
    """Puts a copy of the op, or a user of the values, there for a moment, and asks the dominance oracle.

    IR that is invalid even without the copy is left to that oracle to report.
    """
    assert insertion_point.parent is not None
    probe = subject.clone() if isinstance(subject, Operation) else Operation("irfuzz.user", subject)
    insertion_point.parent.insert(probe, insertion_point)
    scopes = list(probe.ancestors())[1:]
    try:
        check_dominance(next((op for op in scopes if has_trait(op, Trait.ISOLATED)), scopes[-1]))
    except Invalid as violation:
        if probe.is_ancestor_of(violation.op):
            what = (
                f"'{subject.name}' could not stand"
                if isinstance(subject, Operation)
                else "the values cannot be used"
            )
            message = f"the move reports success, but {what} in front of '{insertion_point.name}'"
            return Problem("invalid-ir", "promise", message, "a broken promise", detail=[str(violation)])
    finally:
        probe.erase()
    return None
