"""Memory: one list of cells, each holding a whole element. A memref is a window on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ircore import Type
from ircore.types import I1
from oracles.algebra.values import Truth, any_of, both, either
from oracles.semantics.elements import PLACE_BITS, Place, add, as_place, matches, offsets_in, read, write
from oracles.semantics.values import Buffer, MemRef, Scalar, Tensor, Unsupported, row_major_strides

if TYPE_CHECKING:
    from oracles.semantics.machine import Machine

READ, WRITE = "read", "write"
Accesses = dict[int, dict[str, Truth]]
"""For each cell, on which inputs it is read, written, or updated by each kind of atomic."""


@dataclass
class ParallelLoop:
    """What the finished iterations of a parallel loop have touched, and what the present one has."""

    earlier: Accesses = field(default_factory=dict)
    present: Accesses = field(default_factory=dict)


class Memory:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.cells: list[Scalar] = []
        self.globals: dict[str, MemRef] = {}
        self.visible: dict[str, tuple[MemRef, Type]] = {}
        """By description, the memory that outlives the function."""
        self.exposed: list[str] = []
        """Those of `visible` that an external function can read and write."""
        self.parallel_loops: list[ParallelLoop] = []
        self.stack: list[Buffer] = []
        """What `alloca` has made in the open scopes."""

    def allocate(
        self, contents: Tensor, writable: bool = True, true_layout: bool = True, on_heap: bool = False
    ) -> MemRef:
        start = len(self.cells)
        self.cells += [*contents.elements, self.machine.world.constant(0, I1)]
        buffer = Buffer(
            range(start, len(self.cells) - 1), len(self.cells) - 1, writable, true_layout, on_heap
        )
        base = Scalar(self.machine.algebra.integer(start, PLACE_BITS))
        return MemRef((buffer,), base, contents.shape, row_major_strides(contents.shape))

    def free(self, memref: MemRef) -> None:
        if any(set(seen.buffers) & set(memref.buffers) for seen, _ in self.visible.values()):
            raise Unsupported("memref.dealloc of the caller's memory")
        machine = self.machine
        base = machine.decisive(memref.base)
        for buffer in memref.buffers:
            here = len(memref.buffers) == 1 or (base - buffer.cells.start).ult(len(buffer.cells) + 1)
            machine.undefined_if(both(here, not buffer.on_heap or self._is_freed(buffer)))
            # The op forbids freeing a view, but the lowering does the right thing with one.
            is_view = both(here, base.ne(buffer.cells.start))
            machine.unsure_if(is_view)
            machine.undefined_if(is_view)
            write(self.cells, [(buffer.freed, here)], machine.active, machine.world.constant(1, I1))

    @contextmanager
    def allocation_scope(self) -> Iterator[None]:
        """What `alloca` makes within it is gone afterwards."""
        depth = len(self.stack)
        yield
        for buffer in self.stack[depth:]:
            self.cells[buffer.freed] = self.machine.world.constant(1, I1)
        del self.stack[depth:]

    def load(self, memref: MemRef, place: Place, element: Type, access: str = READ) -> Scalar:
        if (cell := self._plain_cell(memref, place)) is not None:
            return self.cells[cell]
        found: Scalar = read(self.cells, self._touch(memref, place, access)) or self.machine.poison(element)
        return found

    def store(self, memref: MemRef, place: Place, new: Scalar, access: str = WRITE) -> None:
        write(self.cells, self._touch(memref, place, access), self.machine.active, new)

    def contents(self, memref: MemRef, element: Type) -> Tensor:
        places = offsets_in(memref.shape, memref.strides)
        return Tensor(memref.shape, [self.load(memref, place, element) for place in places])

    def fill(self, memref: MemRef, elements: Sequence[Scalar]) -> None:
        for place, new in zip(offsets_in(memref.shape, memref.strides), elements):
            self.store(memref, place, new)

    def _plain_cell(self, memref: MemRef, place: Place) -> int | None:
        """The cell, in the usual case: all inputs read the same one, and nothing can go wrong."""
        base, buffer = memref.base, memref.buffers[0]
        if (
            type(place) is not int
            or base.poison is not False
            or base.loose is not False
            or self.parallel_loops
        ):
            return None
        start = base.value.known
        if start is None or start + place not in buffer.cells or self.cells[buffer.freed].value.known != 0:
            return None
        cell: int = start + place
        return cell

    def _is_freed(self, buffer: Buffer) -> Truth:
        return self.cells[buffer.freed].value.eq(1)

    def _touch(self, memref: MemRef, place: Place, access: str) -> list[tuple[int, Truth]]:
        machine, hits = self.machine, []
        address = add(as_place(machine.decisive(memref.base)), place)
        for buffer in memref.buffers:
            found = list(matches(address, [buffer.cells]))
            forbidden = either(self._is_freed(buffer), access != READ and not buffer.writable)
            if forbidden is not False:
                machine.undefined_if(both(forbidden, any_of(hit for _, hit in found)))
            hits += found
        for loop in self.parallel_loops:
            for cell, hit in hits:
                self._note(loop, cell, access, hit)
        return hits

    def _note(self, loop: ParallelLoop, cell: int, access: str, hit: Truth) -> None:
        machine = self.machine
        for other, guard in loop.earlier.get(cell, {}).items():
            if {access, other}.isdisjoint((READ, WRITE)):
                if access != other:  # atomics do not race, but only those of one kind commute
                    self.note_ordered_effect(both(hit, guard))
            elif access != READ or other != READ:
                machine.undefined_if(both(hit, guard))
        _record(loop.present, cell, access, both(machine.active, hit))

    def end_iteration(self) -> None:
        loop = self.parallel_loops[-1]
        for cell, accesses in loop.present.items():
            for access, guard in accesses.items():
                _record(loop.earlier, cell, access, guard)
        loop.present = {}

    def note_ordered_effect(self, condition: Truth = True) -> None:
        """Within a parallel loop, what depends on the order of iterations is an open choice."""
        if self.parallel_loops:
            self.machine.unsure_if(condition)
            self.machine.unprovable = ORDER_MATTERS


ORDER_MATTERS = "the outcome of a parallel loop or a reduction may depend on its order"


def _record(accesses: Accesses, cell: int, access: str, guard: Truth) -> None:
    kinds = accesses.setdefault(cell, {})
    kinds[access] = either(kinds.get(access, False), guard)
