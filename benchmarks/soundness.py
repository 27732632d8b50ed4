"""Hunts for false proofs: `python -m benchmarks.soundness [PROGRAMS] [SEED]`.

Each generated program gets one small random change. The prover then goes first, without the
samples that normally spare it most wrong pairs, and what it proves must survive heavy sampling.
"""

import random
import sys
from collections import Counter
from dataclasses import replace

from fuzz.generator import Options, generate
from ircore import parse_attribute
from ircore.attributes import IntegerAttr
from ircore.dialects import DEFINITIONS
from ircore.symbols import symbol_table, with_dependencies
from oracles.algebra.lanes import quietly
from oracles.effort import SEARCH
from oracles.refinement.concrete import sample
from oracles.refinement.pair import Pair
from oracles.refinement.proof import Proved, prove
from oracles.refinement.solvers import Budget
from oracles.semantics.machine import OutOfTrips
from oracles.semantics.values import Unsupported
from oracles.verifier import verify

EFFORT = replace(SEARCH, loop_bound=4)


def changed(program, rng):
    """A valid copy with one operand, constant, flag or position changed; or None."""
    copy = program.clone()
    ops = [op for op in copy.walk()[1:] if op.parent_op is not copy]
    op, other = rng.choice(ops), rng.choice(ops)
    options = DEFINITIONS[op.name].options
    if options and rng.random() < 0.3:
        option = rng.choice(options)
        op.properties = op.properties.updated(**{option.name: parse_attribute(rng.choice(option.values))})
    elif isinstance(value := op.attr("value"), IntegerAttr):
        op.properties = op.properties.updated(
            value=IntegerAttr(value.value + rng.choice((1, -1)), value.type)
        )
    elif op.next and op.next.next and rng.random() < 0.3:
        op.parent.insert(op.next, op)
    elif op.operands:
        index = rng.randrange(len(op.operands))
        alike = [v for v in (*other.operands, *op.parent.arguments) if v.type is op.operands[index].type]
        op.set_operand(index, rng.choice(alike or op.operands[index : index + 1]))
    return None if verify(copy) else copy


def outcomes(count, seed, focus=None):
    rng = random.Random(seed)
    for number, before in enumerate(generate(Options(), seed, count, focus)):
        if (after := changed(before, rng)) is None:
            continue
        tables = [symbol_table(module) for module in (before, after)]
        sides = [with_dependencies([table[f"f{number}"]], table) for table in tables]
        pair = Pair(*sides, *tables, EFFORT)
        try:
            with quietly():
                found = prove(pair, Budget.of(EFFORT), samples_were_cut=False)
                if not isinstance(found, Proved):
                    yield "not proved", before, after
                elif any(sample(pair, scenario, 40, seed=1)[1] for scenario in pair.scenarios):
                    yield "FALSE PROOF", before, after
                else:
                    yield f"proved by {found.method}", before, after
        except (Unsupported, OutOfTrips):
            yield "unsupported", before, after


def main(count=20_000, seed=0):
    tally = Counter()
    for batch in range(count // 100):
        for outcome, before, after in outcomes(100, 1000 * seed + batch):
            tally[outcome] += 1
            if outcome == "FALSE PROOF":
                print(before, after)
    print(dict(tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
