"""The pytest API: `@given(programs())`, then `assert_sound(rewrite, program)`."""

# The oracles would load these on first use, within one example's Hypothesis deadline.
import networkx  # noqa: F401

import oracles.refinement.decide  # noqa: F401
from fuzz.generator.strategies import programs
from fuzz.targets.rewrite import RewriteTarget
from fuzz.targets.user import apply_pattern
from ircore import Operation
from ircore.rewriter import Pattern
from oracles.effort import FUZZ, Effort
from oracles.judge import judge
from oracles.outcome import Judgement, Outcome, Problem

__all__ = ["assert_sound", "programs"]


def assert_sound(rewrite: Pattern | str, program: Operation, effort: Effort = FUZZ) -> Judgement:
    """Apply a function, or a rewrite by its name, to a copy of `program`, and let every oracle judge it.

    Raises AssertionError with the evidence. Otherwise the judgement tells whether anything `changed`.
    """
    __tracebackhide__ = True
    if isinstance(rewrite, str):
        (outcome,) = RewriteTarget(rewrite).apply([program])
    else:
        outcome = apply_pattern(rewrite, program)
    judgement = judge(program, outcome, effort)
    if judgement.problem is not None:
        raise AssertionError("\n".join(_evidence(judgement.problem, program, outcome)))
    return judgement


def _evidence(problem: Problem, program: Operation, outcome: Outcome) -> list[str]:
    lines = [f"{problem.kind}, found by the {problem.oracle} oracle: {problem.message}", *problem.detail]
    if witness := problem.witness:
        lines.append(f"@{witness.function}({', '.join(witness.inputs)})")
        lines += [f"  {name}: {value}" for name, value in witness.environment.items()]
        lines += [f"  before: {witness.before}", f"  after:  {witness.after}"]
    lines += ["", "// before", str(program)]
    return lines if outcome.after is None else [*lines, "// after", str(outcome.after)]
