"""A failure as text that is ready for a bug report."""

import re
import shlex
import textwrap
from dataclasses import dataclass, replace

from fuzz.minimiser.failure import Failure, guided, is_same_failure
from fuzz.targets.target import Target
from fuzz.tools.reading import Reader
from fuzz.tools.tool import Tool
from ircore import Operation, print_op
from ircore.dialects import is_registered
from oracles.effort import Effort
from oracles.judge import judge
from oracles.outcome import Outcome, Problem

_PLAIN_MODULE = re.compile(r"^(?:builtin\.)?module \{\n(.*)^\}\n", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Report:
    before: str
    after: str | None
    problem: Problem
    """Its witness is simplified, and names the lines of these two texts."""


def run_line(command: str) -> str:
    return f"// RUN: {' '.join(command.splitlines())}\n"


def command_of(target: Target, program: Operation) -> str:
    """For lit, which puts the file's path in place of `%s`."""
    if target.rewrite is not None:
        flags = ["--tool", target.tool] if target.tool else []
        return shlex.join(["irfuzz", "check", "%s", *flags, "--rewrite", target.rewrite])
    tool = Tool(str(target.tool))
    is_foreign = any(not is_registered(op.name) for op in program.walk())
    flags = ["--allow-unregistered-dialect"] if is_foreign and not tool.accepts([program], False)[0] else []
    return shlex.join([tool.executable, "%s", *flags, *tool.spell(target.passes)])


def custom_text(program: Operation, reader: Reader) -> str | None:
    """As a real MLIR prints it, less a `module` that says nothing; None if that MLIR rejects it."""
    text = reader.custom_form(program)
    if text is None or program.body.first is None or program.body.first.name == "builtin.module":
        return text
    return _PLAIN_MODULE.sub(lambda module: textwrap.dedent(module[1]), text, count=1)


def generic_text(program: Operation, reader: Reader) -> str:
    return reader.tool.generic_text(program) if reader.named else print_op(program)


def text_of(program: Operation, reader: Reader) -> str:
    return custom_text(program, reader) or generic_text(program, reader)


def report_of(failure: Failure, reader: Reader, effort: Effort) -> Report:
    """In custom syntax, if the failure survives printing and reading back; else in generic form."""
    header = run_line(command_of(failure.target, failure.program))
    effort = replace(guided(effort, failure.problem), explain=True)
    for spell in custom_text, generic_text:
        text = spell(failure.program, reader)
        if text and (report := _read_back(header + text, failure, reader, effort)):
            return report
    return plain_report(failure, reader)


def plain_report(failure: Failure, reader: Reader) -> Report:
    """With no second look at the failure."""
    before = run_line(command_of(failure.target, failure.program)) + text_of(failure.program, reader)
    return Report(before, _after_text(failure.outcome, reader), failure.problem)


def _after_text(outcome: Outcome, reader: Reader) -> str | None:
    if outcome.after is None:
        return outcome.after_text
    is_invalid = outcome.problem is not None and outcome.problem.kind == "invalid-ir"
    return (generic_text if is_invalid else text_of)(outcome.after, reader)


def _read_back(before: str, failure: Failure, reader: Reader, effort: Effort) -> Report | None:
    program = reader.read_text(before, "before.mlir")[0].module
    if program is None:
        return None
    (outcome,) = failure.target.apply([program])
    after = _after_text(outcome, reader)
    if after and outcome.after and failure.problem.witness:  # for the lines of its steps
        outcome = replace(outcome, after=reader.read_text(after, "after.mlir")[0].module or outcome.after)
    problem = judge(program, outcome, effort).problem
    return Report(before, after, problem) if problem and is_same_failure(failure.problem, problem) else None
