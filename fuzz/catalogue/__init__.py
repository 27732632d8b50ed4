"""The passes that irfuzz knows, from `passes.toml`."""

import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib.resources import files


@dataclass(frozen=True)
class Pass:
    name: str
    families: tuple[str, ...]
    """The kinds of program that provoke it; one that is listed twice is drawn twice as often."""
    options: tuple[str, ...] = ("",)
    """Alternative settings."""
    weight: float = 1
    lossy: bool = False
    """It changes values on purpose."""
    alone: bool = False
    """It stays out of random pipelines."""

    def flag(self, options: str) -> str:
        return f"--{self.name}={options}" if options else f"--{self.name}"

    def nested_flag(self, options: str) -> str:
        """For a pass that runs on any function-like op, which a tool does not nest by itself."""
        step = f"{self.name}{{{options}}}" if options else self.name
        return f"--pass-pipeline=builtin.module(func.func({step}))"


def _read() -> tuple[Pass, ...]:
    tables = tomllib.loads(files(__name__).joinpath("passes.toml").read_text())
    return tuple(
        Pass(
            name,
            **{
                **table,
                "families": tuple(table["families"].split()),
                "options": tuple(table.get("options", [""])),
            },
        )
        for name, table in tables.items()
    )


PASSES = _read()
_BY_NAME = {entry.name: entry for entry in PASSES}


def offered_passes(offers: Callable[[str], bool]) -> list[Pass]:
    """The passes of a tool, each with the settings that it takes. `offers` tells whether it knows a flag."""
    narrowed = (
        replace(entry, options=tuple(each for each in entry.options if offers(entry.flag(each))))
        for entry in PASSES
    )
    return [entry for entry in narrowed if entry.options]


def passes_in(flags: Iterable[str]) -> list[Pass]:
    """The known passes of a command line, in order, whether as flags or in a textual pipeline."""
    names = (name for flag in flags for name in re.findall(r"[a-z][\w-]*", flag))
    return [_BY_NAME[name] for name in names if name in _BY_NAME]


def is_lossy(flags: Iterable[str]) -> bool:
    return any(entry.lossy for entry in passes_in(flags))
