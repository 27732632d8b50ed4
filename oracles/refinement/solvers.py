"""Asks z3 or Bitwuzla, within a budget."""

import importlib.util
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from oracles.algebra.smtlib import name, script
from oracles.algebra.terms import RealTerm, Term, subterms
from oracles.algebra.values import Truth
from oracles.effort import Effort

Model = dict[Any, int]
"""The value of each unknown that is a bit-vector or a truth."""
Answer = Model | Literal["unsat", "unknown"]

HAS_BITWUZLA = importlib.util.find_spec("bitwuzla") is not None
_MEMORY_MB = 4096
_MAX_CIRCUIT = 60_000
"""z3 counts no steps while it builds multipliers, and past so many one-bit adders that takes 100 MB."""
_COSTLY_INTEGER = {"__mul__", "udiv", "urem", "sdiv", "srem", "to_real"}
_COSTLY_REAL = {"__add__", "__sub__", "__mul__", "__truediv__", "fma", "fmod", "sqrt", "approximate"}


@dataclass
class Budget:
    """Seconds or, where answers must repeat, z3's resource steps."""

    left: float
    counts_steps: bool
    parent: "Budget | None" = None

    @staticmethod
    def of(effort: Effort) -> "Budget":
        return Budget(effort.solver_steps or effort.solver_seconds, bool(effort.solver_steps))

    def share(self, fraction: float) -> "Budget":
        return Budget(self.left * fraction, self.counts_steps, self)

    def spend(self, amount: float) -> None:
        self.left -= amount
        if self.parent:
            self.parent.spend(amount)

    @property
    def exhausted(self) -> bool:
        return self.left <= 0 or (self.parent is not None and self.parent.exhausted)


def is_costly(term: Term) -> bool:
    if term.arguments and isinstance(term.arguments[0], RealTerm):
        return term.method in _COSTLY_REAL
    return term.method in _COSTLY_INTEGER and term.arguments[0].width > 8


def _circuit_size(formula: Term, abstract: Callable[[Term], bool]) -> int:
    built = (term for term in subterms([formula], abstract) if is_costly(term) and not abstract(term))
    operands = (term.arguments[0] for term in built if term.method != "approximate")
    return sum(getattr(operand, "format", operand).width ** 2 for operand in operands)


def solve(formula: Truth, budget: Budget, abstract: Callable[[Term], bool] = lambda _: False) -> Answer:
    """Can `formula` hold? With `abstract` terms left unknown, only `unsat` is conclusive."""
    if isinstance(formula, bool):
        return {} if formula else "unsat"
    if budget.exhausted or (budget.counts_steps and _circuit_size(formula, abstract) > _MAX_CIRCUIT):
        return "unknown"
    start = time.monotonic()
    text, unknowns = script(formula, abstract)
    wanted = [term for term in unknowns if not isinstance(term, RealTerm)]
    answer = (ask_bitwuzla if HAS_BITWUZLA and not budget.counts_steps else ask_z3)(text, wanted, budget)
    if not budget.counts_steps:
        budget.spend(time.monotonic() - start)
    return answer


def ask_z3(text: str, unknowns: list[Term], budget: Budget) -> Answer:
    import z3

    context = z3.Context()  # a used one would make the step count depend on earlier queries
    solver = z3.SolverFor("QF_BVFP" if "fp" in text or "Floating" in text else "QF_BV", ctx=context)
    limit = (
        {"rlimit": int(budget.left) + 1} if budget.counts_steps else {"timeout": int(budget.left * 1000) + 1}
    )
    # Flattened, repeated squaring grows to a product of 2^n factors.
    solver.set(max_memory=_MEMORY_MB, ctrl_c=False, flat=False, **limit)
    solver.from_string(text)
    result = solver.check()
    if budget.counts_steps:
        budget.spend(solver.statistics().get_key_value("rlimit count") + 1000)
    if result != z3.sat:
        return "unsat" if result == z3.unsat else "unknown"
    model = solver.model()
    values = {declaration.name(): model[declaration] for declaration in model.decls()}
    found = ((term, values[name(term)]) for term in unknowns if name(term) in values)
    return {term: z3.is_true(value) if z3.is_bool(value) else value.as_long() for term, value in found}


def ask_bitwuzla(text: str, unknowns: list[Term], budget: Budget) -> Answer:
    import bitwuzla

    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    options.set(bitwuzla.Option.TIME_LIMIT_PER, int(budget.left * 1000) + 1)
    options.set(bitwuzla.Option.MEMORY_LIMIT, _MEMORY_MB)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(f"(set-logic QF_BVFP)\n{text}", True, False)
    solver = parser.bitwuzla()
    result = solver.check_sat()
    if result != bitwuzla.Result.SAT:
        return "unsat" if result == bitwuzla.Result.UNSAT else "unknown"
    found = ((term, solver.get_value(parser.parse_term(name(term))).value(16)) for term in unknowns)
    return {term: value if isinstance(value, bool) else int(value, 16) for term, value in found}
