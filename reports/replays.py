"""The JSON of `irfuzz replay`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from corpus.history import Replayed


def replays_json(replays: list[Replayed], damaged: dict[Path, str]) -> dict[str, object]:
    counts = Counter(replayed.status for replayed in replays)
    return {
        **{status: counts[status] for status in ("fails", "fixed", "unknown")},
        "findings": list(map(asdict, replays)),
        "damaged": list(damaged),
    }
