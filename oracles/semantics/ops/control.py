"""Calls, assertions and structured control flow."""

from collections.abc import Callable, Sequence

import numpy as np

from ircore import Operation, Region, Type
from ircore.attributes import DenseArrayAttr, SymbolRefAttr
from ircore.types import ShapedType
from oracles.algebra.lanes import LaneInt
from oracles.algebra.values import Int, Truth, any_of, both, either, negate, possible, unless
from oracles.semantics.machine import Machine, runs
from oracles.semantics.ops.integers import add_overflows
from oracles.semantics.promises import promises_of, rely_on
from oracles.semantics.regions import run_region
from oracles.semantics.values import (
    Datum,
    MemRef,
    Scalar,
    Tensor,
    Unsupported,
    element_count,
    merge,
    merge_all,
)
from oracles.semantics.world import Name


@runs("func.call")
def call(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    name = op.require("callee", SymbolRefAttr).name
    callee, types = machine.symbols.get(name), [result.type for result in op.results]
    if callee is None or callee.name != "func.func":
        raise Unsupported(f"a call to @{name}, which is no func.func")
    if not callee.regions[0].blocks:
        return _call_outside(machine, op, name, operands)
    depth = machine.call_stack.count(callee)
    if depth and not machine.recurses(depth):
        machine.cut_if(True)
        return [machine.poison(type) for type in types]
    machine.spend_trip()
    callers_values, machine.values = machine.values, {}
    machine.call_stack.append(callee)
    with machine.memory.allocation_scope():
        results = run_region(machine, callee.regions[0], operands, types)
    machine.call_stack.pop()
    machine.values = callers_values
    return results


def _call_outside(machine: Machine, op: Operation, name: str, operands: list[Datum]) -> Sequence[Datum]:
    """The callee sees its operands and exposed memory. What it gives and writes are inputs."""
    if name not in machine.world.declared:
        raise Unsupported(f"a call to @{name}, which only the result declares")
    if any(isinstance(operand, MemRef) for operand in operands):
        raise Unsupported(f"a memref passed to the declaration @{name}")
    if "llvm.readnone" in machine.symbols[name].attributes:
        raise Unsupported(f"a call to @{name}, which is declared to have no effect")
    memory = machine.memory
    exposed = [(label, *memory.visible[label]) for label in memory.exposed]
    machine.emit(
        f"call @{name}", [*operands, *(memory.contents(memref, type) for _, memref, type in exposed)]
    )

    earlier_calls = _earlier_calls(machine)

    def answer(what: Name, type: Type) -> Scalar:
        """An input that depends on how many calls came before."""
        found = None
        for number, condition in earlier_calls:
            candidate = machine.world.input(("call", number, name, *what), type)
            found = candidate if found is None else merge(condition, candidate, found)
        assert found is not None
        return found

    for label, memref, element in exposed:
        memory.fill(memref, [answer((label, i), element) for i in range(element_count(memref.shape))])
    results: list[Datum] = []
    for result in op.results:
        if not isinstance(result.type, ShapedType):
            results.append(answer((f"result {result.index}",), result.type))
        else:
            blank = machine.poison(result.type)
            cells = range(len(blank.elements))
            results.append(
                Tensor(
                    blank.shape, [answer((f"result {result.index}", i), result.type.element) for i in cells]
                )
            )
    for position, datum in enumerate(results):
        rely_on(machine, promises_of(machine.symbols[name], "res_attrs", position), datum)
    machine.calls = (machine.calls + 1).when(machine.active, machine.calls)
    machine.possible_calls = range(
        machine.possible_calls.start + (machine.active is True), machine.possible_calls.stop + 1
    )
    return results


def _earlier_calls(machine: Machine) -> list[tuple[int, Truth]]:
    """Each number of calls that may have gone outside so far, and on which inputs."""
    calls = machine.calls
    if calls.known is not None:
        return [(calls.known, True)]
    numbers: Sequence[int] = machine.possible_calls
    if isinstance(calls, LaneInt):
        numbers = np.unique(np.where(machine.live(), calls.data, 0)).tolist()
    for _ in numbers[2::2]:  # in a long loop, this work would outgrow that of the trips
        machine.spend_trip()
    return [(number, calls.eq(number)) for number in numbers]


@runs("cf.assert")
def assertion(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    fails = machine.decisive(operands[0]).eq(0)
    if fails is not False:
        machine.emit("assertion fails", [], fails)
        machine.halted = either(machine.halted, machine.live(fails))
    return []


@runs("vector.print")
def print_value(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    details = sorted(text for _, text in op.properties.essentials | op.attributes.essentials)
    machine.emit(" ".join(["print", *(value.type.text for value in op.operands), *details]), operands)
    return []


def run_cases(machine: Machine, conditions: Sequence[Truth], regions: Sequence[Region]) -> list[Datum]:
    """Run each region on its condition. Each input meets exactly one."""
    results = None
    for condition, region in zip(conditions, regions):
        guard = both(machine.active, condition)
        if region.blocks and (condition is True or possible(guard)):
            results = merge_all(
                condition, machine.under(guard, machine.run_block, region.blocks[0], []), results
            )
    if results is None and regions[0].parent is not None:  # no input is here at all
        return [machine.poison(result.type) for result in regions[0].parent.results]
    return results or []


@runs("scf.if")
def conditional(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    taken = machine.decisive(operands[0]).eq(1)
    return run_cases(machine, [taken, negate(taken)], op.regions)


@runs("scf.index_switch")
def switch(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    flag = machine.decisive(operands[0])
    cases = op.require("cases", DenseArrayAttr).values
    if len({case % (1 << flag.width) for case in cases}) < len(cases):
        raise Unsupported("scf.index_switch with cases that are equal at this width of index")
    taken = [flag.eq(case) for case in cases]
    return run_cases(machine, [negate(any_of(taken)), *taken], op.regions)


@runs("scf.execute_region")
def execute_region(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    return run_region(machine, op.regions[0], [], [result.type for result in op.results])


def count(
    machine: Machine,
    op: object,
    bounds: tuple[Int, Int, Int],
    initial: list[Datum],
    body: Callable[[Scalar, list[Datum]], list[Datum]],
    unsigned: bool = False,
    closed: bool = True,
) -> list[Datum]:
    """A counted loop. It counts in whole numbers: a counter that would wrap has passed the bound."""
    lower, upper, step = bounds
    machine.undefined_if(step.eq(0) if unsigned else step.slt(1))
    results: list[Datum] | None = None

    def below_upper(counter: Int) -> Truth:
        return counter.ult(upper) if unsigned else counter.slt(upper)

    def iterate(state: list[Datum]) -> tuple[Truth, list[Datum]]:
        nonlocal results
        counter, carried = state[0].value, body(Scalar(state[0].value), state[1:])
        wraps = (counter + step).ult(counter) if unsigned else add_overflows(counter, step)
        machine.unsure_if(wraps)  # the lowering would wrap, and go on
        again = unless(below_upper(counter + step), wraps)
        if again is not True:
            results = merge_all(machine.active, carried, results)
        return both(machine.active, again), [Scalar(counter + step), *carried]

    entered = both(machine.active, both(below_upper(lower), step.ne(0)))
    if not possible(entered):
        return initial
    if entered is not machine.active:
        results = initial
    machine.under(entered, machine.loop, op, [Scalar(lower), *initial], iterate, closed)
    return initial if results is None else results


@runs("scf.for")
def counted_loop(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    lower, upper, step = map(machine.decisive, operands[:3])

    def body(counter: Scalar, carried: list[Datum]) -> list[Datum]:
        return machine.run_block(op.body, [counter, *carried])

    return count(machine, op, (lower, upper, step), operands[3:], body, op.attr("unsignedCmp") is not None)


@runs("scf.while")
def while_loop(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    results: list[Datum] | None = None

    def iterate(state: list[Datum]) -> tuple[Truth, list[Datum]]:
        nonlocal results
        condition, *forwarded = machine.run_block(op.body, state)
        again = machine.decisive(condition).eq(1)
        if again is not True:
            results = merge_all(machine.active, forwarded, results)
        guard = both(machine.active, again)
        if not possible(guard):
            return False, []
        return guard, machine.under(guard, machine.run_block, op.regions[1].blocks[0], forwarded)

    machine.loop(op, operands, iterate)
    return [machine.poison(result.type) for result in op.results] if results is None else results
