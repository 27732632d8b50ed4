"""Runs a region of several blocks.

The blocks are put in an order in which each follows its predecessors, with each loop as one item.
A block then runs once a trip, for all the inputs that have branched to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ircore import Block, Operation, Region, Type, Value
from ircore.attributes import DenseElementsAttr
from ircore.dialects.control import successor_operands
from oracles.algebra.values import Truth, any_of, both, either, negate, possible
from oracles.semantics.machine import Machine
from oracles.semantics.values import Datum, Unsupported, merge, merge_all

_EXITS = ("func.return", "scf.yield", "memref.alloca_scope.return")


def run_region(
    machine: Machine, region: Region, arguments: Sequence[Datum], types: Sequence[Type]
) -> list[Datum]:
    """Give the values of `types` with which the region is left."""
    entry = region.blocks[0]
    if entry.terminator.name in _EXITS:
        return machine.run_block(entry, arguments)
    walk = _Walk(machine, {entry: (machine.active, list(arguments))})
    order = _reverse_postorder(entry)
    machine.under(machine.active, walk.run, _nest(order, {block: i for i, block in enumerate(order)}))
    return [machine.poison(type) for type in types] if walk.results is None else walk.results


@dataclass
class _Loop:
    head: Block
    items: list[Block | _Loop]
    outliving: list[Value]
    """Defined within and used beyond."""
    reducible: bool


def _reverse_postorder(entry: Block) -> list[Block]:
    order, seen, stack = [], {entry}, [(entry, iter(entry.successors))]
    while stack:
        block = next((block for block in stack[-1][1] if block not in seen), None)
        if block is None:
            order.append(stack.pop()[0])
        else:
            seen.add(block)
            stack.append((block, iter(block.successors)))
    return order[::-1]


def _nest(blocks: list[Block], rank: dict[Block, int], head: Block | None = None) -> list[Block | _Loop]:
    items: list[Block | _Loop] = []
    remaining = set(blocks)
    for block in blocks:
        if block not in remaining:
            continue
        latches = [] if block is head else [other for other in block.predecessors if other in remaining]
        members = {block}
        for member in latches:  # grows into all that reach a latch without passing the head
            if member not in members:
                members.add(member)
                latches += [other for other in member.predecessors if other in remaining]
        remaining -= members
        items.append(_loop(block, members, rank) if latches else block)
    return items


def _loop(head: Block, members: set[Block], rank: dict[Block, int]) -> _Loop:
    blocks = sorted(members, key=rank.__getitem__)

    def lies_within(op: Operation) -> bool:
        return op.parent in members or any(ancestor.parent in members for ancestor in op.ancestors())

    outliving = [
        value
        for block in blocks
        for value in _defined_in(block)
        if not all(lies_within(op) for op, _ in value.uses)
    ]
    reducible = all(
        other in members or other not in rank for block in blocks[1:] for other in block.predecessors
    )
    return _Loop(head, _nest(blocks, rank, head), outliving, reducible)


def _defined_in(block: Block) -> list[Value]:
    return [*block.arguments, *(result for op in block for result in op.results)]


class _Walk:
    def __init__(self, machine: Machine, pending: dict[Block, tuple[Truth, list[Datum]]]) -> None:
        self.machine, self.pending = machine, pending
        self.results: list[Datum] | None = None
        self.irreducible = False

    def run(self, items: list[Block | _Loop]) -> None:
        for item in items:
            if isinstance(item, _Loop):
                self._run_loop(item)
            elif item in self.pending:
                self._run_block(item)

    def _run_loop(self, loop: _Loop) -> None:
        machine, pending = self.machine, self.pending
        kept: dict[Value, Datum] = {}

        def iterate(state: list[Datum]) -> tuple[Truth, list[Datum]]:
            guard = machine.active
            pending[loop.head] = guard, state
            self.run(loop.items)
            if not self.irreducible:  # those who leave in this trip keep this trip's values
                for value in filter(machine.values.__contains__, loop.outliving):
                    kept[value] = merge(guard, machine.values[value], kept.get(value, machine.values[value]))
            return pending.pop(loop.head, (False, []))

        if not loop.reducible:  # those who enter from the side get as far as the head first
            self.irreducible = True
            self.run(loop.items)
        if loop.head in pending:
            machine.active, state = pending.pop(loop.head)
            machine.loop(loop.head, state, iterate, closed=not self.irreducible)
        machine.values.update(kept)

    def _run_block(self, block: Block) -> None:
        machine, terminator = self.machine, block.terminator
        guard, arguments = self.pending.pop(block)
        # Without a single head, a value may be needed again after other inputs have redefined it.
        old = (
            {v: machine.values[v] for v in _defined_in(block) if v in machine.values}
            if self.irreducible
            else {}
        )
        machine.active = guard
        operands = machine.run_block(block, arguments)
        machine.values.update({value: merge(guard, machine.values[value], old[value]) for value in old})
        if terminator.name in _EXITS:
            self.results = merge_all(guard, operands, self.results)
        elif terminator.name == "ub.unreachable":
            machine.undefined_if(True)
        else:
            edges = zip(_conditions(machine, terminator, operands), successor_operands(terminator))
            for successor, (condition, passed) in zip(terminator.successors, edges):
                self._branch(successor, both(guard, condition), [machine.values[value] for value in passed])

    def _branch(self, block: Block, guard: Truth, arguments: list[Datum]) -> None:
        if possible(guard):
            earlier, others = self.pending.get(block, (False, None))
            self.pending[block] = either(earlier, guard), merge_all(guard, arguments, others)


def _conditions(machine: Machine, branch: Operation, operands: list[Datum]) -> list[Truth]:
    if branch.name == "cf.br":
        return [True]
    if branch.name not in ("cf.cond_br", "cf.switch"):
        raise Unsupported(branch.name)
    flag = machine.decisive(operands[0])
    if branch.name == "cf.cond_br":
        return [flag.eq(1), flag.ne(1)]
    cases = branch.require("case_values", DenseElementsAttr).expanded() if branch.successors[1:] else ()
    if len(set(cases)) < len(cases):
        raise Unsupported("cf.switch with a repeated case")
    taken = [flag.eq(case) for case in cases]
    return [negate(any_of(taken)), *taken]
