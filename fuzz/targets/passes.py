"""A pipeline of passes in an external tool."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from fuzz.targets.replies import outcomes_of
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import InputError, Operation, ParseError
from ircore.symbols import is_public, make_module, symbol_name, symbol_table
from oracles.outcome import Outcome
from oracles.verifier import verify

_MAX_SHARED = 500
"""Programs in one module. Some passes are quadratic in its size."""


@dataclass(frozen=True)
class PassTarget:
    """Programs share one module where they can, which is several times as fast as a chunk each."""

    tool: str
    passes: tuple[str, ...]
    rewrite: ClassVar[None] = None

    def check(self) -> None:
        """Raises an InputError if the tool cannot run, or does not take these flags."""
        _check_flags(self)

    def apply(self, programs: Sequence[Operation]) -> list[Outcome]:
        return [
            outcome
            for start in range(0, len(programs), _MAX_SHARED)
            for outcome in self._apply_group(programs[start : start + _MAX_SHARED])
        ]

    def _apply_group(self, programs: Sequence[Operation]) -> list[Outcome]:
        tool = Tool(self.tool)
        texts = [tool.generic_text(program) for program in programs]
        runner = tool.runner(self.passes)
        shared, outcomes = Reply(), {}
        if len(programs) > 1 and _can_share(programs):
            shared = runner.alone(_one_module(texts), patient=False)
            outcomes = _share_out(tool, shared, programs)
        rest = [index for index in range(len(programs)) if index not in outcomes]
        texts = [texts[index] for index in rest]
        if shared.failed and not shared.fault:
            self.check()
        replies = runner.each(texts, marked=shared.failed)
        if not outcomes and not any(reply.ir or reply.fault for reply in replies):
            self.check()
        outcomes |= zip(rest, outcomes_of(tool, self.passes, texts, replies))
        if shared.fault and not shared.ran_away and not any(reply.fault for reply in replies):
            outcomes[0] = Outcome(problem=shared.fault)  # it takes the whole batch, as triage will find
        return [outcomes[index] for index in range(len(programs))]


def _can_share(programs: Sequence[Operation]) -> bool:
    """Whether the modules hold nothing but functions and globals, all of different names."""
    ops = [op for program in programs for op in program.body]
    return (
        all(_is_plain(program) and program.body.first for program in programs)
        and all(op.name in ("func.func", "memref.global") for op in ops)
        and len({symbol_name(op) for op in ops}) == len(ops)
    )


def _is_plain(module: Operation) -> bool:
    return not (module.attributes.entries or module.properties.entries or module.body.arguments)


def _one_module(texts: Sequence[str]) -> str:
    """A plain module's own text is its first line and its last."""
    bodies = (text[text.index("\n") + 1 : text.rindex("\n", 0, -1) + 1] for text in texts)
    return f'"builtin.module"() ({{\n{"".join(bodies)}}}) : () -> ()\n'


def _share_out(tool: Tool, reply: Reply, programs: Sequence[Operation]) -> dict[int, Outcome]:
    """Gives each program its symbols back. One whose result may owe something to the others is left out."""
    try:
        module = tool.parse(reply.ir)
    except ParseError:
        return {}
    owners = {name: index for index, program in enumerate(programs) for name in symbol_table(program)}
    if not reply.ir or not _is_plain(module) or any(symbol_name(op) not in owners for op in module.body):
        return {}  # the passes added something, and it is not known for whom
    afters = [make_module() for _ in programs]
    for op in module.body:
        afters[owners.pop(symbol_name(op) or "", 0)].body.append(op)
    dropped = {
        index for name, index in owners.items() if is_public(symbol_table(programs[index])[name])
    }  # perhaps as the duplicate of another program's
    return {
        index: Outcome(after, verified=True)
        for index, after in enumerate(afters)
        if index not in dropped and not verify(after)
    }


@cache
def _check_flags(target: PassTarget) -> None:
    tool = Tool(target.tool)
    reply = tool.runner(target.passes).alone(tool.generic_text(make_module()))
    if reply.ir or (reply.fault and "Unrecognized pass" not in reply.diagnostics):  # xDSL raises it
        return
    if not reply.failed:
        raise InputError(f"{target.tool} prints no IR with {' '.join(target.passes)}")
    # A pass may fail on an empty module; but then it does so in silence, or names a place in it.
    if reply.diagnostics.strip() and (not reply.error.line or "unable to schedule" in reply.error.message):
        raise InputError(f"{target.tool} does not take {' '.join(target.passes)}: {reply.error.message}")
