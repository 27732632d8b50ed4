"""Minimises a user's file, for a target or for the user's own test."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from corpus.finding import describe_target
from fuzz.minimiser.command import CommandTest
from fuzz.minimiser.failure import Failure, Trials, first_wrong_pass, is_same_failure, minimise
from fuzz.minimiser.report import command_of, custom_text, generic_text, report_of, run_line, text_of
from fuzz.minimiser.shrinker import Shrinker
from fuzz.targets.target import Target
from fuzz.tools.reading import Chunk, Reader
from fuzz.tools.source import load
from ircore import InputError, Operation
from ircore.symbols import count_ops, make_module
from oracles.effort import CHECK, FUZZ, SEARCH, Effort
from oracles.outcome import Problem


@dataclass(frozen=True)
class Progress:
    ops_before: int = 0
    ops_after: int = 0
    calls: int = 0
    """Runs of the user's test, or programs given to the target."""
    step: str = "start"
    passes: tuple[str, ...] = ()
    problem: Problem | None = None
    text: str = ""
    """What the output file holds."""
    warnings: tuple[str, ...] = ()


def minimise_file(
    file: Path,
    out: Path,
    subject: Target | str,
    reader: Reader,
    *,
    effort: Effort = CHECK,
    jobs: int | None = None,
    timeout: float = 30,
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> Progress:
    """Keeps the best result so far in `out`. `subject` is a target, or a test command."""
    output = _Output(out, on_progress)
    output.check_apart_from(file)
    data = load(file)
    if isinstance(subject, str):
        test = CommandTest(subject, file, timeout, partial(custom_text, reader=reader))
        test.check_input(data, jobs)
        _minimise_for_test(_programs(reader.read_text(data, str(file))), test, reader, output)
    else:
        _minimise_for_target(
            file, _programs(reader.read_text(data, str(file))), subject, reader, effort, output
        )
    return output.progress


def _programs(chunks: Sequence[Chunk]) -> list[Operation]:
    programs = [chunk.module for chunk in chunks if chunk.module]
    if not programs:
        raise InputError(str(chunks[0].error))
    return programs


class _Output:
    def __init__(self, path: Path, on_progress: Callable[[Progress], None]) -> None:
        self.path, self._on_progress = path, on_progress
        self.progress = Progress()
        self._saved: Operation | None = None

    def check_apart_from(self, file: Path) -> None:
        if self.path.exists() and file.exists() and self.path.samefile(file):
            raise InputError(
                f"{self.path} is the input, which is never overwritten: name another output file"
            )
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{self.path}: the output must be a regular file")
        if not self.path.parent.is_dir():
            raise InputError(f"{self.path}: no such folder as {self.path.parent}")

    def update(self, program: Operation, text: Callable[[], str], **changes: Any) -> None:
        if program is not self._saved:
            self._saved = program
            self.write(text(), ops_after=count_ops(program), **changes)
        else:
            self.show(**changes)

    def write(self, text: str, **changes: Any) -> None:
        """The file is replaced in one step, so it is whole whenever we are stopped."""
        path = self.path.resolve()
        temporary = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            temporary.write_text(text, encoding="utf-8", errors="surrogateescape")
            temporary.replace(path)
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        finally:
            temporary.unlink(missing_ok=True)
        self.show(text=text, **changes)

    def show(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)
        self._on_progress(self.progress)


def _minimise_for_test(programs: list[Operation], test: CommandTest, reader: Reader, output: _Output) -> None:
    if test.accepts(text_of(make_module(), reader)):
        raise InputError(
            "the test accepts everything, even an empty module; it must exit with 0 only on the bug"
        )
    program = _choose_spelling(programs, test, reader)
    header = run_line(f"{test.command} %s")
    output.show(ops_before=sum(map(count_ops, programs)))

    def save(shrinker: Shrinker) -> None:
        best = shrinker.best
        output.update(best, lambda: header + str(test.spell(best)), step=shrinker.step, calls=test.calls)

    shrinker = Shrinker(program, test, on_step=save)
    save(shrinker)
    text = str(test.spell(shrinker.shrink()))
    test.check_steady(text, True, f"the result in {output.path}")
    warnings = [f"the test hung on {test.timeouts} candidates, which counted as not interesting"] * (
        test.timeouts > 0
    )
    if not test.accepts(header + text):
        warnings.append("the test rejects the result with a RUN line, so it has none")
        output.write(text)
    output.show(calls=test.calls, warnings=tuple(warnings))


def _choose_spelling(programs: list[Operation], test: CommandTest, reader: Reader) -> Operation:
    """A test may look at the text. Finds a chunk of the input, and a way to print it, that it accepts."""

    def checked_generic(program: Operation) -> str | None:
        return generic_text(program, reader) if reader.tool.accepts([program])[0] else None

    spellings: list[Callable[[Operation], str | None]] = [
        partial(custom_text, reader=reader),
        reader.custom_form,
        checked_generic,
        partial(generic_text, reader=reader),  # IR that only the test's own tool can read
    ]
    refused = set()
    for test.spell in spellings:
        for program in programs:
            if (text := test.spell(program)) not in refused and test.accepts(text):
                return program
            refused.add(text)
    raise InputError(
        f"the test accepts {test.file}, but not the same IR printed anew: it is flaky, or depends on "
        "value names, comments, locations or several chunks, or its tool reads another syntax "
        "(name that tool with --parser)"
    )


def _minimise_for_target(
    file: Path, programs: list[Operation], target: Target, reader: Reader, effort: Effort, output: _Output
) -> None:
    trials = Trials(effort)
    failure = _first_failure(file, programs, target, trials)
    output.show(ops_before=sum(map(count_ops, programs)))

    def save(step: str, best: Failure) -> None:
        def text() -> str:
            return run_line(command_of(best.target, best.program)) + generic_text(best.program, reader)

        changes = {"step": step, "calls": trials.calls, "passes": best.target.passes, "problem": best.problem}
        output.update(best.program, text, **changes)

    save("start", failure)
    trials.follow(failure)
    blamed = first_wrong_pass(failure, trials)
    if blamed and is_same_failure(failure.problem, blamed.problem):
        failure = blamed
    failure = minimise(failure, trials, save)
    report = report_of(failure, reader, effort)
    ops, passes = count_ops(failure.program), failure.target.passes
    output.write(report.before, ops_after=ops, calls=trials.calls, passes=passes, problem=report.problem)


def _first_failure(file: Path, programs: list[Operation], target: Target, trials: Trials) -> Failure:
    """Leaves `trials` at the least effort that shows it."""
    outcomes = trials.apply(programs, target)
    most = trials.effort
    for effort in FUZZ, SEARCH, most:
        trials.effort = replace(effort, index_bits=most.index_bits)
        for program, outcome in zip(programs, outcomes):
            if failure := trials.judged(program, target, outcome):
                return failure
    cause = next((f": {outcome.refusal}" for outcome in outcomes if outcome.refusal), "")
    name = describe_target(target.tool, target.passes, target.rewrite)
    raise InputError(f"{file} does not fail under {name}{cause}")
