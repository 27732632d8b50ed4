"""One call of a public function from outside: sets up its arguments and memory, and collects what it did."""

from dataclasses import dataclass, replace

from ircore import Operation, Type
from ircore.attributes import DenseElementsAttr, TypeAttr
from ircore.symbols import function_type, is_public
from ircore.types import I32, ShapedType, element_type
from oracles.algebra.values import Truth, any_of, negate, unless
from oracles.semantics.machine import Machine
from oracles.semantics.ops.integers import dense
from oracles.semantics.promises import promises_of, rely_on
from oracles.semantics.regions import run_region
from oracles.semantics.shaped import shaped_type
from oracles.semantics.values import (
    Datum,
    MemRef,
    Scalar,
    Tensor,
    Unsupported,
    element_count,
    merge,
    row_major_strides,
    scalars_of,
)
from oracles.semantics.world import Name


@dataclass
class Run:
    machine: Machine
    arguments: list[Datum]
    """As they came in; for a memref, its contents."""
    results: list[Datum]
    memory: dict[str, Tensor]
    """The final contents of the memory that outlives the call."""

    @property
    def settled(self) -> Truth:
        """The inputs on which it is certain how the run ended, and that it was defined."""
        return negate(any_of([self.machine.undefined, self.machine.cut, self.machine.unsure]))

    @property
    def informative(self) -> Truth:
        """Of those, the inputs on which it shows something other than poison."""
        shown = self.results or [
            *self.memory.values(),
            *(x for event in self.machine.events for x in event.values),
        ]
        scalars = [scalar for datum in shown for scalar in scalars_of(datum)]
        return unless(self.settled, bool(scalars) and negate(any_of(negate(x.poison) for x in scalars)))


def run_function(machine: Machine, function: Operation) -> Run:
    type, memory = function_type(function), machine.memory
    for name in machine.world.globals:
        if name in machine.symbols:
            _set_up_global(machine, name, machine.symbols[name])
    arguments = _arguments(machine, function)
    incoming = [_contents(machine, datum, kind) for datum, kind in zip(arguments, type.inputs)]
    machine.call_stack.append(function)
    with memory.allocation_scope():
        results = run_region(machine, function.regions[0], arguments, type.results)
    machine.values = {}
    if any(isinstance(result, MemRef) for result in results):
        machine.unprovable = "a returned memref is compared by its contents, not by what it aliases"
    results = [_contents(machine, result, kind) for result, kind in zip(results, type.results)]
    final = {label: memory.contents(*seen) for label, seen in memory.visible.items()}
    del memory.machine  # with no cycle, the arrays need not wait for the garbage collector
    return Run(machine, incoming, results, final)


def _contents(machine: Machine, datum: Datum, type: Type) -> Datum:
    return machine.memory.contents(datum, element_type(type)) if isinstance(datum, MemRef) else datum


def _drawn(machine: Machine, name: Name, shape: tuple[int, ...], element: Type) -> Tensor:
    return Tensor(shape, [machine.world.input((*name, i), element) for i in range(element_count(shape))])


def _arguments(machine: Machine, function: Operation) -> list[Datum]:
    world = machine.world
    arguments: list[Datum] = []
    unshared: set[int] = set()
    groups: dict[tuple[Type, int | None], dict[int, tuple[int, ...]]] = {}
    for position, type in enumerate(function_type(function).inputs):
        if position in world.ignored:
            arguments.append(None)
            continue
        if not isinstance(type, ShapedType):
            arguments.append(world.input(("argument", position), type))
            continue
        if type.count is None:
            machine.unprovable = "a dynamic shape is tried at a few small sizes only"
        shape = tuple(
            world.scenario.size_of(position, axis) if size is None else size
            for axis, size in enumerate(type.shape)
        )
        if type.kind != "memref":
            arguments.append(_drawn(machine, ("argument", position), shape, type.element))
            continue
        arguments.append(None)
        if type.extras:
            machine.unprovable = "a memref argument's layout is taken to be contiguous"
        if "llvm.noalias" in promises_of(function, "arg_attrs", position):
            unshared.add(position)
        is_alone = bool(type.extras) or position in unshared
        groups.setdefault((type.element, position if is_alone else None), {})[position] = shape
    for (element, alone), shapes in groups.items():
        for position, memref in _side_by_side(machine, function, element, shapes).items():
            if world.scenario.overlap == "any" and alone is None:
                memref = _or_within_global(machine, position, memref, element)
            arguments[position] = memref
            machine.memory.visible[f"argument {position}"] = memref, element
            if position not in unshared:
                machine.memory.exposed.append(f"argument {position}")
    for position, argument in enumerate(arguments if function.attr("arg_attrs") else ()):
        if argument is not None:
            rely_on(machine, promises_of(function, "arg_attrs", position), argument)
    return arguments


def _side_by_side(
    machine: Machine, function: Operation, element: Type, shapes: dict[int, tuple[int, ...]]
) -> dict[int, MemRef]:
    """Memref arguments that may alias lie in one buffer, so that they can overlap."""
    overlap, first = machine.world.scenario.overlap, min(shapes)
    total = sum(map(element_count, shapes.values()))
    true_layout = len(shapes) == 1 and not shaped_type(function.body.arguments[first]).extras
    whole = machine.memory.allocate(_drawn(machine, ("memory", first), (total,), element), True, true_layout)
    memrefs, disjoint_start = {}, 0
    for number, (position, shape) in enumerate(shapes.items()):
        room = total - element_count(shape)
        start = machine.algebra.integer(disjoint_start, 32)
        if overlap == "any" and room:
            start = machine.world.input(("offset", position), I32).value
            start = start.when(start.ult(room + 1), disjoint_start)
        elif isinstance(overlap, int):
            start = start.like(min((number if overlap >= 0 else number + 1 - len(shapes)) * overlap, room))
        disjoint_start += element_count(shape)
        memrefs[position] = MemRef(
            whole.buffers, Scalar(whole.base.value + start), shape, row_major_strides(shape)
        )
    return memrefs


def _or_within_global(machine: Machine, position: int, memref: MemRef, element: Type) -> MemRef:
    """A memref argument may also point into a global that the caller can reach."""
    for label in machine.memory.exposed:
        shared, its_element = machine.memory.visible[label]
        room = element_count(shared.shape) - element_count(memref.shape)
        if label.startswith("@") and its_element is element and room >= 0:
            start = machine.world.input(("offset", position, label), I32).value - 1  # so 0 is "elsewhere"
            within = replace(memref, buffers=shared.buffers, base=Scalar(shared.base.value + start))
            memref = merge(start.ult(room + 1), within, memref)
    return memref


def _set_up_global(machine: Machine, name: str, definition: Operation) -> None:
    type, initial = definition.require("type", TypeAttr).type, definition.attr("initial_value")
    if not isinstance(type, ShapedType):
        raise Unsupported(f"the type {type}")
    shape, memory = tuple(size or 0 for size in type.shape), machine.memory
    constant = definition.attr("constant") is not None
    # Earlier calls may have left anything in a global; a private one is sure to be seen only as it starts.
    shared = not constant and (is_public(definition) or machine.world.general)
    if initial is None or shared:
        contents = _drawn(machine, ("global", name), shape, type.element)
    elif isinstance(initial, DenseElementsAttr):
        contents = dense(machine, initial)
    elif initial.text == "unit":
        contents = machine.poison_tensor(shape, type.element)
    else:
        raise Unsupported(f"the initial value of @{name}")
    memory.globals[name] = memory.allocate(contents, not constant, true_layout=not type.extras)
    if not constant and name not in machine.world.unread:
        memory.visible[f"@{name}"] = memory.globals[name], type.element
    if shared and name not in machine.world.unread:
        memory.exposed.append(f"@{name}")
