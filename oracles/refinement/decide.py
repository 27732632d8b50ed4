"""Decides one function by the cheapest step that suffices: samples, all inputs, then a solver."""

from dataclasses import replace

from ircore.ir import MalformedOp
from oracles.algebra.lanes import quietly
from oracles.algebra.terms import TooLarge
from oracles.algebra.values import possible
from oracles.outcome import FunctionVerdict, Verdict
from oracles.refinement.concrete import Counterexample, enumerate_inputs, sample
from oracles.refinement.pair import Pair
from oracles.refinement.solvers import Budget
from oracles.refinement.witness import witness_for
from oracles.semantics.machine import OutOfTrips
from oracles.semantics.values import Unsupported


def decide(name: str, pair: Pair, unchanged: bool) -> FunctionVerdict:
    """An `unchanged` function is run only to learn whether it is defined."""
    steps = _Steps(name, pair)
    try:
        pair.check_interface()
        with quietly():
            verdict = steps.sample(unchanged) or steps.enumerate() or steps.solve()
    except (Unsupported, MalformedOp) as lack:
        verdict = replace(
            steps.undecided(f"it changed, and irfuzz has no meaning for {lack}"), unsupported=str(lack)
        )
    except TooLarge:
        verdict = steps.undecided("it is too large for the solver", "smt")
    except OutOfTrips:
        verdict = steps.undecided(f"its loops take more than {pair.effort.total_trips} trips")
    if unchanged:
        return replace(verdict, verdict=Verdict.PROVED, method="structure", reason="it is unchanged")
    return verdict


class _Steps:
    def __init__(self, name: str, pair: Pair) -> None:
        self.name, self.pair, self.effort = name, pair, pair.effort
        self.defined: bool | None = None
        self.solves = bool(self.effort.solver_seconds or self.effort.solver_steps)

    def undecided(self, reason: str, method: str = "none") -> FunctionVerdict:
        return FunctionVerdict(self.name, Verdict.INCONCLUSIVE, method, reason, defined=self.defined)

    def proved(self, method: str, reason: str) -> FunctionVerdict:
        return FunctionVerdict(self.name, Verdict.PROVED, method, reason, defined=self.defined)

    def refuted(self, method: str, found: Counterexample) -> FunctionVerdict:
        if found.needs_poison and self.effort.explain and self.solves:
            found = self._plainer() or found
        witness = witness_for(self.name, self.pair, found)
        return FunctionVerdict(self.name, Verdict.REFUTED, method, witness.difference, witness, self.defined)

    def _plainer(self) -> Counterexample | None:
        from oracles.refinement.proof import without_poison

        try:
            return without_poison(self.pair, Budget.of(self.effort).share(0.2))
        except (Unsupported, OutOfTrips, TooLarge):
            return None

    def sample(self, unchanged: bool) -> FunctionVerdict | None:
        self.trial = None
        for scenario in self.pair.scenarios[: 1 if unchanged else None]:
            try:
                trial, found = sample(self.pair, scenario, self.effort.loop_bound)
            except OutOfTrips:
                if self.solves:  # induction does not count trips
                    return None
                raise
            self.trial = self.trial or trial
            self.defined = self.defined or possible(trial.before.informative)
            if found:
                return self.refuted("samples", found)
        if unchanged or not (self.solves or self.effort.enumerate_up_to):
            return self.undecided("no sampled input shows a difference", "samples")
        return None

    def enumerate(self) -> FunctionVerdict | None:
        try:
            outcome = self.trial is not None and enumerate_inputs(self.pair, self.trial)
        except OutOfTrips:
            return None
        if isinstance(outcome, Counterexample):
            return self.refuted("enumeration", outcome)
        return (
            self.proved("enumeration", "every input was run") if outcome and not self.pair.obstacle else None
        )

    def solve(self) -> FunctionVerdict:
        if not self.solves:
            return self.undecided("no sampled input shows a difference", "samples")
        from oracles.refinement.proof import Proved, prove

        outcome = prove(self.pair, Budget.of(self.effort), self.trial is None or self.trial.is_cut)
        if isinstance(outcome, Proved):
            how = (
                "its loops run in lockstep, for every trip count"
                if outcome.method == "induction"
                else "for all inputs"
            )
            return self.proved(outcome.method, how)
        if isinstance(outcome, Counterexample):
            return self.refuted("smt", outcome)
        if self.trial is not None and self.effort.solver_seconds:  # a last, wider and deeper look
            try:
                found = sample(self.pair, self.pair.scenarios[0], 16 * self.effort.loop_bound, seed=1)[1]
            except OutOfTrips:
                found = None
            if found:
                return self.refuted("samples", found)
        return self.undecided(outcome, "smt")
