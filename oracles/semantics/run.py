"""One call of a public function from outside: sets up its arguments and memory, and collects what it did."""

from dataclasses import dataclass

from ircore import Operation, Type
from ircore.attributes import DenseElementsAttr, TypeAttr
from ircore.symbols import function_type, is_public
from ircore.types import I32, ShapedType, element_type
from oracles.algebra.values import Truth, any_of, negate, unless
from oracles.semantics.machine import Machine
from oracles.semantics.ops.integers import dense
from oracles.semantics.regions import run_region
from oracles.semantics.values import (
    Datum,
    MemRef,
    Scalar,
    Tensor,
    Unsupported,
    element_count,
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
    arguments = _arguments(machine, function)
    incoming = [_contents(machine, datum, kind) for datum, kind in zip(arguments, type.inputs)]
    for name in machine.world.globals:
        if name in machine.symbols:
            _set_up_global(machine, name, machine.symbols[name])
    machine.call_stack.append(function)
    results = run_region(machine, function.regions[0], arguments, type.results)
    if any(isinstance(result, MemRef) for result in results):
        machine.unprovable = "a returned memref is compared by its contents, not by what it aliases"
    results = [_contents(machine, result, kind) for result, kind in zip(results, type.results)]
    return Run(
        machine, incoming, results, {label: memory.contents(*seen) for label, seen in memory.visible.items()}
    )


def _contents(machine: Machine, datum: Datum, type: Type) -> Datum:
    return machine.memory.contents(datum, element_type(type)) if isinstance(datum, MemRef) else datum


def _drawn(machine: Machine, name: Name, shape: tuple[int, ...], element: Type) -> Tensor:
    return Tensor(shape, [machine.world.input((*name, i), element) for i in range(element_count(shape))])


def _arguments(machine: Machine, function: Operation) -> list[Datum]:
    world, types = machine.world, function_type(function).inputs
    promises = function.attr("arg_attrs")
    arguments: list[Datum] = []
    sharing: dict[Type, dict[int, tuple[int, ...]]] = {}
    for position, type in enumerate(types):
        if not isinstance(type, ShapedType):
            arguments.append(world.input(("argument", position), type))
            continue
        if type.count is None:
            machine.unprovable = "a dynamic shape is tried at a few small sizes only"
        shape = tuple(world.scenario.size if size is None else size for size in type.shape)
        if type.kind == "memref":
            sharing.setdefault(type.element, {})[position] = shape
            if type.extras:
                machine.unprovable = "a memref argument's layout is taken to be contiguous"
        arguments.append(
            None if type.kind == "memref" else _drawn(machine, ("argument", position), shape, type.element)
        )
    for element, shapes in sharing.items():
        plain = not any(getattr(types[position], "extras", ()) for position in shapes)
        may_alias = plain and not (promises and "noalias" in promises.text)
        for position, memref in _memref_arguments(machine, element, shapes, plain, may_alias).items():
            arguments[position] = memref
            machine.memory.visible[f"argument {position}"] = memref, element
            machine.memory.exposed.append(f"argument {position}")
    if promises and "noundef" in promises.text:  # as for `noalias`, one promise is taken for all
        machine.unsure_if(any_of(x.poison for datum in arguments for x in scalars_of(datum)))
    return arguments


def _memref_arguments(
    machine: Machine, element: Type, shapes: dict[int, tuple[int, ...]], plain: bool, may_alias: bool
) -> dict[int, MemRef]:
    """Arguments of one element type lie in one buffer, so that they can overlap."""
    world, overlap = machine.world, machine.world.scenario.overlap
    total = sum(map(element_count, shapes.values()))
    contents = _drawn(machine, ("memory", element.text), (total,), element)
    whole = machine.memory.allocate(contents, true_layout=plain and len(shapes) == 1)
    memrefs, disjoint_start = {}, 0
    for number, (position, shape) in enumerate(shapes.items()):
        room = total - element_count(shape)
        start = machine.algebra.integer(disjoint_start, 32)
        if may_alias and overlap == "any" and room:
            start = world.input(("offset", position), I32).value
            machine.undefined_if(start.like(room).ult(start))
        elif may_alias and isinstance(overlap, int):
            start = start.like(min((number if overlap >= 0 else number + 1 - len(shapes)) * overlap, room))
        disjoint_start += element_count(shape)
        memrefs[position] = MemRef(
            whole.buffers, Scalar(whole.base.value + start), shape, row_major_strides(shape)
        )
    return memrefs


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
    if not constant and any(
        element is type.element for label, (_, element) in memory.visible.items() if label[0] != "@"
    ):
        machine.unprovable = f"a memref argument may alias @{name}"
    memory.globals[name] = memory.allocate(contents, not constant, true_layout=not type.extras)
    if not constant:
        memory.visible[f"@{name}"] = memory.globals[name], type.element
    if shared:
        memory.exposed.append(f"@{name}")
