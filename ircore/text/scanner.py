"""A position in MLIR text, with the steps that every part of the grammar takes."""

import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

from ircore.errors import LimitError, ParseError
from ircore.limits import MAX_NESTING

T = TypeVar("T")

STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
GAP = r"\s*+(?://[^\n]*+\s*+)*+"
"""White space and comments."""
NAME = r"[\w$.-]++"

_GAP = re.compile(GAP)
_BRACKET = re.compile(rf'{STRING}|->|[<>(){{}}\[\]"]')
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")


def unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    return _ESCAPE.sub(_unescaped, literal[1:-1].encode()).decode(errors="surrogateescape")


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


class Scanner:
    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.text, self.file, self.first_line = text, file, first_line
        self.position = 0
        self.depth = 0

    def fail(self, cause: str, position: int | None = None, error: type[ParseError] = ParseError) -> NoReturn:
        position = self.position if position is None else position
        line = self.first_line + self.text.count("\n", 0, position)
        raise error(self.file, line, position - self.text.rfind("\n", 0, position), cause)

    def expected(self, what: str) -> NoReturn:
        self.peek()
        found = self.text[self.position : self.position + 20].split()
        self.fail(f"expected {what}, found {repr(found[0]) if found else 'the end of the file'}")

    def peek(self) -> str:
        """Skip to the next token, and give its first character."""
        first = self.text[self.position : self.position + 1]
        if first.isspace() or first == "/":
            self.position = _GAP.match(self.text, self.position).end()  # type: ignore[union-attr]
            return self.text[self.position : self.position + 1]
        return first

    def accept(self, token: str) -> bool:
        self.peek()
        found = self.text.startswith(token, self.position)
        if found:
            self.position += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.expected(repr(token))

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        found = pattern.match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"nested more than {MAX_NESTING} levels deep, which is the limit", error=LimitError)

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        """Items between commas, up to and including `closer`."""
        if self.accept(closer):
            return []
        self.descend()
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(closer)
        self.depth -= 1
        return items

    def bracketed(self) -> str:
        """The text from the opening bracket at hand to its partner."""
        start, open_brackets = self.position, []
        for found in _BRACKET.finditer(self.text, start):
            token = found[0]
            if token in _CLOSERS:
                open_brackets.append(_CLOSERS[token])
            elif token == open_brackets[-1]:
                open_brackets.pop()
                if not open_brackets:
                    self.position = found.end()
                    return self.text[start : self.position]
            elif token == '"':
                self.fail("this string is never closed", found.start())
            elif token in ")]}":  # a stray `>` is the `>=` of an integer set
                self.fail(f"unbalanced {token!r}", found.start())
        return self.fail(f"{self.text[start]!r} is never closed", start)
