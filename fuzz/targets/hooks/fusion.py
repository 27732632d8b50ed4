"""`tileAndFuseConsumer` and `tileAndFuseConsumerOfSlices`, through their transform test ops.

MLIR expects loops with "the structure of the loops generated through tiling", and does not check it.
So only such nests are staged: each loop hands its tensor to the next and yields it back, and the
tiles cover it exactly once. A minimised program that has lost this shape has no place for the rewrite.
"""

from dataclasses import replace

from fuzz.targets.hooks import transform
from fuzz.targets.hooks.hook import Hook, Trial
from fuzz.targets.hooks.transform import HANDLE
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Operation, OpResult
from ircore.dialects import Effect, effects_of
from ircore.rewrites import loops, tiles
from ircore.rewrites.fusion import elementwise_indexing
from ircore.types import ShapedType
from oracles.outcome import Outcome


def _stage(tool: Tool, program: Operation) -> Trial | None:
    for insert in program.walk():
        if insert.name == "tensor.insert_slice" and (site := _site(insert)):
            nest, consumer = site
            tags = {f"loop{depth}": loop for depth, loop in enumerate(nest)}
            body = transform.tagged_text(tool, program, {**tags, "slice": insert, "consumer": consumer})
            return Trial(_scripts(body, list(tags)), _conclude)
    return None


def _site(insert: Operation) -> tuple[list[Operation], Operation] | None:
    """The loops around `insert`, outermost first, and a consumer of what they make."""
    whole, tile = insert.result.type, tiles.tile_of(insert)
    result = loops.result_for(insert.operands[1])
    if not (
        tile and result and isinstance(whole, ShapedType) and loops.yielded_value(result) is insert.result
    ):
        return None
    nest = [result.owner]
    while (outer := _outer_result(result)) is not None:
        result, nest = outer, [outer.owner, *nest]
    consumers = [
        user for user in result.users if user.parent is nest[0].parent and _is_tileable(user, len(tile))
    ]
    return (nest, consumers[0]) if consumers and tiles.covers_exactly(nest, tile, whole.shape) else None


def _outer_result(inner: OpResult) -> OpResult | None:
    outer = inner.owner.parent_op
    if outer is None or not loops.yields_inner_result(outer, inner):
        return None
    return loops.result_for(loops.initial_value(inner))


def _is_tileable(consumer: Operation, rank: int) -> bool:
    """Tiling changes the order of the iterations, which a reduction or an effect could rightly show."""
    return (
        consumer.name == "linalg.generic"
        and elementwise_indexing(consumer, rank) is not None
        and not effects_of(consumer) & (Effect.WRITE | Effect.FREE)
    )


def _scripts(body: str, tags: list[str]) -> list[str]:
    """One for each of the two entry points, which refuse in different cases. Loops go innermost first."""
    nest = ", ".join(f"%{tag}" for tag in reversed(tags))
    handles = ", ".join([HANDLE] * (len(tags) + 1))
    steps = {
        "consumer": f"%new:{len(tags) + 1} = transform.test.fuse_consumer %consumer into ({nest})"
        f" : ({handles}) -> ({handles})",
        "slice": f"%new:2 = transform.test.fuse_consumer_using_slice %slice in ({nest})"
        f" : ({handles}) -> ({HANDLE}, {HANDLE})",
    }
    return [transform.with_script(body, [start, *tags], step) for start, step in steps.items()]


def _conclude(replies: list[Reply], outcomes: list[Outcome]) -> Outcome:
    outcome = max(outcomes, key=lambda outcome: (outcome.problem is not None, outcome.after is not None))
    return replace(outcome, after=outcome.after and transform.unstage(outcome.after)[0])


_PROBE = _scripts("", ["loop"])[0]
HOOKS = {"fuse-consumer": Hook(transform.FLAGS, _stage, _PROBE, transform.needs(_PROBE))}
