"""The flagless integer ops of `llvm`, which is all that the lowering of `index` needs."""

from collections.abc import Sequence

from ircore import Operation
from ircore.attributes import IntegerAttr
from ircore.types import INDEX, IntegerType
from oracles.semantics.elementwise import apply
from oracles.semantics.machine import Machine, runs
from oracles.semantics.values import Datum, Scalar, Unsupported

_LIKE_ARITH = {
    **{
        f"llvm.{name}": f"arith.{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl", "trunc")
    },
    **{f"llvm.{sign}{name}": f"arith.{name}{sign}i" for sign in "su" for name in ("div", "rem")},
    **{f"llvm.intr.{sign}{name}": f"arith.{name}{sign}i" for sign in "su" for name in ("max", "min")},
    "llvm.lshr": "arith.shrui",
    "llvm.ashr": "arith.shrsi",
    "llvm.sext": "arith.extsi",
    "llvm.zext": "arith.extui",
    "llvm.icmp": "arith.cmpi",  # the predicates have the same numbers
    "llvm.select": "arith.select",
}
_NO_FLAGS = ("0 : i32", "#llvm.overflow<none>", "#llvm.fastmath<none>")


@runs(" ".join(_LIKE_ARITH))
def like_arith(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    entries = {**op.attributes, **op.properties}
    if any(name != "predicate" and value.text not in _NO_FLAGS for name, value in entries.items()):
        raise Unsupported(f"{op.name} with flags")
    if not all(type(operand) is Scalar for operand in operands):
        raise Unsupported(f"{op.name} on vectors")
    return [apply(machine, op, _LIKE_ARITH[op.name], *operands)]


@runs("llvm.mlir.constant")
def constant(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    value, type = op.attr("value"), op.result.type
    if (
        not isinstance(value, IntegerAttr)
        or not isinstance(type, IntegerType)
        or value.type not in (type, INDEX)
    ):
        raise Unsupported(f"this {op.name} of type {type}")
    return [machine.world.constant(value.value, type)]


@runs("builtin.unrealized_conversion_cast")
def cast(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    types = [value.type for value in op.operands + op.results]
    if len(operands) != 1 or len(types) != 2 or set(types) != {INDEX, IntegerType(machine.world.index_bits)}:
        raise Unsupported(op.name)
    return operands
