"""Plugins: Python files that describe a user's ops and give them a meaning."""

import sys
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from ircore.errors import InputError


@dataclass(frozen=True)
class Plugin:
    """It carries its source, so a worker on another machine needs no copy of the file."""

    path: str
    source: bytes


@cache
def load_plugin(plugin: Plugin) -> None:
    module = ModuleType(f"irfuzz_plugin_{Path(plugin.path).stem}")
    module.__file__ = plugin.path
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(plugin.source, plugin.path, "exec"), module.__dict__)
    except SyntaxError as error:
        raise InputError(f"{error.filename or plugin.path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(frames) if frame.filename == plugin.path), 1)
        raise InputError(f"{plugin.path}:{line}: {type(error).__name__}: {error}") from None
