"""Buries a program in ops that have nothing to do with its bug, and whose values all stay in use."""

import random

from fuzz.minimiser.channels import exits
from fuzz.minimiser.constants import constant_op
from fuzz.minimiser.signatures import update_signature
from ircore import Block, DictionaryAttr, Operation, Region, Value
from ircore.attributes import IntegerAttr
from ircore.symbols import count_ops, is_public, referenced_symbols, symbol_name
from ircore.types import I1, I16, I32, I64, INDEX

_MIXERS = ("arith.addi", "arith.subi", "arith.xori", "arith.muli")


def buried(program, ops, seed):
    """A copy of `program` with about `ops` more ops among those of its public function.

    They form one chain of i32 values, through branches and loops, which reads the program's own
    integers as it passes them and is mixed into its results. A function that calls itself keeps its
    signature, so there the chain is printed.
    """
    program = program.clone()
    function = next(op for op in program.body if op.name == "func.func" and is_public(op))
    is_open = symbol_name(function) not in referenced_symbols(program)
    filler = _Filler(random.Random(seed))
    places = list(function.body)
    values = [function.body.add_argument(I32) if is_open else filler.constant(7, I32, places[0])]
    cuts = sorted(filler.random.randrange(ops) for _ in places[1:])
    for place, start, end in zip(places, [0, *cuts], [*cuts, ops]):
        own = [value for value in (place.previous.results if place.previous else ()) if value.type is I32]
        values.append(filler.chain(values[-1], values + own, end - start, place, depth=0))
    for way_out in exits(function):
        results = [
            filler.add("arith.xori", [value, values[-1]], I32, way_out) if value.type is I32 else value
            for value in way_out.operands
        ]
        way_out.set_operands([*results, values[-1]] if is_open else results)
        if not is_open:
            way_out.parent.insert(Operation("vector.print", [values[-1]]), way_out)
    update_signature(function)
    return program


class _Filler:
    def __init__(self, random):
        self.random = random

    def add(self, name, operands, type, place, **properties):
        return place.parent.insert(
            Operation(name, operands, [type], DictionaryAttr(properties)), place
        ).result

    def constant(self, number, type, place):
        return place.parent.insert(constant_op(IntegerAttr(number, type), type), place).result

    def chain(self, value: Value, visible, ops, place, depth):
        visible = list(visible)
        while ops > 0:
            start = place.previous
            visible.append(value := self._link(value, visible, min(ops, 40 >> depth), place, depth))
            op = place.previous
            while op is not start:
                ops, op = ops - count_ops(op), op.previous
        return value

    def _link(self, value, visible, room, place, depth):
        choose, other = self.random.choice, self.random.choice(visible[-30:])
        kind = choose(["mix"] * 4 + ["constant"] * 3 + ["cast", "select"] + ["for", "if"] * (room > 8))
        if kind == "constant":
            other = self.constant(self.random.randrange(-99, 100) | 1, I32, place)
        elif kind == "cast":
            type, there, back = choose([(I64, "extsi", "trunci"), (I16, "trunci", "extui")])
            other = self.add(f"arith.{back}", [self.add(f"arith.{there}", [other], type, place)], I32, place)
        elif kind in ("select", "if"):
            test = self.add("arith.cmpi", [value, other], I1, place, predicate=IntegerAttr(choose([2, 6])))
            if kind == "select":
                other = self.add("arith.select", [test, other, choose(visible)], I32, place)
            else:
                regions = [self._region([], value, visible, room // 3, depth) for _ in range(2)]
                return place.parent.insert(Operation("scf.if", [test], [I32], regions=regions), place).result
        elif kind == "for":
            bounds = [self.constant(number, INDEX, place) for number in (0, choose([1, 2, 3]), 1)]
            regions = [self._region([INDEX, I32], None, visible, room // 2, depth)]
            return place.parent.insert(
                Operation("scf.for", [*bounds, value], [I32], regions=regions), place
            ).result
        return self.add(choose(_MIXERS[:3] if other is value else _MIXERS), [value, other], I32, place)

    def _region(self, types, value, visible, ops, depth):
        end = Operation("scf.yield")
        block = Block(types, [end])
        end.set_operands([self.chain(value or block.arguments[-1], visible, ops, end, depth + 1)])
        return Region([block])
