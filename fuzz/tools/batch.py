"""Gives a tool many texts in few processes, and finds out which of them it fails on.

The texts go in as the chunks of `--split-input-file`. When something goes wrong, they go in again
with a *mark* in front of each: a chunk that cannot be parsed. The tool complains of each mark on
stderr, which is not buffered, so the marks sort the diagnostics by chunk, and the last one seen
names the chunk on which it died. A crash so costs one process. Where no mark shows, we bisect.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from fuzz.tools.diagnostics import Error, fault_of, first_error
from fuzz.tools.process import Finished, run
from oracles.outcome import Problem

Explain = Literal["nothing", "failures", "all"]
"""Which replies must come with their diagnostics."""

HANG_SECONDS = 5.0
"""A small text alone that takes longer is a hang. A batch gets less, since it is only split up then."""
_BYTES_A_SECOND = 100_000
_MAX_RUNAWAYS = 2
"""After so many texts of one batch have passed a limit, the rest is not worth the wait."""

_SEPARATOR = "// -----\n"
_SEPARATORS = re.compile(r"^// -----$", re.MULTILINE)
_MARK = "?irfuzz_mark\n"
_MARKS = re.compile(r"^.*\n\?irfuzz_mark\n\^\n", re.MULTILINE)
_XDSL_COMPLAINT = re.compile(r"^ *\^+-*\n *\| (.*)", re.MULTILINE)
"""xDSL reports an invalid op by printing the module, with a box below that op."""
_IR_START = re.compile(
    r'^(?:"builtin\.module"|(?:builtin\.)?module (?:[{@]|attributes)|[#!][\w$.-]+ = )', re.MULTILINE
)


@dataclass(frozen=True)
class Reply:
    """What a tool made of one text."""

    ir: str = ""
    log: str = ""
    """What else it wrote to stdout."""
    diagnostics: str = ""
    failed: bool = False
    fault: Problem | None = None
    ran_away: bool = False
    """The fault is that it passed a limit."""
    skipped: bool = False
    first_line: int = 1
    """Where the text began in the tool's input."""

    @property
    def error(self) -> Error:
        if self.fault:
            return Error(self.fault.message)
        error = first_error(self.diagnostics if self.diagnostics.strip() else self.log)
        return replace(error, line=max(error.line - self.first_line + 1, 0))


_SKIPPED = Reply(diagnostics="not run, as the tool hangs on others of its batch", failed=True, skipped=True)


@dataclass(frozen=True)
class Runner:
    command: tuple[str, ...]
    in_python: bool = False
    """The tool is xDSL: slow, and its complaints go to stdout."""
    startup: float = 0
    """The seconds that it takes on an empty module."""
    patient: bool = True
    """False where a time-out only means that the text will be tried again in parts."""

    def alone(self, text: str | bytes) -> Reply:
        finished = self._run(text)
        reply = self._reply(finished.stdout, finished.stderr, 1)
        if finished.code == 0 and not finished.exceeded:
            return replace(reply, failed=self.in_python and not reply.ir)
        return replace(reply, ir="", failed=True, fault=fault_of(finished), ran_away=bool(finished.exceeded))

    def each(self, texts: Sequence[str], explain: Explain = "failures", marked: bool = False) -> list[Reply]:
        """One reply for each text. Starting `marked` saves a process where trouble is expected."""
        # Within a string, as within a comment, this escape changes nothing but that it splits no more.
        texts = [text.replace("// -----", r"// \2D----").removesuffix("\n") + "\n" for text in texts]
        replies: dict[int, Reply] = {}
        pending = [(list(range(len(texts))), marked)]
        marks_show, one_by_one, runaways = True, False, 0
        while pending and runaways < _MAX_RUNAWAYS:
            group, marked = pending.pop()
            if not group:
                continue
            if len(group) == 1 or one_by_one:
                reply = replies[group[0]] = self.alone(texts[group[0]])
                pending.append((group[1:], False))
                runaways += reply.ran_away
                one_by_one = bool(reply.fault) and not marks_show  # it may well fail on everything
            elif not marked and explain != "all":
                answered, exceeded = self._plain([texts[index] for index in group])
                replies |= {i: r for i, r in zip(group, answered) if not r.failed or explain == "nothing"}
                if exceeded and not self.patient:
                    break
                pending.append(([index for index in group if index not in replies], True))
            elif not marks_show:
                pending += [(group[len(group) // 2 :], False), (group[: len(group) // 2], False)]
            elif reached := self._marked([texts[index] for index in group]):
                replies |= {index: reply for index, reply in zip(group, reached) if reply}
                *earlier, last = group[: len(reached)]
                again = ([index for index in part if index not in replies] for part in (earlier, [last]))
                pending += [(group[len(reached) :], True), *((part, False) for part in again)]
            else:
                marks_show, one_by_one = False, True
                pending.append((group, False))
        return [replies.get(index, _SKIPPED) for index in range(len(texts))]

    def _plain(self, texts: list[str]) -> tuple[list[Reply], bool]:
        """Replies for the first texts, whose output is known to be whole; and whether it passed a limit."""
        finished, outputs, lines = self._run_chunks(texts)
        if fault_of(finished):
            outputs = outputs[:-1] if len(outputs) < len(texts) else []
        elif len(outputs) != len(texts):
            outputs = []
        return [self._reply(output, "", line) for output, line in zip(outputs, lines)], bool(
            finished.exceeded
        )

    def _marked(self, texts: list[str]) -> list[Reply | None]:
        """An entry for each text that the tool reached: None where it must be run again."""
        chunks = [chunk for text in texts for chunk in (_MARK, text)] + [_MARK]
        finished, outputs, lines = self._run_chunks(chunks)
        fault = fault_of(finished)
        reports = [""] * (len(outputs) // 2) if self.in_python else _MARKS.split(finished.stderr)[1:]
        complete = [
            self._reply(output, report, line)
            for output, report, line in zip(outputs[1:-1:2], reports, lines[1::2])
        ]
        if fault is None and len(outputs) == len(chunks) and len(complete) == len(texts):
            return list(complete)
        if not 0 < len(reports) <= len(texts) or (self.in_python and finished.exceeded):
            return []
        replies: list[Reply | None] = [*complete[: len(reports) - 1]]
        replies += [None] * (len(reports) - len(replies))
        if fault and not finished.exceeded:  # a limit may be the whole batch's doing
            replies[-1] = Reply(failed=True, fault=fault)
        return replies

    def _run_chunks(self, chunks: list[str]) -> tuple[Finished, list[str], list[int]]:
        """Also gives each chunk's output, and the line on which it began."""
        split = replace(self, command=(*self.command, "--split-input-file"), patient=False)
        finished = split._run(_SEPARATOR.join(chunks))
        lines = accumulate((chunk.count("\n") + 1 for chunk in chunks), initial=1)
        return finished, _SEPARATORS.split(finished.stdout), list(lines)

    def _run(self, text: str | bytes) -> Finished:
        seconds = (HANG_SECONDS + len(text) / _BYTES_A_SECOND) * (4 if self.in_python else 1)
        return run(self.command, text, seconds * (1 if self.patient else 0.3) + 3 * self.startup)

    def _reply(self, output: str, diagnostics: str, first_line: int) -> Reply:
        if self.in_python and (complaint := _XDSL_COMPLAINT.search(output)):
            return Reply(diagnostics=f"error: {complaint[1]}", failed=True)
        start = _IR_START.search(output)
        log, ir = (output[: start.start()], output[start.start() :]) if start else (output, "")
        failed = not ir and (self.in_python or not log.strip() or "error: " in diagnostics)
        return Reply(ir, log, diagnostics, failed, first_line=first_line)
