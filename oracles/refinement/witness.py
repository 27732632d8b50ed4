"""Turns a counterexample into something that a person can read."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ircore import Block, Operation, Type
from ircore.dialects import Trait, has_trait
from ircore.symbols import function_type
from ircore.types import FloatType, element_type
from oracles.algebra.floats import Float
from oracles.algebra.lanes import integer_lanes
from oracles.algebra.values import Truth, possible
from oracles.outcome import Step, Witness
from oracles.refinement.compare import differences
from oracles.refinement.concrete import Counterexample, attempt
from oracles.refinement.inputs import Given
from oracles.refinement.pair import Pair
from oracles.semantics.machine import Machine, OutOfTrips
from oracles.semantics.run import Run
from oracles.semantics.values import Datum, MemRef, Scalar, Tensor, Unsupported
from oracles.semantics.world import Name

_MAX_SIMPLIFIED, _MAX_STEPS, _MAX_SHOWN, _MAX_VALUES = 48, 200, 64, 96


class _Recording(Machine):
    """Runs one input, and keeps what each op gave."""

    steps: list[tuple[Operation, Sequence[Datum]]]
    culprit: Operation | None = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.steps, self.running = [], cast(list[Operation], [])
        self.entered: set[Block] = set()

    @property
    def skips_a_loop(self) -> bool:
        return any(has_trait(op, Trait.LOOP) and op.body not in self.entered for op, _ in self.steps)

    def run_block(self, block: Block, arguments: Sequence[Datum]) -> list[Datum]:
        self.entered.add(block)
        return super().run_block(block, arguments)

    def run_op(self, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
        self.running.append(op)
        results = super().run_op(op, operands)
        self.running.pop()
        if self.undefined is False and self.live() is True:
            self.steps.append((op, results[: len(op.results)]))
        return results

    def undefined_if(self, condition: Truth) -> None:
        if self.undefined is False and self.live(condition) is True and self.running:
            self.culprit = self.running[-1]
        super().undefined_if(condition)


def witness_for(name: str, pair: Pair, found: Counterexample) -> Witness:
    if pair.effort.explain:
        found = _simplified(pair, found)
    world = pair.world(Given(found.assignment), found.scenario)
    before = pair.run_before(world, pair.effort.total_trips, _Recording)
    after = pair.run_after(world, pair.effort.total_trips, True, _Recording)
    difference = next(d for d in differences(before, after, firm=True) if possible(d.where))
    symptom, sentence = difference.symptom, f"{difference.subject} changes"
    if symptom == "undefined":
        sentence = f"the rewrite brings in {_outcome(after)}"
    elif difference.values:
        old, new = difference.values
        sentence = f"{difference.subject} was {show(old)} and is now {show(new)}"
        symptom = "poison" if symptom == "value" and getattr(new, "poison", False) else symptom
    inputs = [show(argument) for argument in before.arguments]
    for position, argument in enumerate(before.arguments):
        if isinstance(argument, Scalar) and argument.poison is False:
            inputs[position] = show(argument, found.assignment.get(("argument", position), (0,))[0])
    before_steps, after_steps = _steps(before, after) if pair.effort.explain else ([], [])
    needs_poison = any(scalar.poison for key, (_, scalar) in world.drawn.items() if key[0] != "offset")
    overlaps, culprit = _overlaps(pair, before), cast(_Recording, after.machine).culprit
    return Witness(
        function=name,
        inputs=inputs,
        before=_outcome(before),
        after=_outcome(after),
        difference=sentence + (", on a poison input" if needs_poison else ""),
        symptom=symptom,
        needs_poison=needs_poison,
        needs_overlap=bool(overlaps),
        undefined_in=culprit.name if symptom == "undefined" and culprit else None,
        skips_a_loop=cast(_Recording, before.machine).skips_a_loop,
        environment=overlaps | _environment(before),
        before_steps=before_steps,
        after_steps=after_steps,
        values=_values(before, found),
    )


def _simplified(pair: Pair, found: Counterexample) -> Counterexample:
    """Give each input in turn the simplest value on which the two sides still differ."""
    assignment = dict(found.assignment)
    world = attempt(pair, Given(assignment), found.scenario, pair.effort.total_trips).before.machine.world

    def first_failing(change: dict[Name, tuple[Any, Truth]]) -> int | None:
        try:
            failing = attempt(
                pair, Given(assignment | change), found.scenario, 8 * pair.effort.loop_bound
            ).failing
        except (OutOfTrips, Unsupported):
            return None
        return int(np.argmax(failing)) if possible(failing) else None

    names = [name for name in world.drawn if name in assignment and name[0] != "offset"]
    if first_failing(plain := {name: (assignment[name][0], False) for name in names}) is not None:
        assignment |= plain
    names.sort(key=lambda name: not assignment[name][1])
    for name in names[: max(1, min(_MAX_SIMPLIFIED, 20_000 // len(pair.ops)))]:
        type = world.drawn[name][0]
        candidates = _simpler(assignment[name][0], type, world.width(type))
        lane = first_failing({name: (integer_lanes(candidates, world.width(type)).data, False)})
        # A dynamic size follows one lane only, so the choice is checked alone.
        if lane is not None and first_failing({name: (candidates[lane], False)}) is not None:
            assignment[name] = candidates[lane], False
    return replace(found, assignment=assignment)


def _simpler(bits: int, type: Type, width: int) -> list[int]:
    """From the simplest value to `bits` itself."""
    if isinstance(type, FloatType):
        numbers = [0, 1, -1, 2, -2, 3, 0.5, -0.5, 1.5, -0.0, *(1 + 2.0**-n for n in range(2, 53))]
        plain = [type.format.encode(number) for number in (*numbers, math.inf, math.nan)]
    else:
        plain = [
            *range(4),
            -1,
            *range(4, 17),
            *range(-2, -9, -1),
            *(1 << n for n in range(5, min(width, 129))),
        ]
    shortened = [bits >> low << low for low in range(min(width, 129) - 1, 0, -1)]
    return list(dict.fromkeys(value & ((1 << width) - 1) for value in (*plain, *shortened, bits)))


def show(datum: Datum, bits: int | None = None) -> str:
    """A value of one lane, in decimal and hexadecimal; the elements of a tensor, in decimal."""
    if datum is None:
        return "unused"
    if isinstance(datum, MemRef):
        return f"a memref of shape {list(datum.shape)}"
    if isinstance(datum, Tensor):
        rows = [show(element).split()[0] for element in datum.elements[:_MAX_SHOWN]]
        if len(datum.elements) > _MAX_SHOWN or not rows:
            return f"[{', '.join([*rows, '...'] if rows else [])}] of shape {list(datum.shape)}"
        for size in reversed(datum.shape):
            rows = [f"[{', '.join(rows[i : i + size])}]" for i in range(0, len(rows), size)]
        return rows[0]
    if datum.poison:
        return "poison"
    value = datum.value
    if isinstance(value, Float):
        number, width = cast(Any, value.real).lane(0), value.format.width
        if math.isnan(number) and bits is None:
            return "nan"
        bits = value.format.encode(number) if bits is None else bits
        return f"{number!r} (0x{bits:0{(width + 3) // 4}X})"
    if value.width == 1:
        return "true" if value.known else "false"
    signed = value.known - (value.known >> (value.width - 1) << value.width)
    return (
        f"{signed} (0x{value.known:0{(value.width + 3) // 4}X})"
        if value.width <= 4096
        else f"{value.known:#x}"
    )


def _outcome(run: Run) -> str:
    machine = cast(_Recording, run.machine)
    if machine.undefined:
        place = machine.culprit and machine.culprit.name + (
            f", line {machine.culprit.line}" * bool(machine.culprit.line)
        )
        return f"undefined behaviour ({place})" if place else "undefined behaviour"
    events = [
        f"{e.label}({', '.join(map(show, e.values))})" if e.values else e.label
        for e in machine.events
        if e.guard
    ]
    parts = events[:_MAX_SHOWN] + ["..."] * (len(events) > _MAX_SHOWN)
    if not machine.halted:
        parts += [", ".join(map(show, run.results))] * bool(run.results)
        parts += [f"{label} holds {show(contents)}" for label, contents in run.memory.items()]
    return "; ".join(parts) or "returns, with no effect"


def _environment(before: Run) -> dict[str, str]:
    machine, environment = before.machine, {}
    for name, (_, scalar) in machine.world.drawn.items():
        if name[0] == "call":
            detail = f"{name[3]}" if len(name) == 4 else f"element {name[4]} of {name[3]}"
            environment[f"{detail}, from call {name[1] + 1} (@{name[2]})"] = show(scalar)
        elif name[0] == "global":
            environment[f"element {name[2]} of @{name[1]}, at the start"] = show(scalar)
    return dict(list(environment.items())[:_MAX_SHOWN])


def _overlaps(pair: Pair, before: Run) -> dict[str, str]:
    machine, types = before.machine, function_type(pair.before[0]).inputs
    memrefs = [
        (i, seen[0]) for i in range(len(types)) if (seen := machine.memory.visible.get(f"argument {i}"))
    ]
    overlaps = {
        f"argument {j}": f"overlaps argument {i}, starting {distance} elements after it"
        for i, a in memrefs
        for j, b in memrefs
        if i < j
        and a.buffers == b.buffers
        and -math.prod(b.shape) < (distance := b.base.value.known - a.base.value.known) < math.prod(a.shape)
    }
    return overlaps | {
        f"argument {i}": f"lies within @{name}, from element {a.base.value.known - shared.base.value.known}"
        for i, a in memrefs
        for name, shared in machine.memory.globals.items()
        if a.buffers == shared.buffers
    }


def _steps(before: Run, after: Run) -> tuple[list[Step], list[Step]]:
    """Each side's steps. They part at the first value, constants aside, that the other never computes."""
    sides = []
    for run in (before, after):
        machine = cast(_Recording, run.machine)
        kept = machine.steps if len(machine.steps) <= 50 * _MAX_STEPS else machine.steps[-50 * _MAX_STEPS :]
        sides.append([(op, [show(result) for result in results]) for op, results in kept if results])
        if machine.culprit:
            sides[-1].append((machine.culprit, ["undefined behaviour"]))
    known = {show(argument) for argument in before.arguments}
    marked = []
    for own, other in (sides, sides[::-1]):
        seen = known.union(*(values for _, values in other))
        news = [i for i, (op, values) in enumerate(own) if not seen.issuperset(values)]
        first = next(
            (i for i in news if not has_trait(own[i][0], Trait.CONSTANT)), news[-1] if news else len(own) - 1
        )
        steps = [Step(op.line, op.name, values, i == first) for i, (op, values) in enumerate(own)]
        start = max(0, min(first - _MAX_STEPS // 2, len(steps) - _MAX_STEPS))
        marked.append(steps[start : start + _MAX_STEPS])
    return marked[0], marked[1]


def _values(before: Run, found: Counterexample) -> tuple[tuple[str, int], ...]:
    drawn = before.machine.world.drawn
    inputs = [(type.text, found.assignment.get(name, (0,))[0]) for name, (type, _) in drawn.items()]
    computed = {
        (element_type(result.type).text, _bits(datum)): None
        for op, results in cast(_Recording, before.machine).steps[: _MAX_STEPS * 5]
        for result, datum in zip(op.results, results)
        if isinstance(datum, Scalar)
    }
    return (*inputs[:_MAX_VALUES], *list(computed)[-_MAX_VALUES:])


def _bits(scalar: Scalar) -> int:
    value = scalar.value
    return (
        value.format.encode(cast(Any, value.real).lane(0)) if isinstance(value, Float) else int(value.known)
    )
