"""A rewrite written against `ircore` as a target: a built-in one, a planted fault, or the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from fuzz.faults import FAULTS
from fuzz.targets.user import UserRewrite
from fuzz.targets.watch import watch
from ircore import InputError, Operation, rewrites
from ircore.equivalence import OperationEquivalence
from ircore.rewriter import Rewriter
from ircore.rewrites import Rewrite
from oracles.outcome import Outcome

_RIGHT: dict[str, type[Rewrite] | type[OperationEquivalence]] = {
    "split-block": rewrites.SplitBlock,
    "move-op": rewrites.MoveOp,
    "move-block": rewrites.MoveBlock,
    "inline-block": rewrites.InlineBlock,
    "move-operation-dependencies": rewrites.MoveOperationDependencies,
    "move-value-definitions": rewrites.MoveValueDefinitions,
    "eliminate-explicit-rounding": rewrites.EliminateExplicitRounding,
    "fuse-consumer": rewrites.FuseConsumer,
    "cse": rewrites.CommonSubexpressions,
    "operation-equivalence": OperationEquivalence,
}
_PARTS = {**_RIGHT, **{name: fault.part for name, fault in FAULTS.items()}}

RIGHT_REWRITES = tuple(_RIGHT)
ALL_REWRITES = tuple(_PARTS)
DESCRIPTIONS = {name: (part.__doc__ or "").partition("\n")[0] for name, part in _PARTS.items()}


@dataclass(frozen=True)
class RewriteTarget:
    rewrite: str
    tool = None
    passes = ()
    user: UserRewrite | None = field(init=False, default=None, repr=False)

    def __post_init__(self) -> None:
        if self.rewrite in _PARTS:
            return
        if ".py" not in self.rewrite:
            close = get_close_matches(self.rewrite, ALL_REWRITES, 1)
            hint = f"did you mean '{close[0]}'?" if close else "see `irfuzz list`, or give FILE.py:FUNCTION"
            raise InputError(f"there is no rewrite '{self.rewrite}'; {hint}")
        object.__setattr__(self, "user", UserRewrite.read(self.rewrite))

    def apply(self, programs: Sequence[Operation]) -> list[Outcome]:
        if self.user is not None:
            return self.user.apply(programs)
        return list(map(_built_in(self.rewrite), programs))


def _built_in(name: str) -> Callable[[Operation], Outcome]:
    right, part = _RIGHT[name.partition(":")[0]], _PARTS[name]
    if issubclass(part, OperationEquivalence):
        from oracles.equivalence import check_equivalence

        return lambda program: check_equivalence(program, part)
    assert issubclass(right, Rewrite)
    rewrite, rewriter = (right, part) if issubclass(part, Rewriter) else (part, Rewriter)
    return lambda program: watch(program, rewrite, rewriter)
