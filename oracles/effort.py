"""How hard the semantic oracle tries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    index_bits: int = 64
    loop_bound: int = 8
    """Sampled inputs on which a loop of the source takes more trips than this are dropped."""
    total_trips: int = 2000
    """All the trips that the loops of one run may take, constant ones included."""
    enumerate_up_to: int = 0
    """Try every input when there are at most this many."""
    solver_seconds: float = 0
    """The solvers' time for one function. With no time and no steps, none is asked."""
    solver_steps: int = 0
    """A resource limit for z3 in place of a clock, so that the answer is the same on every machine."""
    hints: tuple[tuple[str, int], ...] = ()
    """Values worth trying, as a witness's `values` has them."""
    run_unchanged: bool = False
    """Run even an unchanged function, to learn whether it is `defined`."""
    explain: bool = False
    """Simplify a witness's inputs, and record its steps."""


FUZZ = Effort(run_unchanged=True)
"""Sampled inputs only: the bulk of a campaign."""
SEARCH = Effort(loop_bound=16, enumerate_up_to=2**13, solver_steps=300_000)
"""A short, repeatable search: a campaign's share of solver calls."""
CHECK = Effort(loop_bound=16, total_trips=100_000, enumerate_up_to=2**17, solver_seconds=10, explain=True)
