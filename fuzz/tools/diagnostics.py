"""Makes sense of what a tool says on stderr: its errors, and how it died."""

import re
import signal
from dataclasses import dataclass

from fuzz.tools.process import Finished
from oracles.outcome import Problem

_POSITION = re.compile(r'(?:within split at <stdin>:(\d+) offset |<?stdin>?)"?:(\d+):(\d+)')
_ERROR = re.compile(r"^(.*?)\berror: (.*)", re.MULTILINE)
_PARTICULARS = re.compile(r"(?<!\w)'[^']*'|\"[^\"]*\"|[%@^][\w$.#-]+|0x[0-9a-fA-F]+|#?\d+")

_DEATH_NOTICE = re.compile(r"^(?:PLEASE submit a bug report|Stack dump|LLVM ERROR)|ERROR: \w+Sanitizer", re.M)
_LAST_WORDS = re.compile(r"Assertion .*|LLVM ERROR: .*|UNREACHABLE executed|\w+Sanitizer: [\w-]+")
_FRAME = re.compile(r"^ *#?\d+ +(?:\S+ +)?0x[0-9a-f]+ +(?:in )?([^\s(].*|\(anonymous.*)", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^  File ".*?([^/"]+)", line \d+, in (\S+)', re.MULTILINE)
_PYTHON_ERROR = re.compile(r"^(?:\w+\.)*(\w+(?:Error|Exception))\b.*", re.MULTILINE)
_PYTHON_REFUSALS = {"NotImplementedError", "PassFailedException", "DiagnosticException"}
_RUNTIME = re.compile(r"llvm::|std::|_|gsignal|raise|abort|pthread_|SignalHandler|c?free|malloc|mem|operator")
_IR_CORE = re.compile(
    r"mlir::(?:detail|Op\w*|Value\w*|Block\w*|Region|Builder|Rewriter\w*|\w*Type|\w*Attr(?:ibute)?)::"
)

_LIMITS = {
    "time": Problem("hang", "process", "the tool does not finish", "does not finish"),
    "memory": Problem("crash", "process", "the tool's memory grows past the limit", "out of memory"),
    "output": Problem("hang", "process", "the tool floods its output", "floods its output"),
}


@dataclass(frozen=True)
class Error:
    message: str
    line: int = 0
    """In the text that the tool was given; 0 if it names none."""
    column: int = 0

    @property
    def signature(self) -> str:
        """The message, less its names, types and numbers."""
        return " ".join(_PARTICULARS.sub("_", self.message.partition(", has ")[0]).split())


def position_in(text: str) -> tuple[int, int]:
    """The line and column of the first location. MLIR 16 and 19 count from a chunk's start."""
    found = _POSITION.search(text)
    return (int(found[1] or 1) + int(found[2]) - 1, int(found[3])) if found else (0, 0)


def first_error(diagnostics: str) -> Error:
    if found := _ERROR.search(diagnostics):
        return Error(found[2][:400], *position_in(found[1]))
    lines = diagnostics.strip().splitlines() or ["it gives no reason"]
    # Python programs state the cause last, LLVM's option parser first.
    cause = lines[0] if "command line" in lines[0] or "positional" in lines[0] else lines[-1]
    return Error(cause.strip()[:400], *position_in(diagnostics))


def fault_of(finished: Finished) -> Problem | None:
    """The crash or hang that ended a run, if one did."""
    if finished.exceeded:
        return _LIMITS[finished.exceeded]
    if finished.code == 0:
        return None
    if "Traceback (most recent call last)" in finished.stderr:
        return _python_crash(finished.stderr)
    notice = _DEATH_NOTICE.search(finished.stderr)
    death = _signal_name(finished.code)
    if not notice and not death:
        return None
    words = _LAST_WORDS.search(finished.stderr)
    frames = " < ".join(_top_frames(finished.stderr))
    cause = words[0][:300] if words else death or "a fatal error"
    signature = " in ".join(filter(None, [words and Error(cause).signature, frames])) or cause
    stack = finished.stderr[notice.start() if notice else -2000 :].splitlines()[:40]
    message = f"the tool crashes with {cause}" + (f" in {frames}" if frames else "")
    return Problem("crash", "process", message, signature, detail=[line[:300] for line in stack])


def _signal_name(code: int) -> str | None:
    """A shell passes a signal on as 128 + N, and a Python wrapper as 256 - N."""
    numbers = (-code, code - 128, 256 - code if code < 255 else 0)
    return next((each.name for each in signal.Signals if each in numbers), None)


def _top_frames(stack: str) -> list[str]:
    """The named frames down to the first that says whose fault it is.

    Addresses, arguments and the C++ and LLVM libraries differ from build to build, so they are left out.
    """
    frames: list[str] = []
    for frame in _FRAME.findall(stack):
        name, count = frame.replace("(anonymous namespace)::", ""), 1
        while count:
            name, count = re.subn(r"<[^<>]*>", "", name)
        name = (re.split(r"\(| \+ | /", name)[0].split() or ["_"])[-1]
        if not _RUNTIME.match(name) and name not in frames:
            frames.append(name)
            if not _IR_CORE.match(name) or len(frames) == 3:
                break
    return frames


def _python_crash(traceback: str) -> Problem | None:
    errors = list(_PYTHON_ERROR.finditer(traceback))
    if errors and errors[-1][1] in _PYTHON_REFUSALS:
        return None
    place = ":".join(["", *_PYTHON_FRAME.findall(traceback)][-1])
    kind, cause = (errors[-1][1], errors[-1][0][:300]) if errors else ("an exception", "an exception")
    stack = [line[:300] for line in traceback.splitlines()[-40:]]
    return Problem("crash", "process", f"the tool crashes with {cause}", f"{kind} in {place}", detail=stack)
