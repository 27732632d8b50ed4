"""Builds one function: the insertion point, the values in scope, and the choice of operands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from fuzz.generator.chance import Chance
from fuzz.generator.numbers import draw_number, signed, width_of
from fuzz.generator.palette import Palette
from ircore import Attribute, Block, DictionaryAttr, Operation, Region, Value, parse_attribute
from ircore.attributes import EMPTY, DenseElementsAttr, FloatAttr, IntegerAttr
from ircore.types import FloatType, IntegerType, ShapedType, Type

REACH = 48
"""How many of the newest values or symbols a statement looks through, which keeps long programs linear."""
MAX_DEPTH = 4
MAX_TRIPS = 24
"""No loop starts where the body around it already runs this often."""


@dataclass(frozen=True)
class Statement:
    """A way to add a few ops. Its name is that of its main op, then perhaps `/variant`."""

    name: str
    build: Callable[["Builder"], object]
    cost: int = 1
    """About the fewest ops that it adds."""
    nests: bool = False
    """It has regions, blocks or callees, which further statements fill."""
    pure: bool = False
    """It only computes scalars from scalars, so it may stand in any body."""
    needs: Callable[[Type], bool] | None = None
    """The palette must have such a type."""


@dataclass
class Symbols:
    """What a program's functions share: its top-level ops, whose names all start alike."""

    prefix: str
    ops: list[Operation] = field(default_factory=list)
    named: int = 0

    @property
    def newest(self) -> list[Operation]:
        return self.ops[-REACH:]

    def fresh_name(self, stem: str) -> str:
        self.named += 1
        return f"{self.prefix}_{stem}{self.named}"


class Builder:
    def __init__(self, chance: Chance, palette: Palette, deck: Sequence[Statement], symbols: Symbols) -> None:
        self.chance, self.palette, self.deck, self.symbols = chance, palette, deck, symbols
        self.entry = self.block = Block()
        self.body = Region([self.entry])
        self.left = 0
        """Ops still to be added."""
        self.risk = palette.risk
        self.depth, self.trips = 0, 1
        self.may_branch = True
        """The current region may have several blocks."""
        self.containers = palette.containers
        self.taste = chance.below(60) if palette.flags else 0
        """Picks the flags that most ops of the function get, since patterns want them on several ops."""
        self.visible: list[Value] = []
        """The computed values in scope, oldest first."""
        self.scope_start = 0
        self.numbers: list[int] = []
        self.ranges: dict[Value, tuple[int, int]] = {}
        """The least and greatest value of induction variables."""
        self.affine_dims: list[Value] = []
        self.fragile: set[Value] = set()
        """Values that may well be poison; branching on them would leave most inputs undefined."""
        self._by_type: defaultdict[Type, list[Value]] = defaultdict(list)
        self._arguments: defaultdict[Type, list[Value]] = defaultdict(list)
        self._constants: dict[tuple[Type, tuple[int, ...]], Value] = {}

    # Adding ops

    def emit(
        self,
        name: str,
        operands: Sequence[Value] = (),
        types: Sequence[Type] = (),
        properties: str = "",
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        shown: bool = True,
    ) -> Operation:
        """Append an op. `properties` is their text; unless `shown`, no other statement uses its results."""
        op = Operation(name, operands, types, parse_properties(properties), EMPTY, regions, successors)
        self.block.insert(op, None)
        self.left -= 1
        if self.fragile:
            yielded = [value for region in regions for value in _yielded(region)]
            if not self.fragile.isdisjoint((*operands, *yielded)):
                self.fragile.update(op.results)
        if shown:
            self.show(op.results)
        return op

    def make(
        self, name: str, operands: Sequence[Value], type: Type, properties: str = "", shown: bool = True
    ) -> Value:
        return self.emit(name, operands, (type,), properties, shown=shown).results[0]

    def combine(self, name: str, left: Value, right: Value | int, shown: bool = False) -> Value:
        """A binary op whose result is of its operands' type."""
        other = self.constant(left.type, right) if isinstance(right, int) else right
        return self.make(name, (left, other), left.type, shown=shown)

    def allows(self, *features: str) -> bool:
        return self.palette.barred.isdisjoint(features)

    def dares(self) -> bool:
        return self.chance.odds(self.risk)

    def wastes(self) -> bool:
        return self.chance.odds(self.palette.waste)

    # Statements and scopes

    def fill(self, count: int, pure: bool = False) -> None:
        """Add statements of the deck, about `count` ops in all."""
        stop = self.left - count
        deck = self.deck
        if pure or self.depth >= MAX_DEPTH or self.trips >= MAX_TRIPS:
            deck = [each for each in deck if each.pure or not (pure or each.nests)]

        def step() -> None:
            statement = self.chance.pick(deck)
            if statement.cost > self.left - stop + 2:
                statement = min(statement, self.chance.pick(deck), deck[0], key=lambda each: each.cost)
            before = self.left
            if statement.cost <= self.left - stop + 2 or not self.depth:
                statement.build(self)
            self.left = min(self.left, before - 1)

        containers, self.containers = self.containers, (None,) if pure else self.containers
        if deck:
            self.chance.repeat(step, lambda: self.left > stop)
        self.containers = containers

    def fill_some(self, least: int = 0, pure: bool = False) -> None:
        """Fill a nested body with a part of what is left."""
        self.fill(self.chance.between(least, max(least + 1, min(self.left // 2, 12))), pure)

    def show(self, values: Iterable[Value]) -> None:
        for value in values:
            self.visible.append(value)
            self._by_type[value.type].append(value)

    def hide_from(self, start: int) -> list[Value]:
        """Take the newest values out of scope."""
        hidden = self.visible[start:]
        del self.visible[start:]
        for value in hidden:
            self._by_type[value.type].pop()
        return hidden

    @contextmanager
    def nested(
        self, types: Iterable[Type] = (), trips: int = 1, may_branch: bool = False
    ) -> Iterator[tuple[Region, Sequence[Value]]]:
        """Build in a new region, which runs up to `trips` times. Gives it, and its arguments."""
        saved = self.block, self.depth, self.trips, self.may_branch, self.scope_start
        self.block, self.may_branch, self.scope_start = Block(types), may_branch, len(self.visible)
        self.depth += 1
        self.trips *= max(trips, 1)
        self.show(self.block.arguments)
        yield Region([self.block]), self.block.arguments
        self.hide_from(self.scope_start)
        self.block, self.depth, self.trips, self.may_branch, self.scope_start = saved

    # Choosing values

    def operand(self, type: Type) -> Value:
        """Any value of the type. New and unused ones are preferred, which makes chains."""
        chance, known = self.chance, self._by_type.get(type)
        if chance.odds(self.palette.constants) and not is_buffer(type):
            return self.constant(type)
        if not known or chance.odds(self.palette.arguments):
            return self.argument(type)
        for value in known[:-4:-1]:
            if not value.uses and not chance.odds(0.2):
                return value
        return known[-1 - chance.below(min(len(known), 6))]

    def solid(self, type: Type) -> Value:
        """An operand that is seldom poison."""
        value = self.operand(type)
        return self.argument(type) if value in self.fragile and not self.dares() else value

    def variable(self, type: Type) -> Value:
        """A solid operand that is no constant."""
        known = self._by_type.get(type)
        value = known[-1 - self.chance.below(min(len(known), 3))] if known and self.chance.odds(0.5) else None
        return self.argument(type) if value is None or value in self.fragile else value

    def recent(self, accept: Callable[[Type], bool], reach: int = 6) -> Value | None:
        """One of the newest values whose type is accepted; most often the very newest."""
        for value in self.visible[: -reach - 1 : -1]:
            if accept(value.type) and not self.chance.odds(0.35 if value.uses else 0.1):
                return value
        return None

    def leaves(self, reach: int = REACH) -> list[Value]:
        """The values of the current region that nothing uses yet, buffers aside."""
        local = self.visible[max(self.scope_start, len(self.visible) - reach) :]
        return [value for value in local if not value.uses and not is_buffer(value.type)]

    def scalar_type(self, accept: Callable[[Type], bool] | None = None, default: Type | None = None) -> Type:
        """A type of the palette; `default` if none is accepted."""
        types = self.palette.types
        return self.chance.pick([*filter(accept, types)] or ([default] if default else types))

    def argument(self, type: Type, fresh: bool = False) -> Value:
        """An argument of the function, which gains one when needed."""
        if self.palette.sealed and is_sealed_off(type):
            return self._assembled(type)
        known = self._arguments[type]
        if fresh or not known or self.chance.odds(0.6 / len(known) ** 2):
            known.append(self.entry.add_argument(type))
            return known[-1]
        return self.chance.pick(known)

    def _assembled(self, type: Type) -> Value:
        """A value made of arguments that a sealed signature may have."""
        if isinstance(type, ShapedType):
            elements = [self.argument(type.element) for _ in range(type.count or 0)]
            return self.make(f"{type.kind}.from_elements", elements, type, shown=False)
        part = IntegerType(32)
        extension = self.chance.pick(("arith.extui", "arith.extsi"))
        value = self.make(extension, [self.argument(part)], type, shown=False)
        if self.chance.odds(0.6):
            low = self.make("arith.extui", [self.argument(part, fresh=True)], type, shown=False)
            value = self.combine("arith.ori", self.combine("arith.shli", value, width_of(type) - 32), low)
        return value

    def constant(self, type: Type, number: int | None = None) -> Value:
        """`number` in each element, or a drawn value. Constants open the function, so nests stay perfect."""
        element, count = (type.element, type.count or 1) if isinstance(type, ShapedType) else (type, 1)
        if number is None:
            count = count if count > 1 and self.chance.odds(0.6) else 1
            numbers = tuple([draw_number(self.chance, element, self.numbers) for _ in range(count)])
        else:
            numbers = (number if isinstance(element, FloatType) else signed(number, width_of(element)),)
        value = self._constants.get((type, numbers))
        if value is None:
            op = Operation("arith.constant", (), (type,), constant_properties(type, numbers))
            value = self._constants[type, numbers] = self.entry.insert(op, self.entry.first).results[0]
            self.left -= 1
            if not isinstance(element, FloatType):
                self.numbers.append(numbers[0])
        return value


def is_buffer(type: Type) -> bool:
    return isinstance(type, ShapedType) and type.kind == "memref"


def is_sealed_off(type: Type) -> bool:
    if isinstance(type, ShapedType):
        return type.kind != "memref"
    return isinstance(type, IntegerType) and type.width > 32


def _yielded(region: Region) -> Sequence[Value]:
    return region.blocks[-1].terminator.operands if region.blocks else ()


@lru_cache(maxsize=8192)
def parse_properties(text: str) -> DictionaryAttr:
    return cast(DictionaryAttr, parse_attribute(f"{{{text}}}")) if text else EMPTY


def number_attribute(type: Type, numbers: Sequence[int]) -> Attribute:
    if isinstance(type, ShapedType):
        return DenseElementsAttr(numbers, type)
    return FloatAttr(numbers[0], type) if isinstance(type, FloatType) else IntegerAttr(numbers[0], type)


@lru_cache(maxsize=8192)
def constant_properties(type: Type, numbers: tuple[int, ...]) -> DictionaryAttr:
    return DictionaryAttr(value=number_attribute(type, numbers))
