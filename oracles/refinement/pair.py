"""A function before and after a rewrite, and how to run both on the same inputs."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

from ircore import Operation, Type
from ircore.symbols import symbol_name
from ircore.types import FloatType, IndexType, IntegerType, ShapedType
from oracles.algebra.values import Truth
from oracles.effort import Effort
from oracles.refinement.obstacles import obstacles
from oracles.semantics.machine import Machine
from oracles.semantics.run import Run, run_function
from oracles.semantics.values import Unsupported
from oracles.semantics.world import Inputs, Scenario, World

_SEE_NAN_BITS = {"arith.bitcast", "vector.bitcast", "math.copysign"}
_FEW_ELEMENTS = 256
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
    unread: Set[str] = frozenset()
    """The private globals that nothing in the result's module reads."""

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
        types = (value.type for value in self.before[0].body.arguments if value.index not in self._ignored)
        shaped = [type for type in types if isinstance(type, ShapedType)]
        in_memory = [type.element for type in shaped if type.kind == "memref"]
        scenarios = [Scenario()]
        if len(set(in_memory)) < len(in_memory):
            scenarios += [Scenario(overlap=distance) for distance in (0, 1, -1)]
        if any(type.count is None for type in shaped):
            scenarios += [Scenario(size) for size in (1, 2, 0, 5)]
        if sum(type.shape.count(None) for type in shaped) > 1:
            scenarios += [Scenario(2, spread=spread) for spread in ((0, 1), (1, 0), (2, 1))]
        return scenarios

    @cached_property
    def obstacle(self) -> str | None:
        return next(obstacles(self.before, self.after), None)

    @cached_property
    def _ignored(self) -> set[int]:
        """The arguments that neither side uses, and that would take or bar more than they are worth."""
        pairs = zip(self.before[0].body.arguments, self.after[0].body.arguments)
        return {old.index for old, new in pairs if not (old.uses or new.uses or _is_plain(old.type))}

    def check_interface(self) -> None:
        """Declarations and globals are compared from side to side, which takes equal types."""
        for old in self.before[1:]:
            new = self.after_symbols.get(symbol_name(old) or "")
            is_body = old.name == "func.func" and old.regions[0].blocks
            if (
                new
                and not is_body
                and any(old.attr(key) != new.attr(key) for key in ("type", "function_type"))
            ):
                raise Unsupported(f"a change of the type of @{symbol_name(old)}")

    def world(self, inputs: Inputs, scenario: Scenario, general: bool = False) -> World:
        declared = {
            symbol_name(op) or "" for op in self.before if op.name == "func.func" and not op.regions[0].blocks
        }
        tracks_nan_bits = not self.names.isdisjoint(_SEE_NAN_BITS)
        return World(
            inputs,
            self.effort.index_bits,
            tracks_nan_bits,
            self.globals,
            declared,
            scenario,
            general,
            self._ignored,
            self.unread,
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


def _is_plain(type: Type) -> bool:
    if isinstance(type, ShapedType):
        return _is_plain(type.element) and not type.extras and 0 <= (type.count or -1) <= _FEW_ELEMENTS
    return isinstance(type, IntegerType | FloatType | IndexType)
