"""The small value algebra in which every meaning is written, and its two back ends.

`lanes` computes on many inputs at once with NumPy. `terms` records the same calls for a solver.
`floats` builds all of MLIR's float formats on either.
"""
