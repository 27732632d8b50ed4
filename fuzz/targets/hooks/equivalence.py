"""`OperationEquivalence`, through `--test-operations-equality`, which compares two top-level ops.

A program must equal itself, and must not equal a copy that differs in one place. Nothing is asked
about commutative operands, on which MLIR versions rightly differ.
"""

from functools import partial

from fuzz.targets.hooks.hook import Hook, Trial
from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Operation, ParseError
from ircore.equivalence import Flags, OperationEquivalence
from oracles.equivalence import near_copies
from oracles.outcome import Outcome, Problem

_equivalent = partial(OperationEquivalence.is_equivalent_to, flags=Flags.IGNORE_LOCATIONS)


def _stage(tool: Tool, program: Operation) -> Trial:
    text = tool.generic_text(program)
    near = next((copy for copy in near_copies(program) if not _equivalent(program, copy)), None)
    return Trial([text + text, *([text + tool.generic_text(near)] if near else [])], partial(_conclude, tool))


def _conclude(tool: Tool, replies: list[Reply], outcomes: list[Outcome]) -> Outcome:
    same, near = replies[0], replies[-1]
    if same.failed:
        return outcomes[0]
    if "compares NOT equals" in same.log:
        return _wrong("identical IR compares unequal")
    if near is not same and "compares equals" in near.log and _still_differ(tool, near.ir):
        return _wrong("different IR compares equal", near.ir)
    return Outcome(problem=near.fault)


def _still_differ(tool: Tool, printed: str) -> bool:
    """A tool drops a property that it does not know, and then the two really are the same to it."""
    try:
        pair = list(tool.parse(printed).body)
    except ParseError:
        return False
    return len(pair) == 2 and not _equivalent(pair[0], pair[1])


def _wrong(law: str, evidence: str = "") -> Outcome:
    return Outcome(problem=Problem("equivalence", "equivalence", law, law, detail=evidence.splitlines()))


HOOKS = {
    "operation-equivalence": Hook(
        ("--test-operations-equality",),
        _stage,
        probe="module {}\nmodule {}\n",
        needs="--test-operations-equality",
        log="compares",
        verify=False,
    )
}
