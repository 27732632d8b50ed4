"""Proves a pair with a solver, or has it find inputs for the concrete back end to confirm."""

from dataclasses import dataclass

from oracles.algebra.terms import Terms, TooLarge
from oracles.algebra.values import Truth, any_of, both, possible, unless
from oracles.refinement.choices import VARIANTS, Choices
from oracles.refinement.compare import failure
from oracles.refinement.concrete import Counterexample, confirm
from oracles.refinement.induction import ClaimFailed, ResultMachine, Shared, SourceMachine
from oracles.refinement.inputs import Unknown
from oracles.refinement.pair import Pair
from oracles.refinement.samples import Samples
from oracles.refinement.solvers import Budget
from oracles.refinement.sweep import RESULT, SOURCE, satisfy
from oracles.semantics.machine import OutOfTrips
from oracles.semantics.run import Run, run_function
from oracles.semantics.values import Unsupported
from oracles.semantics.world import Scenario

_SCENARIO = Scenario(overlap="any")
_SAMPLES = 256
_MAX_CLAIM_RETRIES = 32


@dataclass(frozen=True)
class Proved:
    method: str


@dataclass(frozen=True)
class Style:
    """How to turn a pair into formulas."""

    loop_bound: int
    induction: bool = False
    exhaustive: bool = False
    with_poison: bool = True
    general: bool = True


class Encoding:
    """Both sides as terms."""

    def __init__(self, pair: Pair, style: Style, free_slots: set[tuple[object, int]]) -> None:
        self.pair, self.style = pair, style
        self.terms = Terms(limit=4000 if pair.effort.solver_steps else 100_000)
        self.inputs = Unknown(self.terms, Samples(pair.ops, _SAMPLES), style.with_poison)
        self.world = pair.world(self.inputs, _SCENARIO, style.general)
        self.shared = Shared(Choices(self.terms), style.induction, style.exhaustive, free_slots)
        machine = ResultMachine(self.world, pair.after_symbols, style.loop_bound, pair.effort.total_trips)
        machine.shared, self.terms.side = self.shared, RESULT
        self.after = run_function(machine, pair.after[0])
        self.before, self.doubt = self._run_source(0)
        """`doubt` holds on each input for which refinement is not shown."""
        for variant in range(1, VARIANTS if self.shared.choices.guessed else 1):
            if self.doubt is not False:
                self.doubt = both(self.doubt, self._run_source(variant)[1])

    def _run_source(self, variant: int) -> tuple[Run, Truth]:
        pair, after = self.pair, self.after
        machine = SourceMachine(
            self.world, pair.before_symbols, self.style.loop_bound, pair.effort.total_trips
        )
        machine.shared, machine.unclaimed, self.terms.side = self.shared, self.shared.summaries, SOURCE
        self.shared.choices.restart(variant)
        before = run_function(machine, pair.before[0])
        self.terms.side = 0
        gaps = [machine.cut, after.machine.cut, machine.broken, *(loop.entered for loop in machine.unclaimed)]
        return before, unless(any_of([failure(before, after, firm=False), *gaps]), machine.undefined)

    @property
    def unprovable(self) -> str | None:
        return self.pair.obstacle or self.before.machine.unprovable or self.after.machine.unprovable

    def search(self, formula: Truth, budget: Budget) -> Counterexample | str:
        """A confirmed counterexample; else `unsat`, `unknown`, or `unconfirmed`."""
        answer = satisfy(formula, self.terms, budget)
        if isinstance(answer, str):
            return answer
        suspect = Counterexample(self.inputs.assignment(answer), _SCENARIO)
        return suspect if confirm(self.pair, suspect) else "unconfirmed"


def encode(pair: Pair, style: Style) -> Encoding | None:
    """None if the formulas would be too large."""
    free_slots: set[tuple[object, int]] = set()
    for _ in range(_MAX_CLAIM_RETRIES):
        try:
            return Encoding(pair, style, free_slots)
        except ClaimFailed:
            continue
        except (TooLarge, OutOfTrips):
            break
        except Unsupported:
            if not style.induction:
                raise
            break
    return None


def prove(pair: Pair, budget: Budget, samples_were_cut: bool) -> Proved | Counterexample | str:
    """A proof, a counterexample, or why there is neither."""
    bound = pair.effort.loop_bound
    style = Style(bound, induction=True)
    encoding = encode(pair, style)
    if encoding is None or encoding.shared.summarised:
        if encoding and not encoding.unprovable and not possible(encoding.terms.sample(encoding.doubt)):
            outcome = encoding.search(encoding.doubt, budget.share(0.5))
            if outcome == "unsat" or isinstance(outcome, Counterexample):
                return Proved("induction") if outcome == "unsat" else outcome
        encoding = None if samples_were_cut else encode(pair, Style(bound))

    obstacle = encoding and encoding.unprovable
    unrolled_all = encoding is not None and encoding.before.machine.cut is encoding.after.machine.cut is False
    if encoding and not obstacle and not possible(encoding.terms.sample(encoding.doubt)):
        outcome = encoding.search(encoding.doubt, budget if unrolled_all else budget.share(0.6))
        if outcome == "unsat" or isinstance(outcome, Counterexample):
            return Proved("smt") if outcome == "unsat" else outcome
        if outcome == "unknown" and unrolled_all:
            return "the solver ran out of time"
    return _search_within_bounds(pair, budget, obstacle or None, loops=not unrolled_all)


def _search_within_bounds(
    pair: Pair, budget: Budget, obstacle: str | None, loops: bool
) -> Proved | Counterexample | str:
    covered = 0
    for bound in sorted({2, 4, pair.effort.loop_bound}) if loops else [pair.effort.loop_bound]:
        encoding = None if budget.exhausted else encode(pair, Style(bound, exhaustive=loops, general=False))
        if encoding is None:
            break
        obstacle = encoding.unprovable
        outcome = encoding.search(failure(encoding.before, encoding.after, firm=True), budget)
        if isinstance(outcome, Counterexample):
            return outcome
        if outcome == "unknown":
            break
        if outcome == "unconfirmed":
            return "it depends on open last bits of a float, or on a speculated op that fails"
        covered = bound
        hopeful = loops and not (obstacle or pair.globals or possible(encoding.terms.sample(encoding.doubt)))
        if hopeful and satisfy(encoding.doubt, encoding.terms, budget.share(0.3)) == "unsat":
            return Proved("smt")  # no loop can take more trips
    if not covered:
        return obstacle or (
            "the solver ran out of time" if budget.exhausted else "it is too large for the solver"
        )
    if loops:
        return f"no difference while each loop takes at most {covered} trips; longer runs are not covered"
    return (
        obstacle
        or "it depends on a choice that MLIR leaves open, on a fastmath permission, or on a global's history"
    )


def without_poison(pair: Pair, budget: Budget) -> Counterexample | None:
    encoding = encode(pair, Style(pair.effort.loop_bound, with_poison=False, general=False))
    found = encoding and encoding.search(failure(encoding.before, encoding.after, firm=True), budget)
    return found if isinstance(found, Counterexample) else None
