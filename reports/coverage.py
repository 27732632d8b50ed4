"""What `irfuzz list` lists."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Coverage:
    rewrites: dict[str, str]
    """With a line on each."""
    faulty_variants: list[str]
    passes: list[str]
    lossy_passes: list[str]
    ops: list[str]
    """Those that have a meaning."""
    types: list[str]
