"""A pipeline of passes in an external tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from fuzz.targets.replies import outcomes_of
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import InputError, Operation, ParseError
from ircore.symbols import is_public, make_module, symbol_name
from oracles.outcome import Outcome
from oracles.verifier import verify

_SHARERS = 32
"""Programs in one module. More would save little, and a failure sends all of them in again."""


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
        tool = Tool(self.tool)
        texts = [tool.generic_text(program) for program in programs]
        groups = [range(len(programs))[at : at + _SHARERS] for at in range(0, len(programs), _SHARERS)]
        groups = [group for group in groups if _can_share([programs[index] for index in group])]
        modules = [_one_module([texts[index] for index in group]) for group in groups]
        shared = replace(tool.runner(self.passes, aliases=False), patient=False).each(
            modules, explain="nothing"
        )
        outcomes: dict[int, Outcome] = {}
        for group, reply in zip(groups, shared):
            outcomes |= _share_out(tool, reply, {index: programs[index] for index in group})

        if shared and all(reply.failed and not reply.fault for reply in shared):
            self.check()
        apart = [index for index in range(len(programs)) if index not in outcomes]
        texts = [texts[index] for index in apart]
        replies = tool.runner(self.passes).each(texts, marked=any(reply.failed for reply in shared))
        if apart and not outcomes and not any(reply.ir or reply.fault for reply in replies):
            self.check()
        outcomes |= zip(apart, outcomes_of(tool, self.passes, texts, replies))

        for group, reply in zip(groups, shared):
            if reply.fault and not reply.ran_away and not any(outcomes[index].problem for index in group):
                outcomes[group[0]] = Outcome(problem=reply.fault)  # it takes company, as triage will find
        return [outcomes[index] for index in range(len(programs))]


def _can_share(programs: Sequence[Operation]) -> bool:
    """Whether the modules hold nothing but functions and globals, all of different names."""
    ops = [op for program in programs for op in program.body]
    return (
        len(programs) > 1
        and all(_is_plain(program) and program.body.first for program in programs)
        and all(op.name in ("func.func", "memref.global") for op in ops)
        and len({symbol_name(op) for op in ops}) == len(ops)
    )


def _is_plain(module: Operation) -> bool:
    return not (module.attributes.entries or module.properties.entries or module.body.arguments)


def _one_module(texts: Sequence[str]) -> str:
    """A plain module's own text is its first line and its last."""
    bodies = (text[text.index("\n") + 1 : text.rindex("\n", 0, -1) + 1] for text in texts)
    return f'"builtin.module"() ({{\n{"".join(bodies)}}}) : () -> ()\n'


def _share_out(tool: Tool, reply: Reply, programs: Mapping[int, Operation]) -> dict[int, Outcome]:
    """Gives each program its symbols back. One whose result may owe something to the others is left out."""
    try:
        module = tool.parse(reply.ir)
    except ParseError:
        return {}
    owners = {symbol_name(op): (index, op) for index, program in programs.items() for op in program.body}
    if not reply.ir or not _is_plain(module):
        return {}
    afters = {index: make_module() for index in programs}
    for op in module.body:
        if symbol_name(op) not in owners:
            return {}  # the passes added it, and it is not known for whom
        afters[owners.pop(symbol_name(op))[0]].body.append(op)
    robbed = {index for index, op in owners.values() if is_public(op)}  # perhaps as another's duplicate
    return {
        index: Outcome(after, verified=True)
        for index, after in afters.items()
        if index not in robbed and not verify(after)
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
