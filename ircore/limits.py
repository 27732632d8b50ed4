"""The largest input that irfuzz accepts."""

import sys

MAX_FILE_BYTES = 256 * 2**20
MAX_NESTING = 1000
"""Levels of regions within regions, or of brackets within one type or attribute."""
MAX_ELEMENTS = 2**16
"""Elements of one tensor, vector or memref that the semantics will run."""

# Parsers, printers and interpreters recurse over regions, with up to ten frames a level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_NESTING))
