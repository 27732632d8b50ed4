"""A function before and after a rewrite, and how to run both on the same inputs."""

from dataclasses import dataclass
from functools import cached_property

from ircore import Operation
from ircore.symbols import function_type, symbol_name
from ircore.types import ShapedType
from oracles.algebra.values import Truth
from oracles.effort import Effort
from oracles.semantics.machine import Machine
from oracles.semantics.run import Run, run_function
from oracles.semantics.world import Inputs, Scenario, World

_SEE_NAN_BITS = {"arith.bitcast", "vector.bitcast", "math.copysign"}
_RESULT_ALLOWANCE = 16
"""How many more trips the result's loops get: coalescing, for one, multiplies trip counts."""


@dataclass
class Pair:
    before: list[Operation]
    after: list[Operation]
    """Each is the function, then the symbols that it reaches."""
    before_symbols: dict[str, Operation]
    after_symbols: dict[str, Operation]
    effort: Effort

    @cached_property
    def ops(self) -> list[Operation]:
        """Those of the source, then of the result."""
        roots = self.before if self.after is self.before else self.before + self.after
        return [op for root in roots for op in root.walk()]

    @cached_property
    def names(self) -> set[str]:
        return {op.name for op in self.ops}

    @cached_property
    def globals(self) -> list[str]:
        return list(
            dict.fromkeys(
                symbol_name(op) or "" for op in self.before + self.after if op.name == "memref.global"
            )
        )

    @cached_property
    def scenarios(self) -> list[Scenario]:
        shaped = [type for type in function_type(self.before[0]).inputs if isinstance(type, ShapedType)]
        in_memory = [type.element for type in shaped if type.kind == "memref"]
        scenarios = [Scenario()]
        if len(set(in_memory)) < len(in_memory):
            scenarios += [Scenario(overlap=distance) for distance in (0, 1, -1)]
        if any(type.count is None for type in shaped):
            scenarios += [Scenario(size) for size in (1, 2, 0, 5)]
        return scenarios

    @cached_property
    def obstacle(self) -> str | None:
        """A change that runs of the function do not show, and that bars a proof."""
        for old in self.before:
            new = self.after_symbols.get(symbol_name(old) or "")
            for name in ("initial_value", "constant", "type", "arg_attrs", "res_attrs"):
                if new is not None and new.attr(name) != old.attr(name):
                    return f"'{name}' of @{symbol_name(old)} changed"
        return None

    def world(self, inputs: Inputs, scenario: Scenario, general: bool = False) -> World:
        declared = {
            symbol_name(op) or "" for op in self.before if op.name == "func.func" and not op.regions[0].blocks
        }
        tracks_nan_bits = not self.names.isdisjoint(_SEE_NAN_BITS)
        return World(
            inputs, self.effort.index_bits, tracks_nan_bits, self.globals, declared, scenario, general
        )

    def run_before(self, world: World, loop_bound: int, kind: type[Machine] = Machine) -> Run:
        return run_function(
            kind(world, self.before_symbols, loop_bound, self.effort.total_trips), self.before[0]
        )

    def run_after(self, world: World, loop_bound: int, wanted: Truth, kind: type[Machine] = Machine) -> Run:
        trips = 4 * self.effort.total_trips
        return run_function(
            kind(world, self.after_symbols, _RESULT_ALLOWANCE * loop_bound, trips, wanted), self.after[0]
        )
