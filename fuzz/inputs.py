"""Turns settings into the things that they name. Each function imports only what it needs."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fuzz.plugins import PythonFile, load
from fuzz.settings import Settings
from fuzz.targets.select import make_target
from fuzz.targets.target import Target
from ircore import InputError, Operation
from oracles.effort import CHECK, Effort

if TYPE_CHECKING:
    from fuzz.generator import Options


def read_plugins(settings: Settings) -> tuple[PythonFile, ...]:
    """Also loads them into this process."""
    plugins = tuple(map(PythonFile.read, settings.plugin))
    for plugin in plugins:
        load(plugin)
    return plugins


def check_effort(settings: Settings) -> Effort:
    seconds = CHECK.solver_seconds if settings.timeout is None else settings.timeout
    return replace(CHECK, index_bits=settings.index_bits or CHECK.index_bits, solver_seconds=seconds)


def named_targets(settings: Settings) -> list[Target]:
    """One for each `--passes` and each `--rewrite`."""
    passes = [make_target(settings.tool, pipeline) for pipeline in settings.pipelines]
    return passes + [make_target(settings.tool, (), name) for name in dict.fromkeys(settings.rewrite)]


def file_targets(settings: Settings) -> list[Target]:
    """What to apply to a user's file. A tool alone stands for each pass of the catalogue that it offers."""
    if not settings.tool or not settings.whole_tool:
        return named_targets(settings)
    from fuzz.catalogue import offered_passes
    from fuzz.search.subjects import pass_targets
    from fuzz.tools.tool import Tool

    exact = [entry for entry in offered_passes(Tool(settings.tool).offers) if not entry.lossy]
    offered = [target for entry in exact for target in pass_targets(settings.tool, entry)[:1]]
    if not offered:
        raise InputError(f"{settings.tool} offers no pass that irfuzz knows; name one with --passes")
    return offered


def generator_options(settings: Settings) -> "Options":
    from fuzz.generator import Options

    return Options(settings.size, _split_list(settings.ops), _split_list(settings.types))


def read_sources(settings: Settings) -> list[Operation]:
    """The modules of `--from`. Test files hold invalid IR on purpose, so that is passed over."""
    if settings.from_ is None:
        return []
    from fuzz.tools.reading import Reader

    files = Reader(settings.parser, settings.tool).read_all(ir_files(Path(settings.from_)))
    chunks = [chunk for file in files.values() for chunk in file]
    modules = [chunk.module for chunk in chunks if chunk.module and len(chunk.module.walk()) > 1]
    if not modules:
        errors = (chunk.error for chunk in chunks if chunk.error)
        raise InputError(next(errors, f"{settings.from_} holds no .mlir file with anything to mutate"))
    return modules


def ir_files(path: Path) -> list[Path]:
    """Those within a folder, or else the path itself."""
    if not path.is_dir():
        return [path]
    return sorted(
        file for file in path.rglob("*.mlir*") if file.suffix in (".mlir", ".mlirbc") and file.is_file()
    )


def _split_list(lists: tuple[str, ...]) -> tuple[str, ...]:
    """At commas, but not at those within a type's `<...>`."""
    items = (item.strip() for text in lists for item in re.split(r",(?![^<>]*>)", text))
    return tuple(item for item in items if item)
