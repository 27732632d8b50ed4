"""An oracle proves nothing until it has been seen to fail: run each planted fault until it is caught."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from fuzz.faults import FAULTS
from fuzz.generator import Options, generate
from fuzz.targets.rewrite import RewriteTarget
from oracles.effort import Effort
from oracles.judge import judge

MAX_PROGRAMS = 5000
_BATCH = 4
"""Small, since the programs of one batch are alike."""


@dataclass(frozen=True)
class FaultResult:
    fault: str
    oracle: str
    """The one that is meant to catch the fault. Another one's complaint does not count."""
    programs: int
    caught: bool
    message: str = ""


def run_selftest(seed: int, report: Callable[[FaultResult], None] | None = None) -> list[FaultResult]:
    """`report` hears of each result as it comes."""
    results = []
    for fault in FAULTS:
        results.append(hunt(fault, seed))
        if report:
            report(results[-1])
    return results


def hunt(fault: str, seed: int) -> FaultResult:
    target, oracle = RewriteTarget(fault), FAULTS[fault].oracle
    seeds = Random(f"{fault} {seed}")
    tried = 0
    while tried < MAX_PROGRAMS:
        for program in generate(Options(), seeds.getrandbits(64), _BATCH, focus=fault.partition(":")[0]):
            tried += 1
            (outcome,) = target.apply([program])
            problem = judge(program, outcome, Effort()).problem
            if problem and problem.oracle == oracle:
                return FaultResult(fault, oracle, tried, True, problem.message)
    return FaultResult(fault, oracle, tried, False)
