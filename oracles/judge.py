"""The one function through which campaigns, checks, the minimiser and replays all judge."""

from ircore import Operation
from ircore.identical import identical
from oracles.effort import FUZZ, Effort
from oracles.outcome import Judgement, Outcome, Problem
from oracles.refinement import check_modules
from oracles.verifier import verify


def judge(before: Operation, outcome: Outcome, effort: Effort = FUZZ) -> Judgement:
    """Judge what a target made of the valid module `before`."""
    after = outcome.after
    if outcome.problem is not None:
        return Judgement(changed=True, problem=outcome.problem)
    if outcome.rejected:
        return Judgement()
    changed = after is not None and not identical(before, after)
    if after is None or not changed:
        after = before
    elif not outcome.verified and (problem := verify(after)):
        return Judgement(changed, problem)
    if not outcome.semantic:
        return Judgement(changed)
    functions = check_modules(before, after, effort)
    witness = next((function.witness for function in functions if function.witness), None)
    if witness is None:
        return Judgement(changed, None, functions)
    problem = Problem("miscompile", "semantics", witness.difference, witness.symptom, witness)
    return Judgement(changed, problem, functions)
