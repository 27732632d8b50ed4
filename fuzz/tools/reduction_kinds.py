"""The generic form gives a reduction's kind as a number, and MLIR versions number them differently.

Within irfuzz the numbers are those of MLIR 22.
"""

from collections.abc import Mapping

from ircore import Attribute, Operation
from ircore.attributes import ArrayAttr, IntegerAttr

KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)
OWN_NUMBERS = {number: number for number in range(len(KINDS))}
PROBE = [
    f"func.func @f(%v: {type}, %m: memref<{type}>) {{\n"
    f"  %0 = memref.atomic_rmw {kind} %v, %m[] : ({type}, memref<{type}>) -> {type}\n  return\n}}\n"
    for kind in (*KINDS, *(kind.replace("imumf", "f") for kind in KINDS))  # MLIR 16 has `maxf` and `minf`
    for type in ["f32" if kind.endswith("f") else "i32"]
]
"""A use of each kind in custom syntax, from which a tool's generic form tells its number."""

_ATTRIBUTES = {"memref.atomic_rmw": "kind", "affine.parallel": "reductions"}
_UNKNOWN = 1000
"""Added to a number that the other side has no kind for, so that it is not mistaken for one."""


def has_kinds(text: str) -> bool:
    return '"memref.atomic_rmw"' in text or "reductions = [" in text


def renumber(module: Operation, numbers: Mapping[int, int]) -> None:
    def renumbered(kind: Attribute) -> Attribute:
        if isinstance(kind, ArrayAttr):
            return ArrayAttr(map(renumbered, kind.items))
        if isinstance(kind, IntegerAttr):
            return IntegerAttr(numbers.get(kind.value, kind.value + _UNKNOWN), kind.type)
        return kind

    for op in module.walk():
        if name := _ATTRIBUTES.get(op.name):
            op.properties, op.attributes = (
                entries.updated(**{name: renumbered(entries[name])}) if name in entries else entries
                for entries in (op.properties, op.attributes)
            )
