"""Structural equivalence of ops and regions, after MLIR's `OperationEquivalence`.

All definitions are paired before any operand is compared. So, unlike MLIR 22's, this one also
matches a use that stands before its definition, and commutative operands within regions.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from enum import Flag

from ircore.dialects import Trait, has_trait, is_registered
from ircore.ir import Block, Operation, Region, Value

CheckEquivalent = Callable[[Value, Value], bool]
MarkEquivalent = Callable[[Value, Value], None]
CheckCommutativeEquivalent = Callable[[Sequence[Value], Sequence[Value]], bool]


class Flags(Flag):
    NONE = 0
    IGNORE_LOCATIONS = 1
    IGNORE_DISCARDABLE_ATTRS = 2
    IGNORE_PROPERTIES = 4


class OperationEquivalence:
    """Tell whether two ops are the same but for names. It changes nothing.

    Use the static and class methods; an instance is one comparison in progress.
    """

    @staticmethod
    def ignore_hash_value(value: Value) -> int:
        return 0

    @staticmethod
    def direct_hash_value(value: Value) -> int:
        return hash(value)

    @staticmethod
    def ignore_value_equivalence(lhs: Value, rhs: Value) -> bool:
        return True

    @staticmethod
    def exact_value_match(lhs: Value, rhs: Value) -> bool:
        return lhs is rhs

    @classmethod
    def compute_hash(
        cls,
        op: Operation,
        hash_operands: Callable[[Value], int] = direct_hash_value,
        hash_results: Callable[[Value], int] = direct_hash_value,
        flags: Flags = Flags.NONE,
    ) -> int:
        """Equivalent ops hash alike if the callbacks hash equivalent values alike. Regions do not count."""
        operands = cls.hash_order(op, [hash_operands(value) for value in op.operands])
        return hash((cls(flags).header(op), *operands, *map(hash_results, op.results)))

    @classmethod
    def is_equivalent_to(
        cls,
        lhs: Operation,
        rhs: Operation,
        check_equivalent: CheckEquivalent | None = None,
        mark_equivalent: MarkEquivalent | None = None,
        flags: Flags = Flags.NONE,
        check_commutative_equivalent: CheckCommutativeEquivalent | None = None,
    ) -> bool:
        """Whether two ops, with their regions, are the same but for names.

        With no `check_equivalent`, values from outside must be the same, those within must correspond,
        and a commutative op's operands may come in any order. With it, two operands match if they are
        one value or it says so; pairwise, unless the op is commutative and the last callback is given.
        `mark_equivalent` hears of each pair of results and block arguments before any check.
        """
        comparison = cls(flags, check_equivalent, mark_equivalent, check_commutative_equivalent)
        return lhs is rhs or (comparison.pair_ops(lhs, rhs) and comparison.uses_match())

    @classmethod
    def is_region_equivalent_to(
        cls,
        lhs: Region,
        rhs: Region,
        check_equivalent: CheckEquivalent | None = None,
        mark_equivalent: MarkEquivalent | None = None,
        flags: Flags = Flags.NONE,
        check_commutative_equivalent: CheckCommutativeEquivalent | None = None,
    ) -> bool:
        """As `is_equivalent_to`. Blocks are paired in the order in which they are listed."""
        comparison = cls(flags, check_equivalent, mark_equivalent, check_commutative_equivalent)
        return comparison.pair_regions(lhs, rhs) and comparison.uses_match()

    def __init__(
        self,
        flags: Flags,
        check: CheckEquivalent | None = None,
        mark: MarkEquivalent | None = None,
        check_commutative: CheckCommutativeEquivalent | None = None,
    ) -> None:
        self.locations = Flags.IGNORE_LOCATIONS not in flags
        self.attributes = Flags.IGNORE_DISCARDABLE_ATTRS not in flags
        self.properties = Flags.IGNORE_PROPERTIES not in flags
        self.check, self.mark, self.check_commutative = check, mark, check_commutative
        self.ops: list[tuple[Operation, Operation]] = []
        self.lhs_numbers: dict[Value | Block, int] = {}
        self.rhs_numbers: dict[Value | Block, int] = {}
        """Paired definitions share a number. What has none comes from outside, and stands for itself."""

    def header(self, op: Operation) -> Hashable:
        """All that counts of an op but its uses and regions."""
        properties = op.properties.essentials if is_registered(op.name) else op.properties.text
        return (
            op.name,
            len(op.operands),
            tuple([value.type for value in op.results]),
            self.properties and properties,
            self.attributes and op.attributes.text,
            self.locations and _location(op.location),
        )

    @classmethod
    def hash_order(cls, op: Operation, hashes: list[int]) -> list[int]:
        return sorted(hashes) if cls.is_commutative(op) else hashes

    @staticmethod
    def is_commutative(op: Operation) -> bool:
        return has_trait(op, Trait.COMMUTATIVE)

    def pair_ops(self, lhs: Operation, rhs: Operation) -> bool:
        if self.header(lhs) != self.header(rhs) or len(lhs.regions) != len(rhs.regions):
            return False
        self.ops.append((lhs, rhs))
        self.pair_values(lhs.results, rhs.results)
        return all(map(self.pair_regions, lhs.regions, rhs.regions))

    def pair_regions(self, lhs: Region, rhs: Region) -> bool:
        return len(lhs.blocks) == len(rhs.blocks) and all(map(self.pair_blocks, lhs.blocks, rhs.blocks))

    def pair_blocks(self, lhs: Block, rhs: Block) -> bool:
        left, right = (
            [(value.type, self.locations and _location(value.location)) for value in block.arguments]
            for block in (lhs, rhs)
        )
        if left != right:
            return False
        self.lhs_numbers[lhs] = self.rhs_numbers[rhs] = len(self.lhs_numbers)
        self.pair_values(lhs.arguments, rhs.arguments)
        lhs_ops, rhs_ops = list(lhs), list(rhs)
        return len(lhs_ops) == len(rhs_ops) and all(map(self.pair_ops, lhs_ops, rhs_ops))

    def pair_values(self, lhs: Sequence[Value], rhs: Sequence[Value]) -> None:
        for left, right in zip(lhs, rhs):
            self.lhs_numbers[left] = self.rhs_numbers[right] = len(self.lhs_numbers)
            if self.mark:
                self.mark(left, right)

    def uses_match(self) -> bool:
        return all(self.operands_match(lhs, rhs) and self.successors_match(lhs, rhs) for lhs, rhs in self.ops)

    def operands_match(self, lhs: Operation, rhs: Operation) -> bool:
        if self.check_commutative and self.is_commutative(lhs):
            return self.check_commutative(lhs.operands, rhs.operands)
        if self.check:
            return all(
                left is right or (left.type is right.type and self.check(left, right))
                for left, right in zip(lhs.operands, rhs.operands)
            )
        mine, theirs = self.numbered(lhs.operands, rhs.operands)
        return mine == theirs or (self.is_commutative(lhs) and Counter(mine) == Counter(theirs))

    def successors_match(self, lhs: Operation, rhs: Operation) -> bool:
        mine, theirs = self.numbered(lhs.successors, rhs.successors)
        return mine == theirs

    def numbered(
        self, lhs: Sequence[Value | Block], rhs: Sequence[Value | Block]
    ) -> tuple[list[object], list[object]]:
        return [self.lhs_numbers.get(use, use) for use in lhs], [
            self.rhs_numbers.get(use, use) for use in rhs
        ]


def _location(text: str | None) -> str:
    return text or "unknown"
