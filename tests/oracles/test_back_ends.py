"""Sends every scalar op, type and flag through the lanes, and through each solver."""

import itertools
import random

import numpy as np
import pytest

from ircore import DictionaryAttr, Operation, parse_attribute
from ircore.dialects import DEFINITIONS, Trait
from ircore.float_formats import FORMATS
from ircore.ir import Block
from ircore.types import I1, INDEX, FloatType, IntegerType
from oracles.algebra.floats import Float
from oracles.algebra.lanes import quietly
from oracles.algebra.smtlib import is_opaque
from oracles.algebra.terms import Terms, subterms
from oracles.algebra.values import any_of, both, differ, negate, possible, unless
from oracles.refinement import solvers
from oracles.refinement.inputs import Unknown
from oracles.refinement.samples import Samples
from oracles.semantics import MEANINGS
from oracles.semantics.elementwise import SCALAR_MEANINGS
from oracles.semantics.machine import Machine
from oracles.semantics.world import World

LANES = 128
FIXED = [IntegerType(width) for width in (1, 7, 8, 32, 64, 128)]
FLOATS = [FloatType(name) for name in FORMATS]
ROLES = {
    "int": [*FIXED, INDEX],
    "fixed": FIXED,
    "float": FLOATS,
    "bool": [I1],
    "index": [INDEX],
    "any": FIXED + FLOATS,
}
OPS = sorted(name for name in SCALAR_MEANINGS if DEFINITIONS[name].signature)


def types_for(role, first):
    same_kind = FLOATS if first in FLOATS else FIXED
    return (
        ROLES.get(role)
        or {
            "wider": lambda: [type for type in same_kind if type.width > first.width],
            "narrower": lambda: [type for type in same_kind if type.width < first.width],
            "bits": lambda: (
                [IntegerType(first.width)]
                if first in FLOATS
                else [t for t in FLOATS if t.width == first.width]
            ),
            "index-cast": lambda: FIXED if first is INDEX else [INDEX],
        }[role]()
    )


def instances(name, rng):
    """Each type in each role, and each value of each option."""
    definition = DEFINITIONS[name]
    signature = definition.signature
    roles = list(dict.fromkeys(signature.operands + signature.results))
    typings = [{roles[0]: type} for type in ROLES[roles[0]]]
    for role in roles[1:]:
        typings = [typing | {role: type} for typing in typings for type in types_for(role, typing[roles[0]])]
    rng.shuffle(typings)
    covering = {(role, typing[role]): typing for typing in typings for role in roles}.values()
    settings = [(option.name, value) for option in definition.options for value in option.values]
    for typing, setting in [
        *zip(covering, itertools.repeat(None)),
        *((rng.choice(typings), s) for s in settings),
    ]:
        chosen = {option.name: rng.choice(option.values) for option in definition.options if option.required}
        chosen.update([setting] if setting else [])
        block = Block(typing[role] for role in signature.operands)
        properties = DictionaryAttr({key: parse_attribute(text) for key, text in chosen.items()})
        yield Operation(name, block.arguments, [typing[role] for role in signature.results], properties)


def run(op, inputs):
    world = World(inputs, 64, tracks_nan_bits=True, globals=[], declared=set())
    machine = Machine(world, {}, 0, 0)
    return machine, machine.run_op(op, [world.input((i,), value.type) for i, value in enumerate(op.operands)])


def plain(value):
    return value.real if isinstance(value, Float) else value


def at(truth, lane):
    return bool(truth[lane] if isinstance(truth, np.ndarray) else truth)


def disagreement(op, rng):
    """A formula that holds if, on a few lanes, the solver's reading of the terms differs from the lanes'."""
    concrete, expected = run(op, Samples([], LANES))
    terms, pinned, wrong = Terms(), True, []
    for lane in rng.sample(range(LANES), 4):
        inputs = Unknown(terms, Samples([], LANES), with_poison=True)
        symbolic, actual = run(op, inputs)
        for bits, poison in inputs.variables.values():
            pinned = both(
                pinned, unless(bits.eq(bits.sample.lane(lane)), differ(poison, at(poison.sample, lane)))
            )
        wrong.append(differ(symbolic.undefined, at(concrete.undefined, lane)))
        for want, got in zip(expected, actual):
            term, lanes = plain(got.value), plain(want.value)
            irrelevant = any_of([concrete.undefined, want.poison])
            assert not possible(unless(negate(term.sample.same(lanes)), irrelevant)), "an identity is wrong"
            if at(concrete.undefined, lane) or any(is_opaque(t) and t.arguments for t in subterms([term])):
                continue
            wrong.append(differ(got.poison, at(want.poison, lane)))
            if not at(want.poison, lane):
                wrong.append(negate(term.same(term.like(lanes.lane(lane)))))
    return pinned, any_of(wrong)


@pytest.mark.parametrize("name", OPS)
def test_solvers_and_lanes_agree(name, monkeypatch):
    rng, installed = random.Random(name), solvers.HAS_BITWUZLA
    with quietly():
        for op in instances(name, rng):
            pinned, wrong = disagreement(op, rng)
            for bitwuzla in {False, installed}:
                monkeypatch.setattr(solvers, "HAS_BITWUZLA", bitwuzla)
                assert solvers.solve(both(pinned, wrong), solvers.Budget(60, False)) == "unsat", str(op)
        assert isinstance(solvers.solve(pinned, solvers.Budget(60, False)), dict), (
            "the lanes must be possible"
        )


def test_the_table_of_ops_and_the_meanings_agree():
    runnable = {name for name, definition in DEFINITIONS.items() if Trait.TERMINATOR not in definition.traits}
    assert runnable - MEANINGS.keys() == {"builtin.module", "func.func", "memref.global"}
    assert MEANINGS.keys() <= runnable
