"""A user's file as text: its chunks, and what must be seen to before a real parser gets one."""

import io
import re
import sys
from itertools import accumulate
from pathlib import Path

from ircore import InputError
from ircore.errors import ParseError
from ircore.limits import MAX_FILE_BYTES, MAX_NESTING
from ircore.text.scanner import STRING, Scanner

BYTECODE_MAGIC = b"ML\xefR"

_CHUNK_BREAK = re.compile(r"^[ \t]*// -----(?:[ \t]*|// IR Dump .*)(?:\n|\Z)", re.MULTILINE)
_TEXT = rf"{STRING}|//[^\n]*"
_BRACKETS = re.compile(rf"{_TEXT}|([\[({{])|([\])}}])")
_TRAILING_LOCATION = re.compile(rf"{_TEXT}|[=,\[(<]\s*loc\(|(?<![\w.$#@%!^-])(loc)\(")


def load(path: str | Path) -> bytes:
    """The bytes of a file, or of stdin for `-`."""
    try:
        with open(sys.stdin.fileno() if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:
            too_large = str(path) != "-" and Path(path).stat().st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if too_large or len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES // 2**20} MB, which is the limit")
    if b"\0" in data and not data.startswith(BYTECODE_MAGIC):
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(f"{path}:{line}: a NUL byte: this is neither UTF-8 text nor MLIR bytecode")
    return data


def split_chunks(data: bytes) -> list[tuple[int, str]]:
    """Each chunk's first line and text."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read()
    texts = _CHUNK_BREAK.split(text)
    return list(zip(accumulate((text.count("\n") + 1 for text in texts), initial=1), texts))


def check_nesting(text: str, file: str, first_line: int) -> None:
    """MLIR's parser recurses without a limit, and would crash."""
    depth = 0
    for found in _BRACKETS.finditer(text) if sum(map(text.count, "[({")) > MAX_NESTING else ():
        depth += bool(found[1]) - bool(found[2])
        if depth > 2 * MAX_NESTING:  # the generic form takes two brackets a region
            scanner = Scanner(text, file, first_line)
            scanner.position, scanner.depth = found.start(), MAX_NESTING
            scanner.descend()


def without_locations(text: str) -> str:
    """Blanks each op's `loc(...)`, so that the parser locates the op where it stands in the text."""
    pieces, scanner = [], Scanner(text, "")
    for found in _TRAILING_LOCATION.finditer(text) if "loc(" in text else ():
        if found[1] and found.start() >= scanner.position:
            pieces.append(text[scanner.position : found.start()])
            scanner.position = found.end(1)
            try:
                pieces.append(re.sub(".", " ", "loc" + scanner.bracketed()))
            except ParseError:
                return text  # the parser will say what is wrong
    return "".join(pieces) + text[scanner.position :]
