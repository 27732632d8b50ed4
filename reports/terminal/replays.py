"""The view of `irfuzz replay`."""

from collections import Counter

from rich.text import Text

from corpus.history import Replayed
from reports.terminal.console import View, indented, joined, text

_WORDS = {"fails": ("still fails", "bad"), "fixed": ("fixed", "good"), "unknown": ("not replayed", "unsure")}


def replays_view(replays: list[Replayed]) -> View:
    for replayed in replays:
        word, style = _WORDS[replayed.status]
        yield joined(text(f"{word:<12}", style), replayed.folder.name or replayed.id)
        if replayed.status != "unknown":
            where = "no longer fails in " if replayed.status == "fixed" else ""
            yield indented(text(where + replayed.detail, "label"), 14)
    counts: Counter[str] = Counter(replayed.status for replayed in replays)
    totals = [
        text(f"{word}: {counts[status]}", style) for status, (word, style) in _WORDS.items() if counts[status]
    ]
    yield Text()
    yield joined(*totals, separator=", ") or text("no finding to replay")
