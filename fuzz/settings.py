"""What the user asked for: flags first, then `irfuzz.toml` or `[tool.irfuzz]`, then the defaults."""

import re
import shlex
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ircore.errors import InputError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d+\.?\d*|\.\d+)"
_RANGES = {
    "programs": (1, None),
    "jobs": (1, 4096),
    "size": (1, None),
    "seed": (0, None),
    "index_bits": (2, 64),
}


@dataclass(frozen=True)
class Settings:
    """One field for each flag, under the flag's name."""

    tool: str | None = None
    passes: tuple[str, ...] = ()
    rewrite: tuple[str, ...] = ()
    time: str | None = None
    programs: int | None = None
    seed: int | None = None
    jobs: int | None = None
    size: int | None = None
    ops: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    from_: str | None = None
    out: str = "irfuzz-out"
    minimise: bool = True
    known: str | None = None
    scheduler: str | None = None
    parser: str | None = None
    plugin: tuple[str, ...] = ()
    index_bits: int | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= (most or value):
                bounds = f"from {least} to {most}" if most else f"at least {least}"
                raise InputError(f"{_key(name)} must be {bounds}, not {value}")
        if self.timeout is not None and not 0 <= self.timeout < float("inf"):
            raise InputError(f"timeout must be a number of seconds, not {self.timeout}")
        if self.time is not None:
            parse_duration(self.time)

    @property
    def pipelines(self) -> tuple[tuple[str, ...], ...]:
        return tuple(dict.fromkeys(map(_split_pipeline, self.passes)))

    @property
    def has_target(self) -> bool:
        return bool(self.tool or self.passes or self.rewrite)

    @property
    def whole_tool(self) -> bool:
        return bool(self.tool and not self.passes and not self.rewrite)


def load_settings(**flags: Any) -> Settings:
    """The settings of the current directory, under `flags`. A flag that was not given is None."""
    given = {name: value for name, value in flags.items() if value not in (None, (), [])}
    given.update((name, tuple(value)) for name, value in flags.items() if value and isinstance(value, list))
    if "passes" in given or "rewrite" in given:  # together they make one choice
        given = {"passes": (), "rewrite": ()} | given
    return replace(_from_file(), **given)


def parse_duration(text: str) -> float:
    """`90`, `90s`, `1.5m` or `1h30m`, in seconds."""
    spelt = f"{text}s" if re.fullmatch(_AMOUNT, text) else text
    parts = re.findall(rf"{_AMOUNT}([smhd])", spelt)
    seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
    if not seconds or "".join(map("".join, parts)) != spelt:
        raise InputError(f"time must be a duration such as 90s, 10m or 8h, not '{text}'")
    return seconds


def _split_pipeline(flags: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(flags))
    except ValueError as error:
        raise InputError(f"cannot split the passes {flags!r}: {str(error).lower()}") from None
    if not words:
        raise InputError("--passes is empty")
    return words


def _from_file() -> Settings:
    file = next((path for path in map(Path, ("irfuzz.toml", "pyproject.toml")) if path.is_file()), None)
    if file is None or (
        file.stem == "pyproject" and not re.search(rb"tool\W+irfuzz|\[tool]", file.read_bytes())
    ):
        return Settings()
    import tomllib

    from corpus.records import decode

    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
        if file.stem == "pyproject" or isinstance(table.get("tool"), dict):
            table = table.get("tool", {}).get("irfuzz", {})
        if not isinstance(table, dict):
            raise ValueError("tool.irfuzz must be a table")
        return decode(Settings, dict(_entry(key, value) for key, value in table.items()))
    except (ValueError, InputError) as error:
        raise InputError(f"{file}: {error}") from None


def _entry(key: str, value: object) -> tuple[str, object]:
    """A key of the file as a field, and its value as the flag would give it."""
    known = {_key(field.name): field for field in fields(Settings)}
    key = key.replace("_", "-").replace("minimize", "minimise")
    if key == "no-minimise":
        return "minimise", not value if isinstance(value, bool) else value
    if key not in known:
        from difflib import get_close_matches

        close = get_close_matches(key, known, 1)
        hint = f"did you mean '{close[0]}'?" if close else f"the keys are {', '.join(known)}"
        raise InputError(f"unknown key '{key}'; {hint}")
    if known[key].default == () and isinstance(value, str):
        value = [value]
    return known[key].name, str(value) if key == "time" else value


def _key(name: str) -> str:
    return name.rstrip("_").replace("_", "-")
