"""An unexpected exception as a record."""

import traceback
from pathlib import Path

from corpus.history import Fault


def describe_exception(error: BaseException) -> tuple[str, str]:
    """Its message, and where it was raised."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "a worker"
    return f"{type(error).__name__}: {error}"[:500], place


def make_fault(error: BaseException, target: str, batch_seed: int, program: str | None = None) -> Fault:
    message, place = describe_exception(error)
    trace = "".join(traceback.format_exception(error, limit=-40))
    return Fault(message, place, target, batch_seed, traceback=trace, program=program)
