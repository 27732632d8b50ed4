"""On which inputs does one run fail to refine another?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from oracles.algebra.floats import F64, Float
from oracles.algebra.values import Int, Truth, any_of, both, differ, either, negate, possible, unless
from oracles.semantics.elements import points
from oracles.semantics.machine import Event
from oracles.semantics.run import Run
from oracles.semantics.values import Datum, Scalar, Tensor

Symptom = Literal["value", "poison", "undefined", "effects", "memory"]


@dataclass(frozen=True)
class Difference:
    where: Truth
    symptom: Symptom
    subject: str
    values: tuple[Datum, Datum] | None = None


def failure(before: Run, after: Run, firm: bool) -> Truth:
    """Where the source ends well and the result does something else.

    `firm` leaves out all that hangs on an open choice, as a finding must. A proof leaves out nothing.
    """
    wrong = any_of(difference.where for difference in differences(before, after, firm))
    if firm:
        return unless(both(before.settled, wrong), after.machine.unsure)
    return unless(wrong, either(before.machine.undefined, before.machine.cut))


def differences(before: Run, after: Run, firm: bool) -> Iterator[Difference]:
    """In the order in which a reader should hear of them."""
    yield Difference(unless(after.machine.undefined, firm and after.machine.excused), "undefined", "")
    followed = negate(after.machine.cut)
    yield from _events(before, after, firm, followed)
    returned = unless(followed, before.machine.halted)
    for number, (old, new) in enumerate(zip(before.results, after.results)):
        yield from _data(old, new, firm, returned, "value", f"result {number}")
    for label, old in before.memory.items():
        if label in after.memory:  # a private global may vanish
            yield from _data(old, after.memory[label], firm, returned, "memory", f"the memory of {label}")


def _data(
    old: Datum, new: Datum, firm: bool, guard: Truth, symptom: Symptom, subject: str
) -> Iterator[Difference]:
    if isinstance(old, Tensor):
        if old.shape != new.shape:
            yield Difference(guard, symptom, f"the shape of {subject}", (old, new))
            return
        for point, a, b in zip(points(old.shape), old.elements, new.elements):
            if a is not b:
                yield from _data(a, b, firm, guard, symptom, f"element {list(point)} of {subject}")
    elif old is not new and possible(where := both(guard, mismatch(old, new, firm))):
        yield Difference(where, symptom, subject, (old, new))


def mismatch(old: Scalar, new: Scalar, firm: bool = False) -> Truth:
    wrong = unless(either(new.poison, negate(old.value.same(new.value))), old.poison)
    loose = either(old.loose, new.loose)
    if not firm or loose is False:
        return wrong
    if old.near is not False or new.near is not False:
        vague = either(unless(old.loose, old.near), unless(new.loose, new.near))
        loose = either(vague, unless(loose, _far_apart(old.value, new.value)))
    return unless(wrong, loose)


def _far_apart(a: Float, b: Float) -> Truth:
    """Beyond any library's error: one is NaN and the other not, or they differ by over a quarter."""
    if a.format.fraction_bits < 7:
        return False
    x, y = (value.real.convert(F64) for value in (a, b))
    limit = x.like(min(a.format.largest, 1e300))
    x, y = (limit.when(limit.lt(v), (-limit).when(v.lt(-limit), v)) for v in (x, y))
    allowed = (abs(x) + abs(y)) * x.like(0.125) + x.like(2**-7)
    return either(differ(a.is_nan(), b.is_nan()), allowed.lt(abs(x - y)))


def _events(before: Run, after: Run, firm: bool, followed: Truth) -> Iterator[Difference]:
    """The n-th event that happens must be alike on both sides, whichever ops emit it."""
    olds, news = before.machine.events, after.machine.events
    relevant = both(followed, before.settled) if firm else True
    aligned = 0
    for old, new in zip(olds, news):
        if possible(both(relevant, differ(old.guard, new.guard))):
            break
        yield from _event(old, new, firm, both(followed, old.guard))
        aligned += 1
    if aligned == len(olds) == len(news):
        return
    olds, news, zero = olds[aligned:], news[aligned:], before.machine.algebra.integer(0, 32)
    old_places, new_places = _places(olds, zero), _places(news, zero)
    yield Difference(both(followed, old_places[-1].ne(new_places[-1])), "effects", "the number of effects")
    for old, old_place in zip(olds, old_places):
        for new, new_place in zip(news, new_places):
            if possible(together := both(both(old_place.eq(new_place), old.guard), new.guard)):
                yield from _event(old, new, firm, both(followed, together))


def _places(events: Sequence[Event], place: Int) -> list[Int]:
    """How many events have happened before each, and after the last."""
    places = [place]
    for event in events:
        places.append((places[-1] + 1).when(event.guard, places[-1]))
    return places


def _event(old: Event, new: Event, firm: bool, guard: Truth) -> Iterator[Difference]:
    if old.label != new.label or len(old.values) != len(new.values):
        yield Difference(guard, "effects", "the order of effects")
        return
    for number, (a, b) in enumerate(zip(old.values, new.values)):
        yield from _data(a, b, firm, guard, "effects", f"value {number} of '{old.label}'")
