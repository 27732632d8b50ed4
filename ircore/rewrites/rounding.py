"""`eliminate-explicit-rounding`: drop a pair of float casts that ends in the type it began with."""

from collections.abc import Callable

from ircore.attributes import enum_cases
from ircore.dominance import DominanceInfo
from ircore.drivers import apply_patterns_greedily
from ircore.float_formats import FloatFormat, Specials
from ircore.ir import Operation
from ircore.rewriter import Rewriter
from ircore.rewrites.rewrite import Rewrite
from ircore.types import FloatType, Type, element_type

_INVERSE = {"arith.extf": "arith.truncf", "arith.truncf": "arith.extf"}


class EliminateExplicitRounding(Rewrite):
    """Drop `truncf(extf x)`, which is exact, and `extf(truncf x)` where both ops allow contraction."""

    def __init__(self, rewriter: Rewriter, filter: Callable[[Operation], bool] | None = None) -> None:
        """A pair is kept if `filter` is true of its second cast."""
        super().__init__(rewriter)
        self.filter, self.dominance = filter, DominanceInfo()

    def run(self, module: Operation) -> None:
        apply_patterns_greedily(module, [self.eliminate], self.rewriter, _INVERSE)

    def eliminate(self, second: Operation, rewriter: Rewriter) -> bool:
        first = second.operands[0].defining_op
        if first is None or first.name != _INVERSE[second.name]:
            return False
        if self.filter and self.filter(second):
            return rewriter.notify_match_failure(second, "the filter keeps this pair")
        (source,) = first.operands
        if source is second.result or not (first.parent and self.dominance.is_reachable(first.parent)):
            return rewriter.notify_match_failure(second, "the casts form a cycle, or are unreachable")
        if not self.is_round_trip(source.type, second.result.type):
            return rewriter.notify_match_failure(second, "the casts do not lead back to the first type")
        outer, middle = element_type(source.type), element_type(first.result.type)
        if not (isinstance(outer, FloatType) and isinstance(middle, FloatType)):
            return rewriter.notify_match_failure(second, f"{outer} or {middle} is not a known float format")
        if not (holds(middle.format, outer.format) or self.may_skip_rounding(first, second)):
            return rewriter.notify_match_failure(
                second, f"the way through {middle} changes some {outer} values"
            )
        rewriter.replace_op(second, [source])
        if not first.result.uses:
            rewriter.erase_op(first)
        return True

    def is_round_trip(self, source: Type, result: Type) -> bool:
        return source is result

    def may_skip_rounding(self, first: Operation, second: Operation) -> bool:
        return first.name == "arith.truncf" and allows_contraction(first) and allows_contraction(second)


def allows_contraction(op: Operation) -> bool:
    """An op that names its rounding mode asks for that rounding."""
    flags = enum_cases(op.attr("fastmath"))
    return ("contract" in flags or "fast" in flags) and op.attr("roundingmode") is None


def holds(wide: FloatFormat, narrow: FloatFormat) -> bool:
    """Whether every value of `narrow` is one of `wide`. More bits alone do not make it so."""
    return (
        wide.fraction_bits >= narrow.fraction_bits
        and wide.largest >= narrow.largest
        and wide.smallest <= narrow.smallest
        and _special_values(wide) >= _special_values(narrow)
    )


def _special_values(format: FloatFormat) -> set[str]:
    present = {
        "negative": format.signed,
        "zero": format.has_zero,
        "negative zero": format.signed and format.specials is not Specials.NAN_NEGATIVE_ZERO,
        "infinity": format.specials is Specials.IEEE,
        "NaN": format.specials is not Specials.NONE,
    }
    return {name for name, has in present.items() if has}
