"""Reads users' files. irfuzz parses the generic form itself; all else goes through a real MLIR."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from fuzz.tools.batch import Reply
from fuzz.tools.diagnostics import position_in
from fuzz.tools.process import run
from fuzz.tools.reduction_kinds import has_kinds
from fuzz.tools.source import BYTECODE_MAGIC, check_nesting, load, split_chunks, without_locations
from fuzz.tools.tool import Tool
from ircore import InputError, Operation, ParseError, parse_module
from ircore.errors import LimitError
from oracles.verifier import first_violation

P = TypeVar("P", bound=str | Path)

_OWN_PARSER = "irfuzz"
_UNKNOWN_SYNTAX = re.compile(r"is unknown|not found|unregistered|unknown (?:type|attribute)|custom format")
_SOURCE_LINE = re.compile(r'"[^"]*":(\d+):\d+')


@dataclass(eq=False)
class Chunk:
    """One module of a file: a valid `module`, or an `error` that names the file and line."""

    file: str
    first_line: int = 1
    module: Operation | None = None
    error: str | None = None
    parser: str | None = None
    """Who accepted or rejected the text. None if it never got that far."""

    def is_invalid_beside(self, before: "Chunk") -> bool:
        """Whether this is IR that fails where `before` passes, and not merely something we cannot read."""
        if self.error is None or self.parser is None or before.module is None:
            return False
        return self.parser == before.parser or not _UNKNOWN_SYNTAX.search(self.error)


class Reader:
    """In each module, `op.line` is the op's line in the user's file."""

    def __init__(self, parser: str | None = None, tool: str | None = None) -> None:
        self.named = parser or tool
        self.parser_is_named = parser is not None

    @cached_property
    def tool(self) -> Tool:
        """The real parser: `--parser`, `--tool`, the newest `mlir-opt` on the PATH, or the wheel's."""
        return Tool(self.named or _newest_mlir_opt() or _wheel_opt())

    def custom_form(self, module: Operation) -> str | None:
        return self.tool.custom_form(module)

    def read(self, path: str | Path) -> list[Chunk]:
        return self.read_all([path])[path]

    def read_text(self, text: str | bytes, file: str) -> list[Chunk]:
        data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
        texts: dict[Chunk, str] = {}
        chunks = self._begin(data, file, texts)
        self._finish(texts)
        return chunks

    def read_all(self, paths: Iterable[P]) -> dict[P, list[Chunk]]:
        """The chunks of each file. They share one process, or need none if all is valid generic form."""
        files: dict[P, list[Chunk]] = {}
        texts: dict[Chunk, str] = {}
        for path in dict.fromkeys(paths):
            name = "<stdin>" if str(path) == "-" else str(path)
            try:
                data = load(path)
            except InputError as error:
                files[path] = [Chunk(name, error=str(error))]
            else:
                files[path] = self._begin(data, name, texts)
        self._finish(texts)
        return files

    def _begin(self, data: bytes, file: str, texts: dict[Chunk, str]) -> list[Chunk]:
        """Does what irfuzz can do alone, and adds to `texts` each chunk that has no error yet."""
        if data.startswith(BYTECODE_MAGIC):
            return [self._read_bytecode(file, data)]
        chunks = []
        for line, text in split_chunks(data):
            chunks.append(chunk := Chunk(file, line))
            self._read_generic(chunk, text)
            if chunk.error is None:
                texts[chunk] = text
        return chunks

    def _finish(self, texts: dict[Chunk, str]) -> None:
        """Once the real parser must run, it verifies the generic chunks too: it knows every op's rules."""
        if texts and (self.parser_is_named or any(chunk.module is None for chunk in texts)):
            replies = self.tool.runner(locations=True).each(list(map(without_locations, texts.values())))
            for chunk, reply in zip(texts, replies):
                self._take(chunk, reply)

    def _read_generic(self, chunk: Chunk, text: str) -> None:
        """Leaves the chunk with neither module nor error where only a real parser can tell."""
        parse = self.tool.parse if self.named and has_kinds(text) else parse_module
        try:
            check_nesting(text, chunk.file, chunk.first_line)
            module = parse(text, chunk.file, chunk.first_line)
        except ParseError as error:
            chunk.error = str(error) if isinstance(error, LimitError) else None
            return
        violation = first_violation(module)
        if violation is None:
            chunk.module, chunk.parser = module, _OWN_PARSER
        elif violation.oracle == "dominance":  # the only rules that are the same in every MLIR
            chunk.error, chunk.parser = f"{chunk.file}:{violation.op.line}: {violation}", _OWN_PARSER

    def _take(self, chunk: Chunk, reply: Reply) -> None:
        answered = not (reply.fault or reply.skipped)
        if reply.ir and chunk.module:
            chunk.parser = self.tool.executable
        elif reply.ir:
            module = self._convert(chunk, reply.ir)
            for op in module.walk() if module else ():
                line = position_in(op.location or "")[0]
                op.line = chunk.first_line + max(line - reply.first_line, 0) if line else 0
                _drop_locations(op)
        elif chunk.module is None or (answered and not _UNKNOWN_SYNTAX.search(reply.error.message)):
            # Generic form from another version stands, where all that this parser lacks is a name.
            error = reply.error
            place = f"{chunk.first_line + error.line - 1}:{error.column}" if error.line else chunk.first_line
            chunk.module, chunk.parser = None, self.tool.executable if answered else None
            chunk.error = f"{chunk.file}:{place}: {error.message} (read by {Path(self.tool.executable).name})"

    def _read_bytecode(self, name: str, data: bytes) -> Chunk:
        chunk = Chunk(name)
        reply = self.tool.runner(locations=True).alone(data)
        if not reply.ir:
            chunk.error = f"{name}: {self.tool.executable} cannot read this bytecode: {reply.error.message}"
            chunk.parser = self.tool.executable if " op " in reply.error.message else None
        elif module := self._convert(chunk, reply.ir):
            for op in module.walk():
                found = _SOURCE_LINE.search(op.location or "")
                op.line = int(found[1]) if found else 0
                _drop_locations(op)
        return chunk

    def _convert(self, chunk: Chunk, generic: str) -> Operation | None:
        try:
            chunk.module, chunk.error, chunk.parser = self.tool.parse(generic), None, self.tool.executable
        except ParseError as error:
            chunk.error, chunk.parser = f"{chunk.file}:{chunk.first_line}: {error.cause}", None
        return chunk.module


def _drop_locations(op: Operation) -> None:
    """They speak of the text that the parser was given, and would only slow every later step."""
    op.location = None
    for region in op.regions:
        for block in region.blocks:
            for argument in block.arguments:
                argument.location = None


def _newest_mlir_opt() -> str | None:
    found: dict[str, Path] = {}
    for folder in reversed(os.get_exec_path()):
        found |= {
            path.name: path
            for path in Path(folder).glob("mlir-opt*")
            if re.fullmatch(r"mlir-opt(-\d+)?", path.name) and os.access(path, os.X_OK)
        }

    def version(name: str) -> int:
        said = name if name != "mlir-opt" or len(found) == 1 else run([name, "--version"]).stdout
        number = re.search(r"(?:-|version )(\d+)", said)
        return int(number[1]) if number else 0

    return max(sorted(found), key=version, default=None)


def _wheel_opt() -> str:
    """The `iree-opt` within the wheel. Running it spares us the import, and its crashes are its own."""
    package = find_spec("iree")
    for folder in (package and package.submodule_search_locations) or ():
        if (program := Path(folder, "compiler", "_mlir_libs", "iree-opt")).exists():
            return str(program)
    raise InputError("custom syntax needs a real MLIR: name one with --parser, or put mlir-opt on the PATH")
