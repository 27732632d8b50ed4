"""A tool's own implementation of a rewrite, reached through MLIR's test passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import ClassVar

from fuzz.targets.hooks import dependencies, equivalence, fusion, markers
from fuzz.targets.hooks.hook import Hook
from fuzz.targets.passes import PassTarget
from fuzz.targets.replies import outcomes_of
from fuzz.targets.target import Target
from fuzz.tools.tool import Tool
from ircore import InputError, Operation
from oracles.outcome import Outcome

HOOKS = {**markers.HOOKS, **dependencies.HOOKS, **equivalence.HOOKS, **fusion.HOOKS}

_PASSES = {
    "cse": ("--cse",),
    # Upstream, this rewrite ended up among the folders.
    "eliminate-explicit-rounding": ("--eliminate-explicit-rounding", "--canonicalize"),
}
"""Rewrites for which an ordinary pass stands: the first that the tool offers."""


@dataclass(frozen=True)
class HookTarget:
    tool: str
    rewrite: str
    passes: ClassVar[tuple[str, ...]] = ()

    def apply(self, programs: Sequence[Operation]) -> list[Outcome]:
        tool, hook = Tool(self.tool), HOOKS[self.rewrite]
        trials = [hook.stage(tool, program) for program in programs]
        texts = [text for trial in trials if trial for text in trial.texts]
        replies = tool.runner(hook.flags, verify=hook.verify).each(texts, explain="all")
        answers = zip(replies, outcomes_of(tool, hook.flags, texts, replies, verify=hook.verify))
        outcomes = []
        for trial in trials:
            if trial is None:
                outcomes.append(Outcome(refusal=f"the program has no place for {self.rewrite}"))
            else:
                mine = list(islice(answers, len(trial.texts)))
                outcomes.append(
                    trial.conclude([reply for reply, _ in mine], [outcome for _, outcome in mine])
                )
        return outcomes

    def staged(self, program: Operation) -> str | None:
        """A file that shows the rewrite on `program` without irfuzz, for a bug report."""
        tool, hook = Tool(self.tool), HOOKS[self.rewrite]
        trial = hook.stage(tool, program)
        if trial is None:
            return None
        command = tool.runner(hook.flags, generic=False, verify=hook.verify).command
        flags = " ".join(word for word in command[1:] if word != "-")
        return f"// RUN: {self.tool} %s --split-input-file {flags}\n" + "// -----\n".join(trial.texts)


def hook_target(tool: str, rewrite: str) -> Target:
    """An InputError if irfuzz knows no way to this rewrite, or the tool lacks it."""
    if rewrite in _PASSES:
        flag = next(filter(Tool(tool).offers, _PASSES[rewrite]), None)
        if flag is None:
            raise InputError(f"{tool} has no hook for {rewrite}: it needs {' or '.join(_PASSES[rewrite])}")
        return PassTarget(tool, (flag,))
    if rewrite not in HOOKS:
        names = [*HOOKS, *_PASSES]
        close = [name for name in get_close_matches(rewrite, names, 1, 0.8) if ":" not in rewrite]
        hint = f"did you mean {close[0]}?" if close else f"there are hooks for {', '.join(names)}"
        raise InputError(f"no tool has a hook for the rewrite {rewrite!r}; {hint}")
    if not _is_offered(Tool(tool), HOOKS[rewrite]):
        raise InputError(f"{tool} has no hook for {rewrite}: it needs {HOOKS[rewrite].needs}")
    return HookTarget(tool, rewrite)


def hooks_offered(tool: str) -> list[str]:
    """The rewrites that can be tested in `tool`, and that none of its ordinary passes stands for."""
    return [rewrite for rewrite in HOOKS if _is_offered(Tool(tool), HOOKS[rewrite])]


@cache
def _is_offered(tool: Tool, hook: Hook) -> bool:
    if not tool.offers(hook.flags[0].partition("=")[0]):
        return False
    reply = tool.runner(hook.flags if hook.log else ()).alone(hook.probe)
    return not reply.failed and hook.log in reply.log
