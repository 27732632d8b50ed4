"""Rewrites that each get one step wrong."""

from collections.abc import Hashable, Sequence

from ircore import Block, Operation, OpResult, Type, Value
from ircore.dialects import Effect
from ircore.equivalence import Flags
from ircore.rewriter import Rewriter
from ircore.rewrites import (
    CommonSubexpressions,
    EliminateExplicitRounding,
    FuseConsumer,
    InlineBlock,
    MoveBlock,
    MoveOp,
    MoveOperationDependencies,
    MoveValueDefinitions,
    SplitBlock,
)
from ircore.rewrites.rounding import allows_contraction
from ircore.rewrites.tiles import Span
from ircore.types import BF16, F16, F32, element_type


class NoBranch(SplitBlock):
    """Leaves the first half without a terminator."""

    def connect(self, head: Block, tail: Block) -> None:
        pass


class MovingEntry(MoveBlock):
    """Moves the entry block like any other."""

    def movable(self, blocks: list[Block]) -> list[Block]:
        return list(blocks)


class KeepingYield(InlineBlock):
    """Leaves the inlined `scf.yield` in the middle of the block."""

    def drop_terminator(self, terminator: Operation) -> None:
        pass


class WrongBranch(InlineBlock):
    """Takes an `scf.if`'s first region, whatever its constant condition."""

    def taken_region(self, op: Operation) -> int | None:
        return None if super().taken_region(op) is None else 0


class SharedSuccessor(InlineBlock):
    """Merges a block that others also branch to."""

    def has_one_predecessor(self, block: Block) -> bool:
        return True


class MoveIgnoringCaptures(MoveOp):
    """Sees an op's operands, and not what its regions capture."""

    def needs(self, op: Operation) -> Sequence[Value]:
        return op.operands


class MoveIgnoringEffects(MoveOp):
    """Moves an op past any effect."""

    def effects(self, op: Operation) -> Effect:
        return Effect.NONE


class Speculating(MoveOp):
    """Hoists any op out of a branch or loop."""

    def is_speculatable(self, op: Operation) -> bool:
        return True


class DraftDependencies(MoveOperationDependencies):
    """Follows captured values for the root op only, as first proposed in PR 129975."""

    def needs(self, op: Operation) -> Sequence[Value]:
        return op.operands


class SliceIgnoringEffects(MoveOperationDependencies):
    """Moves the slice past any effect, as PR 129975 and MLIR 22 do."""

    def effects(self, op: Operation) -> Effect:
        return Effect.NONE


class OperandsOnly(MoveOperationDependencies):
    """Forgets what the root op's own regions capture."""

    def needs_of_root(self, op: Operation) -> Sequence[Value]:
        return op.operands


class FailingLate(MoveOperationDependencies):
    """Moves one value's slice at a time, so it may refuse with half of the work done."""

    def move_dependencies(self, op: Operation, insertion_point: Operation) -> bool:
        return all(self.move_definitions([value], insertion_point) for value in self.needs_of_root(op))


class UsersFirst(MoveValueDefinitions):
    """Moves the slice in the order in which a backward search finds it."""

    def move(self, ops: list[Operation], point: Operation) -> None:
        super().move(ops[::-1], point)


class PassingPoint(MoveValueDefinitions):
    """Reports success when the slice holds the insertion point, and moves nothing."""

    def move_definitions(self, values: Sequence[Value], insertion_point: Operation) -> bool:
        missing = self.backward_slice(values, insertion_point)
        blocked = any(value.defining_op is insertion_point for value in missing)
        return blocked or super().move_definitions(values, insertion_point)


class DraftRounding(EliminateExplicitRounding):
    """Drops any rounding from f32 to f16 or bf16 and back, as proposed in PR 93443."""

    def may_skip_rounding(self, first: Operation, second: Operation) -> bool:
        return element_type(second.result.type) is F32 and element_type(first.result.type) in (F16, BF16)


class OneContract(EliminateExplicitRounding):
    """Takes `contract` on either cast as enough."""

    def may_skip_rounding(self, first: Operation, second: Operation) -> bool:
        return allows_contraction(first) or allows_contraction(second)


class AnyType(EliminateExplicitRounding):
    """Does not check that the casts lead back to the first type."""

    def is_round_trip(self, source: Type, result: Type) -> bool:
        return True


class Endless(EliminateExplicitRounding):
    """Reports success for a cast that it has left as it was."""

    def eliminate(self, second: Operation, rewriter: Rewriter) -> bool:
        return super().eliminate(second, rewriter) or second.name == "arith.extf"


class DraftFusion(FuseConsumer):
    """Takes "the inner loop is second to last" as enough, as first proposed in PR 94190."""

    def yields_inner_result(self, loop: Operation, inner: OpResult) -> bool:
        return inner.owner.next is loop.body.terminator


class AnyTiling(FuseConsumer):
    """Trusts the tiles to cover the tensor once, as MLIR 22 does."""

    def covers_exactly(self, nest: list[Operation], tile: list[Span], shape: Sequence[int | None]) -> bool:
        return True


class NoHoist(FuseConsumer):
    """Assumes that the consumer's other operands are defined above the nest."""

    def hoist(self, values: list[Value], outermost: Operation) -> bool:
        return True


class LeakyScope(CommonSubexpressions):
    """Keeps a block's ops at hand where they no longer dominate."""

    def forget(self, keys: list[Hashable], known: dict[Hashable, list[Operation]]) -> None:
        pass


class MergingLookalikes(CommonSubexpressions):
    """Merges ops that differ in a predicate, flag or constant."""

    flags = Flags.IGNORE_LOCATIONS | Flags.IGNORE_PROPERTIES


class StaleRead(CommonSubexpressions):
    """Reuses a read across a write."""

    def overwrites(self, effects: Effect) -> bool:
        return False
