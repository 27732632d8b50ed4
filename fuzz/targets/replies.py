"""From what a tool printed to what that means: a result, a refusal, or a fault."""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.tools.batch import Reply
from fuzz.tools.tool import Tool
from ircore import Operation, ParseError
from oracles import verifier
from oracles.outcome import Outcome, Problem


def outcomes_of(
    tool: Tool, passes: Sequence[str], texts: Sequence[str], replies: Sequence[Reply], verify: bool = True
) -> list[Outcome]:
    """`replies` are what `passes` made of `texts`.

    A failure has one of three causes. The input is at fault if it fails with no passes; the output,
    if all goes well without the verifier; and otherwise a pass has declined. Without `verify`,
    the output of a success is left unread.
    """
    # xDSL also crashes on what it cannot read.
    failed = [
        i for i, r in enumerate(replies) if r.failed and not r.skipped and (tool.is_xdsl or not r.fault)
    ]
    read = tool.runner().each([texts[index] for index in failed], explain="nothing")
    valid = [index for index, reply in zip(failed, read) if reply.ir]
    retried = [index for index in valid if not replies[index].fault]
    unverified = tool.runner(passes, verify=False).each(
        [texts[index] for index in retried], explain="nothing"
    )
    second = dict(zip(retried, unverified))
    rejected = set(failed) - set(valid)
    outcomes = []
    for index, reply in enumerate(replies):
        if index in rejected or reply.skipped:
            outcomes.append(Outcome(rejected=True, refusal=reply.error.message))
        elif reply.fault:
            outcomes.append(Outcome(problem=reply.fault))
        elif not reply.failed:
            outcomes.append(_result(tool, reply) if verify else Outcome())
        elif second[index].ir or second[index].fault:
            outcomes.append(_invalid(tool, reply, second[index].ir))
        else:
            outcomes.append(Outcome(refusal=reply.error.message))
    return outcomes


def _result(tool: Tool, reply: Reply) -> Outcome:
    """The tool is content. Where irfuzz is not, the tool gets its own output back, and has the last word."""
    if not reply.ir:
        rubbish = Problem("invalid-ir", "verifier", "the tool's output is not MLIR", "the output is not MLIR")
        return Outcome(problem=rubbish, after_text=reply.log[:10_000])
    after = _parsed(tool, reply.ir)
    problem = verifier.verify(after) if after else None
    if after and not problem:
        return Outcome(after, verified=True)
    if problem and problem.oracle == "dominance":  # the same in every MLIR, and xDSL does not check it
        return Outcome(after, problem=problem)
    again = tool.runner().alone(reply.ir)
    if not again.ir:
        return _invalid(tool, again, reply.ir)
    if after := after or _parsed(tool, again.ir):
        return Outcome(after, verified=True)
    return Outcome(rejected=True, refusal="irfuzz cannot read the tool's output", after_text=reply.ir)


def _invalid(tool: Tool, complaint: Reply, text: str) -> Outcome:
    error = complaint.error
    oracle = "dominance" if "does not dominate" in error.message else "verifier"
    detail = [line[:300] for line in complaint.diagnostics.splitlines()[:12]]
    problem = Problem("invalid-ir", oracle, error.message, error.signature, detail=detail)
    outcome = Outcome(_parsed(tool, text), problem=problem)
    return outcome if outcome.after else replace(outcome, after_text=text or None)


def _parsed(tool: Tool, text: str) -> Operation | None:
    try:
        return tool.parse(text) if text else None
    except ParseError:
        return None
