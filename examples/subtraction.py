"""A right and a wrong rewrite. Try `irfuzz run --rewrite subtraction.py:to_addition`."""

from ircore import Operation
from ircore.attributes import IntegerAttr
from ircore.rewriter import Rewriter


def to_addition(op: Operation, rewriter: Rewriter) -> bool:
    """Rewrites `x - c` to `x + (-c)`."""
    source = op.operands[1].defining_op if op.name == "arith.subi" else None
    value = source.attr("value") if source else None
    if not isinstance(value, IntegerAttr):
        return rewriter.notify_match_failure(op, "not the subtraction of a constant")
    types = [op.result.type]
    negated = rewriter.create("arith.constant", [], types, {"value": IntegerAttr(-value.value, value.type)})
    rewriter.replace_op(op, rewriter.create("arith.addi", [op.operands[0], negated.result], types))
    return True


def commute(op: Operation, rewriter: Rewriter) -> bool:
    """Rewrites `x - y` to `y - x`, which is wrong."""
    if op.name != "arith.subi":
        return False
    with rewriter.modify_op_in_place(op):
        op.set_operands(reversed(op.operands))
    return True
