"""The built-in rewrites. Each is a class of small steps, so that a planted fault overrides just one."""

from ircore.rewrites.blocks import InlineBlock, MoveBlock, SplitBlock
from ircore.rewrites.cse import CommonSubexpressions
from ircore.rewrites.dependencies import MoveOperationDependencies, MoveValueDefinitions
from ircore.rewrites.fusion import FuseConsumer
from ircore.rewrites.move_op import MoveOp
from ircore.rewrites.rewrite import Rewrite
from ircore.rewrites.rounding import EliminateExplicitRounding

__all__ = [
    "CommonSubexpressions",
    "EliminateExplicitRounding",
    "FuseConsumer",
    "InlineBlock",
    "MoveBlock",
    "MoveOp",
    "MoveOperationDependencies",
    "MoveValueDefinitions",
    "Rewrite",
    "SplitBlock",
]
