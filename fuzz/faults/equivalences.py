"""Equivalences that each break one law."""

from collections.abc import Hashable

from ircore import Operation, Region
from ircore.equivalence import OperationEquivalence


class AllCommute(OperationEquivalence):
    """Takes any op's operands in any order."""

    @staticmethod
    def is_commutative(op: Operation) -> bool:
        return True


class OrderedHash(OperationEquivalence):
    """Hashes a commutative op's operands in their order."""

    @classmethod
    def hash_order(cls, op: Operation, hashes: list[int]) -> list[int]:
        return hashes


class IgnoringProperties(OperationEquivalence):
    """Compares no properties, whatever the flags."""

    def header(self, op: Operation) -> Hashable:
        self.properties = False
        return super().header(op)


class IgnoringRegions(OperationEquivalence):
    """Counts a region's blocks, and does not look into them."""

    def pair_regions(self, lhs: Region, rhs: Region) -> bool:
        return len(lhs.blocks) == len(rhs.blocks)


class OneSided(OperationEquivalence):
    """Looks for the left op's attributes in the right one, and not the other way round."""

    def pair_ops(self, lhs: Operation, rhs: Operation) -> bool:
        self.attributes = self.attributes and not lhs.attributes.items() <= rhs.attributes.items()
        return super().pair_ops(lhs, rhs)


class ForwardBranch(OperationEquivalence):
    """Matches a branch before its successors are paired, much as MLIR 22 does with a forward use."""

    def pair_ops(self, lhs: Operation, rhs: Operation) -> bool:
        return super().pair_ops(lhs, rhs) and self.successors_match(lhs, rhs)
