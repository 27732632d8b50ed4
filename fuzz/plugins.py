"""A user's Python files: plugins, which give their ops a form and a meaning, and rewrites."""

import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from ircore.errors import InputError


@dataclass(frozen=True)
class PythonFile:
    """It carries its source, so a worker on another machine needs no copy of the file."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: str) -> "PythonFile":
        try:
            return cls(path, Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None


@cache
def load(file: PythonFile) -> ModuleType:
    """Runs the file, once in each process."""
    module = ModuleType(f"irfuzz_user_{Path(file.path).stem}")
    module.__file__, sys.modules[module.__name__] = file.path, module
    sys.path.append(str(Path(file.path).resolve().parent))  # as for a script, its neighbours can be imported
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(file.source, file.path, "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename or file.path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(frames) if frame.filename == file.path), 1)
        raise InputError(f"{file.path}:{line}: {type(error).__name__}: {error}") from None
    return module
