"""What all built-in rewrites share: how they are run, and how they choose where."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from ircore.dominance import DominanceInfo
from ircore.effects import runs_in_order
from ircore.ir import Block, Operation, Value
from ircore.rewriter import Rewriter


class Promise(NamedTuple):
    """A rewrite's claim that an op could now stand, or values be used, in front of `insertion_point`."""

    subject: Operation | Sequence[Value]
    insertion_point: Operation


class Rewrite:
    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.promises: list[Promise] = []

    def run(self, module: Operation) -> None:
        """Rewrite each function of a valid module."""
        for op in module.walk():
            if op.name == "func.func":
                self.run_on_function(op)

    def run_on_function(self, function: Operation) -> None:
        raise NotImplementedError


def live_blocks(owner: Operation, dominance: DominanceInfo) -> list[Block]:
    """The blocks within `owner` that control can reach and whose ops run in order, outer ones first."""
    blocks: list[Block] = []
    owners = [owner]
    for op in owners:
        for region in op.regions:
            for block in region.blocks:
                if runs_in_order(block) and dominance.is_reachable(block):
                    blocks.append(block)
                    owners += [nested for nested in block if nested.regions]
    return blocks


def lot(op: Operation) -> int:
    """A number that looks random, but depends only on what the op is.

    Sites are tried in this order. It varies from program to program, yet a site keeps its rank when
    other ops are deleted, so a failure survives shrinking.
    """
    return crc32(f"{op.name}{op.properties.text}{[value.type.text for value in op.results]}".encode())


def by_lot(blocks: Iterable[Block]) -> list[Operation]:
    return sorted([op for block in blocks for op in block], key=lot)


def needed_values(op: Operation) -> Sequence[Value]:
    """What must be defined before the op can run: what its regions capture, and its operands."""
    return (*op.captured_values(), *op.operands) if op.regions else op.operands
