"""`moveOperationDependencies` and `moveValueDefinitions`, through their transform test ops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fuzz.targets.hooks import transform
from fuzz.targets.hooks.hook import Hook, Trial, pick
from fuzz.targets.hooks.transform import HANDLE
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Block, Operation, Value
from ircore.dialects import Effect, effects_of
from ircore.dominance import DominanceInfo
from ircore.identical import identical
from ircore.rewrites.rewrite import live_blocks, lot, needed_values
from oracles.outcome import Outcome, Problem
from oracles.promise import check_promise

_REACH = 24
"""How many ops in front of the op an insertion point may stand."""

_Site = tuple[Operation, Operation]
"""The op, and the insertion point."""


@dataclass(frozen=True)
class _Move:
    step: str
    moves_op: bool
    """The op's results are to be ready at the insertion point, not just what it needs."""

    def script(self, body: str) -> str:
        return transform.with_script(body, ["op", "ip"], self.step)

    def subject(self, op: Operation) -> Sequence[Value]:
        return op.results[:1] if self.moves_op else needed_values(op)

    def stage(self, tool: Tool, program: Operation) -> Trial | None:
        site = self.choose_site(program)
        if site is None:
            return None
        text = self.script(transform.tagged_text(tool, program, {"op": site[0], "ip": site[1]}))
        return Trial([text], lambda replies, outcomes: self.conclude(program, replies[0], outcomes[0]))

    def choose_site(self, program: Operation) -> _Site | None:
        """The hardest move. A site keeps its rank as other ops are deleted, so a failure survives shrinking.

        Where nothing can move, any pair will do: the tool must then refuse, or find nothing to do.
        """
        dominance = DominanceInfo()
        functions = [op for op in program.body if op.name == "func.func"]
        blocks = [block for function in functions for block in live_blocks(function, dominance)]
        ranked = [site for block in blocks for site in self.ranked_sites(block)]
        if ranked:
            return max(ranked, key=lambda site: site[0])[1]
        users = [op for block in blocks for op in block if self.subject(op)]
        if not users:
            return None
        op = pick(users, program)
        function = next(function for function in functions if function.is_ancestor_of(op))
        points = [point for block in live_blocks(function, dominance) for point in block if point is not op]
        return (op, pick(points, program)) if points else None

    def ranked_sites(self, block: Block) -> Iterator[tuple[tuple[int, ...], _Site]]:
        """Sets of the block's ops are bit masks over their positions."""
        ops = list(block)
        slices: dict[Operation | None, int] = {}
        writes = touches = holds = 0
        for index, op in enumerate(ops):
            effects = effects_of(op)
            writes |= bool(effects & (Effect.WRITE | Effect.FREE)) << index
            touches |= bool(effects & (Effect.WRITE | Effect.READ)) << index
            holds |= bool(op.regions) << index
            slices[op] = 1 << index
            for value in needed_values(op):
                slices[op] |= slices.get(value.defining_op, 0)
            needed = slices[op] if self.moves_op else slices[op] ^ 1 << index
            # Moving definitions is documented to refuse at any effect, so that is asked for less often.
            seeks_effects = not self.moves_op or lot(op) % 8 == 0
            for point in range(max(index - _REACH, 0), index) if self.subject(op) else ():
                moved = needed >> point << point
                if moved and not moved >> point & 1:
                    # Those that stay, and that the last moved op with an effect overtakes.
                    crossed = ((1 << (moved & touches).bit_length()) - 1 & ~moved) >> point << point
                    reorders = bool(crossed & writes or (crossed & touches and moved & writes))
                    wanted = reorders if seeks_effects else not moved & touches
                    yield (wanted, bool(moved & holds), moved.bit_count()), (op, ops[point])

    def conclude(self, program: Operation, reply: Reply, outcome: Outcome) -> Outcome:
        if outcome.after is None:
            return outcome
        after, tagged = transform.unstage(outcome.after)
        outcome = replace(outcome, after=after)
        _, refused, reason = reply.diagnostics.partition("remark: ")
        if outcome.problem:
            return outcome
        if refused and identical(program, after):
            return Outcome(refusal=reason.partition("\n")[0].strip() or "it gives no reason")
        if refused:
            broken = "the move reports failure after changing the IR"
            return replace(outcome, problem=Problem("notification", "promise", broken, broken))
        return replace(outcome, problem=check_promise(self.subject(tagged["op"]), tagged["ip"]))


_MOVES = {
    "move-operation-dependencies": _Move(
        f"transform.test.move_operand_deps %op before %ip : {HANDLE}, {HANDLE}", moves_op=False
    ),
    "move-value-definitions": _Move(
        f"%value = transform.get_result %op[0] : ({HANDLE}) -> !transform.any_value\n"
        f"    transform.test.move_value_defns %value before %ip : (!transform.any_value), {HANDLE}",
        moves_op=True,
    ),
}

HOOKS = {
    rewrite: Hook(transform.FLAGS, move.stage, move.script(""), transform.needs(move.step))
    for rewrite, move in _MOVES.items()
}
