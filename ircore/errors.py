"""Errors that are the input's fault, not irfuzz's."""


class InputError(Exception):
    """Bad usage or input. The message names the cause, and is all that the user sees."""


class ParseError(InputError):
    """Text that is not well-formed generic-form MLIR."""

    def __init__(self, file: str, line: int, column: int, cause: str) -> None:
        super().__init__(file, line, column, cause)
        self.file, self.line, self.column, self.cause = file, line, column, cause

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.cause}"


class LimitError(ParseError):
    """Input past a stated limit; another parser would not help."""
