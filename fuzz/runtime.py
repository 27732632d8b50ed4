"""Process-wide settings for the command line and its workers. The Python API leaves them alone."""

import gc
import os


def tune_process() -> None:
    """Call before NumPy loads."""
    # No matrix is ever multiplied, and OpenBLAS's threads spin while NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # IR is many small objects that live as long as their batch; the default of 700 scans them over and over.
    gc.set_threshold(1_000_000, 2, 2)
