"""The commands that work on a user's own files."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fuzz.cli import flags
from fuzz.cli.output import VERDICT_EXITS, Exit, complain, finish, print_json


def check(
    paths: Annotated[list[Path], Argument(metavar="BEFORE AFTER | FILE...", readable=False)],
    tool: flags.Tool = None,
    passes: flags.Passes = None,
    rewrite: flags.Rewrite = None,
    timeout: flags.Timeout = None,
    parser: flags.Parser = None,
    plugin: flags.Plugin = None,
    index_bits: flags.IndexBits = None,
    json: flags.Json = False,
) -> None:
    """Prove or refute a rewrite, function by function.

    Compares two files, or two folders paired by relative path. With a target, applies it to each
    FILE and judges the result. `-` is standard input.
    """
    from fuzz.check import check_pair, check_targets
    from fuzz.inputs import check_effort, file_targets, read_plugins
    from fuzz.settings import load_settings
    from fuzz.tools.reading import Reader
    from ircore import InputError

    settings = load_settings(
        tool=tool,
        passes=passes,
        rewrite=rewrite,
        timeout=timeout,
        parser=parser,
        plugin=plugin,
        index_bits=index_bits,
    )
    reader, effort = Reader(settings.parser, settings.tool), check_effort(settings)
    with redirect_stdout(sys.stderr):  # a plugin or a rewrite may print
        read_plugins(settings)
        if len(paths) == 2 and not (tool or passes or rewrite):
            report = check_pair(paths[0], paths[1], reader, effort)
        elif settings.has_target:
            report = check_targets(paths, file_targets(settings), reader, effort)
        else:
            raise InputError("give BEFORE and AFTER, or files and a target (--tool, --passes, --rewrite)")
    if json:
        print_json(report.to_json())
    else:
        from reports.terminal.console import show
        from reports.terminal.verdicts import check_view

        show(check_view(report))
    for error in report.errors:
        complain(error)
    code = VERDICT_EXITS[report.verdict]
    finish(Exit.ERROR if report.errors and code is not Exit.FOUND else code)


def minimise(
    file: Annotated[Path, Argument(metavar="FILE", readable=False)],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="Always holds the best so far.")],
    test: Annotated[
        str | None, Option(metavar="COMMAND", help="Gets a candidate's path; exit 0 means still interesting.")
    ] = None,
    tool: flags.Tool = None,
    passes: flags.Passes = None,
    rewrite: flags.Rewrite = None,
    jobs: flags.Jobs = None,
    timeout: Annotated[float, Option(metavar="SECONDS", min=0.01, help="For one run of --test.")] = 30,
    parser: flags.Parser = None,
    plugin: flags.Plugin = None,
    index_bits: flags.IndexBits = None,
    json: flags.Json = False,
) -> None:
    """Shrink a failing program to the few ops that matter."""
    from fuzz.check import failing_target
    from fuzz.inputs import check_effort, file_targets, read_plugins
    from fuzz.minimiser import minimise_file
    from fuzz.settings import load_settings
    from fuzz.tools.reading import Reader
    from ircore import InputError
    from reports.terminal.console import show
    from reports.terminal.live import LiveView
    from reports.terminal.minimiser import MinimiserProgress, minimised_view

    settings = load_settings(
        tool=tool,
        passes=passes,
        rewrite=rewrite,
        jobs=jobs,
        parser=parser,
        plugin=plugin,
        index_bits=index_bits,
    )
    if (passes or rewrite) if test is not None else not settings.has_target:
        raise InputError("give either a target (--tool, --passes, --rewrite) or --test")
    reader, effort = Reader(settings.parser, settings.tool), check_effort(settings)
    with LiveView() as live, redirect_stdout(sys.stderr):
        read_plugins(settings)
        result = minimise_file(
            file,
            output,
            failing_target(file, file_targets(settings), reader, effort) if test is None else test,
            reader,
            effort=effort,
            jobs=settings.jobs,
            timeout=timeout,
            on_progress=lambda now: live.update(
                MinimiserProgress(now.ops_before, now.ops_after, now.calls, now.step)
            ),
        )
    for warning in result.warnings:
        complain(warning, "warning")
    if json:
        sizes = {"ops_before": result.ops_before, "ops_after": result.ops_after, "calls": result.calls}
        print_json(
            sizes
            | {"output": output, "passes": result.passes, "kind": result.problem and result.problem.kind}
        )
    else:
        progress = MinimiserProgress(result.ops_before, result.ops_after, result.calls)
        show(minimised_view(progress, result.text, result.problem, output))
    finish(Exit.CLEAN)
