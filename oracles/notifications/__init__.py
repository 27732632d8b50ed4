"""The notification oracle: could a listener have kept an exact copy of the IR from the events alone?"""

from ircore import Operation
from oracles.notifications.events import Event, Recorder
from oracles.notifications.replay import Replay
from oracles.notifications.replica import Replica
from oracles.notifications.timeline import Timeline
from oracles.outcome import Problem

__all__ = ["Recorder", "Replica", "check_notifications"]


def check_notifications(before: Replica, events: list[Event], after: Operation) -> Problem | None:
    """Play `events` on `before`, which is used up, and name the first fault on the way to `after`."""
    timeline = Timeline(before, events)
    fault = Replay(before, events, timeline).first_fault(after)
    if fault is None:
        return None
    where = "" if fault.event is None else f" (event {fault.event + 1})"
    message = f"{fault.kind}: {fault.message}{where}"
    return Problem(
        "notification", "notifications", message, fault.kind.value, detail=timeline.lines(fault.event)
    )
