"""Plain-text helpers that every format shares."""

import difflib
import re

# Control characters, the marks that reorder text, and the code points that XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """`text` with each character that a terminal or a parser would act on spelt as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: int, whole: int) -> str:
    """A percentage that says 0% only for none and 100% only for all."""
    if not whole:
        return "-"
    percent = round(100 * part / whole)
    if 0 < part < whole and percent in (0, 100):
        return "<1%" if percent == 0 else ">99%"
    return f"{percent}%"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def unified_diff(before: str, after: str) -> list[str]:
    """The changed lines with their context, without the header that would name two files."""
    return list(difflib.unified_diff(ir_lines(before), ir_lines(after), lineterm="", n=5))[2:]


def ir_lines(ir: str) -> list[str]:
    """The lines of a reproducer, less its `// RUN:` line."""
    return [line for line in ir.rstrip("\n").split("\n") if not line.startswith("// RUN:")]
