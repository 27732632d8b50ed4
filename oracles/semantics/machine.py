"""Runs a function on all inputs at once.

There are no jumps. Each op runs under `active`, the inputs that reach it, and values are merged
where paths meet. That suits arrays of lanes and solver terms alike.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ircore import Block, Operation, Type, Value
from ircore.dialects.definition import expand_names
from ircore.types import ShapedType
from oracles.algebra.values import Int, Real, Truth, both, differ, either, possible, unless
from oracles.semantics.memory import Memory
from oracles.semantics.values import Datum, Scalar, Tensor, Unsupported, element_count
from oracles.semantics.world import World

V = TypeVar("V", Int, Real)
Meaning = Callable[["Machine", Operation, list[Datum]], Sequence[Datum]]
Iteration = Callable[[list[Datum]], tuple[Truth, list[Datum]]]
"""One trip of a loop: from its state, the inputs that go round again and their next state."""

MEANINGS: dict[str, Meaning] = {}
_MAX_DYNAMIC_SIZE = 16
_MAX_RECURSION = 256


def runs(names: str) -> Callable[[Meaning], Meaning]:
    """Give a meaning to ops that are not elementwise: from the operands' values, the results'."""

    def register(function: Meaning) -> Meaning:
        MEANINGS.update(dict.fromkeys(expand_names(names), function))
        return function

    return register


class OutOfTrips(Exception):
    """The loops have taken all the trips that a run may."""


@dataclass(frozen=True)
class Event:
    """Something that the outside sees, in order."""

    guard: Truth
    label: str
    values: Sequence[Datum]


class Machine:
    def __init__(
        self, world: World, symbols: dict[str, Operation], loop_bound: int, trips: int, wanted: Truth = True
    ) -> None:
        self.world, self.symbols, self.algebra = world, symbols, world.inputs.algebra
        self.loop_bound, self.trips_left = loop_bound, trips
        self.wanted = wanted
        """The sampled inputs that are worth another trip round a loop."""
        self.values: dict[Value, Datum] = {}
        self.memory = Memory(self)
        self.events: list[Event] = []
        self.calls = self.algebra.integer(0, 32)
        """How many calls have gone outside."""
        self.possible_calls = range(1)
        self.call_stack: list[Operation] = []
        self.iteration_point: tuple[int, ...] = ()
        """Where the innermost `linalg` op stands."""
        self.contracted = False
        """An op with `contract` has run, so the next one has something to fuse with."""
        self.permitted = False
        """An op has run whose fastmath flags permit other values."""
        self.active: Truth = True
        self.undefined: Truth = False
        self.excused: Truth = False
        """Of the undefined inputs, those on which an op failed that may be speculated."""
        self.halted: Truth = False
        """An assertion has ended the program, which is well defined."""
        self.cut: Truth = False
        """irfuzz stopped following these inputs."""
        self.unsure: Truth = False
        """The path, or being defined at all, hangs on an open choice."""
        self.unprovable: str | None = None
        """Why this run covers less than all of the function's behaviours."""

    def run_block(self, block: Block, arguments: Sequence[Datum]) -> list[Datum]:
        """Run all but the terminator, and give its operands."""
        values, value_of = self.values, self.values.__getitem__
        values.update(zip(block.arguments, arguments))
        op, terminator = block.first, block.terminator
        while op is not terminator and op is not None:
            results = self.run_op(op, list(map(value_of, op.operands)))
            if len(op.results) == 1:
                values[op.results[0]] = results[0]
            else:
                values.update(zip(op.results, results))
            op = op.next
        return [values[operand] for operand in terminator.operands]

    def run_op(self, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
        meaning = MEANINGS.get(op.name)
        if meaning is None:
            raise Unsupported(op.name)
        return meaning(self, op, operands)

    def under(self, guard: Truth, action: Callable[..., Any], *arguments: Any) -> Any:
        outer, self.active = self.active, guard
        result = action(*arguments)
        self.active = outer
        return result

    def live(self, condition: Truth = True) -> Truth:
        """The inputs that are here, still running, and meet `condition`."""
        return unless(both(self.active, condition), either(self.halted, self.cut))

    def undefined_if(self, condition: Truth) -> None:
        if condition is not False:
            self.undefined = either(self.undefined, self.live(condition))

    def unsure_if(self, condition: Truth) -> None:
        if condition is not False:
            self.unsure = either(self.unsure, self.live(condition))

    def cut_if(self, condition: Truth) -> None:
        self.cut = either(self.cut, self.live(condition))

    def decisive(self, scalar: Scalar) -> Int:
        """The value of something that steers control or picks an element; poison there is undefined."""
        self.undefined_if(scalar.poison)
        self.unsure_if(scalar.loose)
        value: Int = scalar.value
        return value

    def size(self, scalar: Scalar) -> int:
        """A dynamic size. Where inputs disagree, one small size goes on and the other inputs are cut."""
        value = self.decisive(scalar)
        self.undefined_if(value.is_negative())
        if value.known is not None:
            return 0 if value.is_negative() is True else value.known
        lanes, worth = self.algebra.sample(value), self.sampled(self.active)
        counts = [np.count_nonzero(both(worth, lanes.eq(size))) for size in range(_MAX_DYNAMIC_SIZE + 1)]
        size = self.world.scenario.size if counts[self.world.scenario.size] else int(np.argmax(counts))
        self.cut_if(value.ne(size))
        self.unprovable = "a dynamic shape is tried at a few small sizes only"
        return size

    def sampled(self, guard: Truth) -> Truth:
        """The sampled inputs within `guard` whose outcome is still of interest."""
        sample = self.algebra.sample
        over = either(either(sample(self.undefined), sample(self.cut)), sample(self.halted))
        return unless(both(sample(guard), self.wanted), over)

    def emit(self, label: str, values: Sequence[Datum], condition: Truth = True) -> None:
        self.memory.note_ordered_effect()
        self.events.append(Event(self.live(condition), label, values))

    def poison(self, type: Type) -> Datum:
        if not isinstance(type, ShapedType):
            return self.world.constant(0, type, poison=True)
        if type.kind == "memref" or type.count is None:
            raise Unsupported(f"poison of type {type}")
        return self.poison_tensor(tuple(size or 0 for size in type.shape), type.element)

    def poison_tensor(self, shape: tuple[int, ...], element: Type) -> Tensor:
        return Tensor(shape, [self.poison(element)] * element_count(shape))

    def index(self, value: int) -> Scalar:
        return Scalar(self.algebra.integer(value, self.world.index_bits))

    def choose(
        self, kind: Hashable, key: Sequence[Any], options: Sequence[V], permits: frozenset[str] | None = None
    ) -> V:
        """An open choice, of which `options` are some right answers. A proof overrides this.

        `key` is what the choice is about. Without `permits`, any value may be chosen, and the
        caller makes a right answer of it. With them, the other right answers are unknown: those
        that these fastmath flags permit for this `kind` and `key`.
        """
        self.permitted |= bool(permits)
        return options[0]

    def spend_trip(self) -> None:
        self.trips_left -= 1
        if self.trips_left < 0:
            raise OutOfTrips

    def loop(self, op: object, state: list[Datum], iterate: Iteration, closed: bool = True) -> None:
        """Unroll a loop. `closed` says that only `state` and memory pass from one trip to the next."""
        entry, trips = self.active, 0
        while True:
            self.spend_trip()
            guard, state = iterate(state)
            trips += 1
            if guard is False:
                break
            if not self.goes_on(entry, guard, trips):
                self.under(guard, self.cut_if, True)
                break
            self.active = guard
        self.active = entry

    def recurses(self, depth: int) -> bool:
        """Recursion is bounded like a loop."""
        return depth <= min(self.loop_bound, _MAX_RECURSION) and possible(self.sampled(self.active))

    def goes_on(self, entry: Truth, guard: Truth, trips: int) -> bool:
        waiting = self.sampled(guard)
        if guard is entry:  # a constant trip count, so far
            return trips <= self.loop_bound or possible(waiting)
        if trips <= self.loop_bound or not possible(waiting):
            return possible(waiting)
        return trips <= 8 * self.loop_bound and not possible(differ(waiting, self.sampled(entry)))
