"""Exit codes, messages and JSON."""

import json
import sys
from enum import IntEnum
from typing import NoReturn

import typer

from reports.text import visible


class Exit(IntEnum):
    CLEAN = 0
    FOUND = 1
    ERROR = 2
    UNPROVED = 3
    INTERRUPTED = 130


VERDICT_EXITS = {
    "proved": Exit.CLEAN,
    "inconclusive": Exit.UNPROVED,
    "refuted": Exit.FOUND,
    "invalid": Exit.FOUND,
}


def finish(code: Exit) -> NoReturn:
    sys.stdout.flush()  # here a full disk is still an error that we can name
    raise typer.Exit(code)


def complain(message: str, level: str = "error") -> None:
    print(f"irfuzz: {level}: {visible(message)}", file=sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, default=str))
