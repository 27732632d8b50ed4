"""Makes a failing program small: passes propose edits, and a shrinker keeps those that still fail."""

from fuzz.minimiser.file import Progress, minimise_file

__all__ = ["Progress", "minimise_file"]
