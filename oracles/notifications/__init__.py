"""The notification oracle: could a listener have kept an exact copy of the IR from the events alone?"""

from ircore import Operation
from oracles.notifications.events import Event, Recorder
from oracles.notifications.replay import Fault, Replay
from oracles.notifications.replica import Replica
from oracles.notifications.timeline import Timeline
from oracles.outcome import Problem

__all__ = ["Recorder", "Replica", "check_notifications"]


def check_notifications(before: Replica, events: list[Event], after: Operation) -> Problem | None:
    """Play `events` on `before`, which is used up, and name the first fault on the way to `after`."""
    timeline = Timeline(before, events)
    replay = Replay(before, events, after, timeline)
    try:
        replay.run()
    except Fault as fault:
        message = f"{fault} (event {replay.now + 1})" if replay.now < len(events) else str(fault)
        detail = timeline.lines(replay.now)
        return Problem("notification", "notifications", message, fault.kind.value, detail=detail)
    return None
