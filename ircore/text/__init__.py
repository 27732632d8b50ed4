"""The generic form of MLIR text."""
