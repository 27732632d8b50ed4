"""An unexpected exception as a message, or as a record."""

import os
import traceback
from pathlib import Path

from corpus.history import Fault
from ircore import InputError


def explain(error: Exception) -> str:
    if os.environ.get("IRFUZZ_TRACEBACK"):
        raise error
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message, place = _describe(error)
    return f"a fault in irfuzz itself or in a plugin, at {place}: {message} (IRFUZZ_TRACEBACK=1 shows more)"


def _describe(error: BaseException) -> tuple[str, str]:
    """Its message, and where it was raised."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "a worker"
    return f"{type(error).__name__}: {error}"[:500], place


def make_fault(error: BaseException, target: str, batch_seed: int, program: str | None = None) -> Fault:
    message, place = _describe(error)
    trace = "".join(traceback.format_exception(error, limit=-40))
    return Fault(message, place, target, batch_seed, traceback=trace, program=program)
