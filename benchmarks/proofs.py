"""How many generated programs are decided against `--canonicalize --cse` within a second each.

`python -m benchmarks.proofs [PROGRAMS] [SEED] [z3]`
"""

import statistics
import sys
import time
from collections import Counter
from dataclasses import replace

from fuzz.generator import Options, generate
from fuzz.targets.passes import PassTarget
from ircore.dialects import Trait, has_trait
from oracles.effort import CHECK
from oracles.judge import judge
from oracles.outcome import Verdict
from oracles.refinement import solvers

TARGET = PassTarget("mlir-opt-22", ("--canonicalize", "--cse"))
EFFORT = replace(CHECK, solver_seconds=1)


def has_loop(program):
    def goes_back(op):
        blocks = op.parent.parent.blocks
        return any(blocks.index(successor) <= blocks.index(op.parent) for successor in op.successors)

    return any(has_trait(op, Trait.LOOP) or (op.successors and goes_back(op)) for op in program.walk())


def programs(count, seed, loops):
    """Of 20 ops, from the generator's general mixture."""
    found = []
    while len(found) < count:
        seed += 1
        found += [program for program in generate(Options(size=20), seed, 50) if has_loop(program) == loops]
    return found[:count]


def measure(batch):
    for program, outcome in zip(batch, TARGET.apply(batch)):
        start = time.process_time()
        judgement = judge(program, outcome, EFFORT)
        seconds = time.process_time() - start
        open_ones = [function for function in judgement.functions if function.verdict is Verdict.INCONCLUSIVE]
        if judgement.problem or not open_ones:
            result = "slow" if seconds > 1 else "wrong" if judgement.problem else "proved"
        else:
            result = open_ones[0].reason
        yield program, outcome.after, result, seconds


def main(count=1000, seed=0):
    for loops in (False, True):
        rows = list(measure(programs(count, 1000 * seed, loops)))
        results = Counter(result for _, _, result, _ in rows)
        times = [seconds for *_, seconds in rows]
        decided, median = results["proved"] + results["wrong"], statistics.median(times) * 1000
        print(f"{'with' if loops else 'without'} loops: {decided} of {count} decided, median {median:.1f} ms")
        print(*(f"  {number:5} {result}" for result, number in results.most_common()), sep="\n")


if __name__ == "__main__":
    solvers.HAS_BITWUZLA &= "z3" not in sys.argv
    main(*(int(word) for word in sys.argv[1:] if word.isdigit()))
