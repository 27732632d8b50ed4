"""Long runs and timings: `python -m benchmarks.NAME`."""
