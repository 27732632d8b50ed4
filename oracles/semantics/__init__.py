"""What each op means, written once for both back ends of `oracles.algebra`.

A plugin gives an op of its own a meaning with `meaning`.
"""

from oracles.algebra.floats import Float
from oracles.algebra.values import Int, both, either, negate
from oracles.semantics.elementwise import Evaluation, meaning
from oracles.semantics.machine import MEANINGS
from oracles.semantics.ops import (  # noqa: F401  (they fill the table)
    affine,
    control,
    floats,
    integers,
    linalg,
    llvm,
    memref,
    parallel,
    tensor,
    vector,
)

__all__ = ["MEANINGS", "Evaluation", "Float", "Int", "both", "either", "meaning", "negate"]
