"""Two rewrites of your own, one right and one wrong. Try `irfuzz run --rewrite subtraction.py:cancel`."""

from ircore import Operation
from ircore.rewriter import Rewriter


def cancel(op: Operation, rewriter: Rewriter) -> bool:
    """Rewrites `(x + y) - y` to `x`."""
    if op.name != "arith.subi":
        return False
    total = op.operands[0].defining_op
    if total is None or total.name != "arith.addi" or total.operands[1] is not op.operands[1]:
        return rewriter.notify_match_failure(op, "nothing cancels")
    rewriter.replace_op(op, [total.operands[0]])
    return True


def commute(op: Operation, rewriter: Rewriter) -> bool:
    """Rewrites `x - y` to `y - x`, which is wrong."""
    if op.name != "arith.subi":
        return False
    with rewriter.modify_op_in_place(op):
        op.set_operands(reversed(op.operands))
    return True
