"""The user's own rewrite, `file.py:function`. Whatever it does wrong is a finding, never our traceback."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from inspect import signature

import ircore
import oracles
from fuzz.plugins import PythonFile, load
from ircore import InputError, Operation
from ircore.drivers import NoConvergence, walk_and_apply_patterns
from ircore.rewriter import Pattern, Rewriter
from oracles.integrity import check_integrity
from oracles.notifications import Recorder, Replica, check_notifications
from oracles.outcome import Outcome, Problem
from oracles.verifier import verify

SECONDS = 2.0
SECONDS_PER_OP = 0.001
"""A rewrite that takes longer than these together has hung."""

_TICK = 0.05
_OURS = (*ircore.__path__, *oracles.__path__, __file__, threading.__file__)


@dataclass(frozen=True)
class UserRewrite:
    file: PythonFile
    function: str

    @classmethod
    def read(cls, name: str) -> "UserRewrite":
        path, _, function = name.rpartition(":")
        if not (path and function.isidentifier()):
            raise InputError(f"'{name}' names no function; write FILE.py:FUNCTION")
        file = PythonFile.read(path)
        pattern = getattr(load(file), function, None)
        if not callable(pattern):
            raise InputError(f"{path} defines no function '{function}'")
        try:
            signature(pattern).bind("op", "rewriter")
        except TypeError:
            raise InputError(f"{path}: '{function}' must take two arguments, (op, rewriter)") from None
        return cls(file, function)

    def apply(self, programs: Sequence[Operation]) -> list[Outcome]:
        pattern = getattr(load(self.file), self.function)
        outcomes: list[Outcome] = []
        for program in programs:
            outcomes.append(apply_pattern(pattern, program))
            if outcomes[-1].problem and outcomes[-1].problem.kind == "hang":
                break  # the others may hang too, and a campaign must keep its time
        skipped = Outcome(refusal="not tried, since the rewrite hung on an earlier program", rejected=True)
        return outcomes + [skipped] * (len(programs) - len(outcomes))


def apply_pattern(pattern: Pattern, program: Operation) -> Outcome:
    """Offer each op of a copy of `program` to `pattern` once, the module first."""
    module = program.clone()
    before, recorder = Replica(module), Recorder()
    seconds = SECONDS + SECONDS_PER_OP * len(before.contents)
    with redirect_stdout(sys.stderr):  # stdout is for reports
        problem = _guarded(lambda: walk_and_apply_patterns(module, [pattern], Rewriter(recorder)), seconds)
    if problem := problem or check_integrity(module):
        return Outcome(problem=problem)
    problem = check_notifications(before, recorder.events, module) or verify(module)
    return Outcome(module, recorder.refusal, problem=problem)


def _guarded(work: Callable[[], None], seconds: float) -> Problem | None:
    """Runs `work` in a thread of its own, since a timer signal reaches only a process's main thread."""
    errors: list[BaseException] = []

    def run() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    for _ in range(int(seconds / _TICK)):  # in ticks, so that a suspended process loses no time
        thread.join(_TICK)
        if not thread.is_alive():
            return _raised(errors[0]) if errors else None
    assert thread.ident is not None
    frame = sys._current_frames().get(thread.ident)
    stack = _users_frames(traceback.extract_stack(frame) if frame else [])
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
    thread.join(_TICK)
    return Problem(
        "hang", "process", f"the rewrite did not end within {seconds:.0f} s", "hang", detail=_lines(stack)
    )


def _raised(error: BaseException) -> Problem:
    stack = _users_frames(traceback.extract_tb(error.__traceback__))
    if isinstance(error, NoConvergence):
        return Problem("hang", "process", str(error), "no convergence", detail=_lines(stack))
    name = type(error).__name__
    where = f" at {stack[-1].filename}:{stack[-1].lineno}" if stack else ""
    mark = f"{name} in {stack[-1].name}: {stack[-1].line}" if stack else name
    return Problem(
        "crash", "process", f"the rewrite raised {name}{where}: {error}", mark, detail=_lines(stack)
    )


def _users_frames(stack: Sequence[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    return [frame for frame in stack if not frame.filename.startswith(_OURS)][-10:]


def _lines(stack: list[traceback.FrameSummary]) -> list[str]:
    return [f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}" for frame in stack]
