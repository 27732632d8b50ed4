"""Control-flow graphs: any forward edges, and back edges on which a counter runs out."""

from collections.abc import Sequence

from fuzz.generator.builder import Builder
from fuzz.generator.numbers import draw_number, signed, width_of
from fuzz.generator.signatures import is_integer
from fuzz.generator.statements.flow import counter_type, outcomes, result_values, small_value
from fuzz.generator.statements.ranges import compare, condition
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.spelling import array, predicate, segments
from ircore import Block, Value
from ircore.attributes import DenseElementsAttr
from ircore.types import I1, I32, IntegerType, ShapedType

Edge = tuple[Block, Sequence[Value]]


@statement("cf.br", cost=2, nests=True)
def chain(b: Builder) -> None:
    _graph(b, fan_out=1, loops=False)


@statement("cf.cond_br", cost=4, nests=True)
def acyclic(b: Builder) -> None:
    _graph(b, fan_out=2, loops=False)


@statement("cf.switch", cost=4, nests=True, needs=is_integer)
def switches(b: Builder) -> None:
    _graph(b, fan_out=4, loops=False)


@statement("cf.cond_br/loop", cost=8, nests=True)
def cyclic(b: Builder) -> None:
    _graph(b, fan_out=2, loops=True)


def _graph(b: Builder, fan_out: int, loops: bool) -> None:
    if b.may_branch:
        _Graph(b, fan_out, loops).build()
    elif b.allows("scf.execute_region"):
        with b.nested(may_branch=True) as (region, _):
            _Graph(b, fan_out, loops).build()
            values = result_values(b)
            b.emit("scf.yield", values)
        b.emit("scf.execute_region", (), [value.type for value in values], regions=[region])


class _Graph:
    """Node 0 is the current block, and building goes on in the last. Loops may be irreducible."""

    def __init__(self, b: Builder, fan_out: int, loops: bool) -> None:
        self.b, self.fan_out = b, fan_out
        chance = b.chance
        last = self.last = chance.between(1 + loops, 2 if fan_out == 1 else max(3, min(b.left // 4, 6)))
        # An edge to the next node keeps every node reachable; a skip over it makes diamonds.
        self.successors = [
            [
                node + 1,
                *(
                    chance.between(node + 1, last)
                    for _ in range(chance.below(fan_out) or (not node and fan_out > 1))
                ),
            ]
            for node in range(last)
        ]
        for node in range(1, last - 1):
            if any(node + 1 in earlier for earlier in self.successors[:node]) and chance.odds(0.7):
                self.successors[node][0] = chance.between(node + 2, last)
        self.latches: dict[int, int] = {}
        for _ in range(chance.pick((1, 1, 2)) if loops else 0):
            latch = chance.between(1, last - 1)
            self.latches[latch] = chance.between(1, latch)
        for latch, header in self.latches.items():
            self.successors[latch] = [header, *self.successors[latch][:1]]
        self.counted = range(min(self.latches.values(), default=0), max(self.latches, default=-1) + 1)
        """The nodes whose first argument is the counter."""
        self.counter_type = counter_type(b)
        self.blocks = {0: b.block}

    def build(self) -> None:
        b, region = self.b, self.b.block.parent
        assert region is not None
        limit = None
        if self.latches:
            dynamic = b.chance.odds(0.5)
            limit = small_value(b, self.counter_type) if dynamic else b.constant(self.counter_type, 3)
        dominators, start, trips = self._dominators(), len(b.visible), b.trips
        defined: dict[int, list[Value]] = {}
        b.depth += 1
        for node in range(self.last + 1):
            # A loop that is entered from the side may have a dominator that is yet to be built.
            for dominator in sorted(dominators[node] & defined.keys()):
                b.show(defined[dominator])
            own = len(b.visible)
            if node:
                b.block = region.append(self._block(node))
                b.show(b.block.arguments)
            if node == self.last:
                break
            b.trips = trips * (4 if node in self.counted else 1)
            if node and not b.chance.odds(0.3):
                b.fill_some()
            self._terminate(node, limit)
            defined[node] = b.hide_from(own)
            b.hide_from(start)
        b.depth, b.trips = b.depth - 1, trips

    def _dominators(self) -> list[set[int]]:
        """A node that no path reaches sees only what the first block sees."""
        reachable = self._reached(None)
        dominators = [{0, node} for node in range(self.last + 1)]
        for node in range(1, self.last):
            for cut_off in reachable - self._reached(node):
                dominators[cut_off].add(node)
        return dominators

    def _reached(self, avoided: int | None) -> set[int]:
        reached = [0]
        for node in reached:
            if node != self.last:
                reached += {*self.successors[node]} - {*reached, avoided}
        return set(reached)

    def _block(self, node: int) -> Block:
        if node not in self.blocks:
            b = self.b
            types = [value.type for value in b.leaves()[-2:] if not b.chance.odds(0.4)]
            types += [b.scalar_type() for _ in range(b.chance.pick((0, 1, 0, 1, 2)) if not types else 0)]
            self.blocks[node] = Block([self.counter_type, *types] if node in self.counted else types)
        return self.blocks[node]

    def _terminate(self, node: int, limit: Value | None) -> None:
        b = self.b
        counter: Value | None = self.blocks[node].arguments[0] if node in self.counted else None
        test = None
        if node in self.latches and counter and limit:
            counter = b.combine("arith.addi", counter, 1)
            test = compare(b, "slt", counter, limit)
        edges = [self._edge(target, counter) for target in self.successors[node]]
        if test is not None:
            cond_br(b, test, *edges)
        elif len(edges) == 1:
            b.emit("cf.br", edges[0][1], successors=[edges[0][0]])
        elif self.fan_out == 2:
            cond_br(b, condition(b), *b.chance.shuffled(edges))
        else:
            _switch(b, b.chance.shuffled(edges))

    def _edge(self, target: int, counter: Value | None) -> Edge:
        b, block = self.b, self._block(target)
        counts = target in self.counted
        values = outcomes(b, [argument.type for argument in block.arguments[counts:]])
        if counts:
            values.insert(0, counter or b.constant(self.counter_type, 0))
        b.fragile.update(argument for argument, value in zip(block.arguments, values) if value in b.fragile)
        return block, values


def cond_br(b: Builder, test: Value, taken: Edge, other: Edge) -> None:
    sizes = segments(1, len(taken[1]), len(other[1]))
    b.emit("cf.cond_br", [test, *taken[1], *other[1]], (), sizes, successors=[taken[0], other[0]])


def _switch(b: Builder, edges: list[Edge]) -> None:
    type = b.scalar_type(lambda type: isinstance(type, IntegerType) and 2 < type.width <= 64, I32)
    drawn = (draw_number(b.chance, type, b.numbers), *b.chance.shuffled((0, 1, 2, -1)))
    cases = list(dict.fromkeys(signed(case, width_of(type)) for case in drawn))[: len(edges) - 1]
    counts = [len(values) for _, values in edges]
    properties = (
        f"case_operand_segments = {array(counts[1:], 'i32')}, "
        f"case_values = {DenseElementsAttr(cases, ShapedType('vector', [len(cases)], type))}, "
        f"{segments(1, counts[0], sum(counts[1:]))}"
    )
    operands = [b.solid(type), *(value for _, values in edges for value in values)]
    b.emit("cf.switch", operands, (), properties, successors=[block for block, _ in edges])


@statement("cf.assert", cost=3, needs=is_integer)
def assertion(b: Builder) -> None:
    """It holds on most inputs."""
    if b.dares():
        test = condition(b)
    else:
        type = counter_type(b)
        test = b.make("arith.cmpi", [b.argument(type), b.constant(type)], I1, predicate("ne"))
    b.emit("cf.assert", [test], (), 'msg = "holds"')
