"""Real MLIR programs: running them safely, and reading users' files through them."""
