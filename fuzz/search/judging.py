"""Judges a batch: samples for all, and a solver's search for a few."""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.search.feedback import Change, changes
from ircore import Operation
from oracles.effort import SEARCH, Effort
from oracles.judge import judge
from oracles.outcome import Judgement, Outcome

PROGRAMS_PER_SEARCH = 100
MAX_SEARCHED_OPS = 12
"""Module and function included. On more, the solver seldom finds what samples have missed."""


def judge_batch(
    programs: Sequence[Operation], outcomes: Sequence[Outcome], effort: Effort
) -> list[Judgement]:
    judgements = [judge(program, outcome, effort) for program, outcome in zip(programs, outcomes)]
    deeper = replace(SEARCH, index_bits=effort.index_bits)
    for index in worth_a_search(programs, outcomes, judgements):
        second = judge(programs[index], outcomes[index], deeper)
        if second.problem or second.proved:
            judgements[index] = second
    return judgements


def worth_a_search(
    programs: Sequence[Operation], outcomes: Sequence[Outcome], judgements: Sequence[Judgement]
) -> list[int]:
    """The smallest undecided programs in which the target made something new, no two changed alike.

    Where it only folded or deleted ops, a difference shows on nearly any input.
    """
    sizes = {
        index: size
        for index, judgement in enumerate(judgements)
        if judgement.changed and judgement.defined and not judgement.problem
        if not judgement.proved and not judgement.unsupported
        if (size := len(programs[index].walk())) <= MAX_SEARCHED_OPS
    }
    budget = (len(programs) + PROGRAMS_PER_SEARCH // 2) // PROGRAMS_PER_SEARCH
    chosen: dict[frozenset[Change], int] = {}
    for index in sorted(sizes, key=sizes.__getitem__):
        if len(chosen) == budget:
            break
        made = changes(programs[index], outcomes[index].after or programs[index])
        if any(gained and source not in ("", "arith.constant") for gained, source, _ in made):
            chosen.setdefault(made, index)
    return list(chosen.values())
