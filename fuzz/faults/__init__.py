"""Planted faults. Each overrides one step of a right rewrite, of the rewriter or of the equivalence."""

from typing import NamedTuple

from fuzz.faults import equivalences, rewriters, rewrites
from ircore.equivalence import OperationEquivalence
from ircore.rewriter import Rewriter
from ircore.rewrites import Rewrite


class Fault(NamedTuple):
    oracle: str
    """The one that must catch it."""
    part: type[Rewriter] | type[Rewrite] | type[OperationEquivalence]
    """What takes the place of the right one."""


FAULTS = {
    "split-block:silent": Fault("notifications", rewriters.SilentSplit),
    "split-block:late-block": Fault("notifications", rewriters.LateBlock),
    "split-block:told-twice": Fault("notifications", rewriters.ToldTwice),
    "split-block:no-branch": Fault("verifier", rewrites.NoBranch),
    "move-op:wrong-previous": Fault("notifications", rewriters.WrongPrevious),
    "move-op:ignores-captures": Fault("dominance", rewrites.MoveIgnoringCaptures),
    "move-op:ignores-effects": Fault("semantics", rewrites.MoveIgnoringEffects),
    "move-op:speculates": Fault("semantics", rewrites.Speculating),
    "move-block:silent": Fault("notifications", rewriters.SilentBlockMove),
    "move-block:wrong-previous": Fault("notifications", rewriters.WrongPreviousBlock),
    "move-block:moves-entry": Fault("verifier", rewrites.MovingEntry),
    "inline-block:silent": Fault("notifications", rewriters.SilentInline),
    "inline-block:shallow-erase": Fault("notifications", rewriters.ShallowErase),
    "inline-block:keeps-yield": Fault("verifier", rewrites.KeepingYield),
    "inline-block:wrong-branch": Fault("semantics", rewrites.WrongBranch),
    "inline-block:shared-successor": Fault("process", rewrites.SharedSuccessor),
    "move-operation-dependencies:draft": Fault("dominance", rewrites.DraftDependencies),
    "move-operation-dependencies:ignores-effects": Fault("semantics", rewrites.SliceIgnoringEffects),
    "move-operation-dependencies:operands-only": Fault("promise", rewrites.OperandsOnly),
    "move-operation-dependencies:fails-late": Fault("notifications", rewrites.FailingLate),
    "move-value-definitions:users-first": Fault("dominance", rewrites.UsersFirst),
    "move-value-definitions:passes-point": Fault("promise", rewrites.PassingPoint),
    "eliminate-explicit-rounding:draft": Fault("semantics", rewrites.DraftRounding),
    "eliminate-explicit-rounding:one-contract": Fault("semantics", rewrites.OneContract),
    "eliminate-explicit-rounding:any-type": Fault("verifier", rewrites.AnyType),
    "eliminate-explicit-rounding:touches-erased": Fault("notifications", rewriters.TouchingErased),
    "eliminate-explicit-rounding:endless": Fault("process", rewrites.Endless),
    "fuse-consumer:draft": Fault("semantics", rewrites.DraftFusion),
    "fuse-consumer:any-tiling": Fault("semantics", rewrites.AnyTiling),
    "fuse-consumer:no-hoist": Fault("dominance", rewrites.NoHoist),
    "cse:silent-uses": Fault("notifications", rewriters.SilentUses),
    "cse:erases-first": Fault("notifications", rewriters.ErasingFirst),
    "cse:leaky-scope": Fault("dominance", rewrites.LeakyScope),
    "cse:ignores-properties": Fault("semantics", rewrites.MergingLookalikes),
    "cse:stale-read": Fault("semantics", rewrites.StaleRead),
    "operation-equivalence:all-commute": Fault("equivalence", equivalences.AllCommute),
    "operation-equivalence:ordered-hash": Fault("equivalence", equivalences.OrderedHash),
    "operation-equivalence:ignores-properties": Fault("equivalence", equivalences.IgnoringProperties),
    "operation-equivalence:ignores-regions": Fault("equivalence", equivalences.IgnoringRegions),
    "operation-equivalence:one-sided": Fault("equivalence", equivalences.OneSided),
    "operation-equivalence:forward-branch": Fault("equivalence", equivalences.ForwardBranch),
}
