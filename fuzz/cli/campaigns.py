"""The commands that fill and read a campaign's folder."""

import sys
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fuzz.cli import flags
from fuzz.cli.output import Exit, complain, finish, print_json

Folder = Annotated[Path, Argument(metavar="DIR", help="A campaign's folder, or one finding's.")]


class Format(StrEnum):
    terminal = "terminal"
    json = "json"
    junit = "junit"
    markdown = "markdown"
    html = "html"


def run(
    tool: flags.Tool = None,
    passes: flags.Passes = None,
    rewrite: flags.Rewrite = None,
    time: Annotated[str | None, Option(metavar="90s|10m|8h", help="Stop after this.  [default: 60s]")] = None,
    programs: Annotated[
        int | None,
        Option(metavar="N", help="Stop after N programs. A seed then always gives the same findings."),
    ] = None,
    seed: flags.Seed = None,
    jobs: flags.Jobs = None,
    size: flags.Size = None,
    ops: flags.Ops = None,
    types: flags.Types = None,
    from_: Annotated[str | None, Option("--from", metavar="DIR", help="Mutate the .mlir files here.")] = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="The folder to fill, or to carry on.  [default: irfuzz-out]")
    ] = None,
    minimise: Annotated[
        bool | None, Option("--minimise/--no-minimise", " /--no-minimize", help="Shrink each new finding.")
    ] = None,
    known: Annotated[str | None, Option(metavar="DIR", help="The findings here do not fail the run.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    parser: flags.Parser = None,
    plugin: flags.Plugin = None,
    index_bits: flags.IndexBits = None,
    json: flags.Json = False,
) -> None:
    """Generate programs, rewrite them, and save what goes wrong.

    With no target, tests the built-in rewrites. With --tool alone, all that irfuzz can test in it.
    """
    given = {name: value for name, value in locals().items() if name != "json"}
    from fuzz.campaign.campaign import run_campaign, time_limit
    from fuzz.settings import load_settings
    from reports.overview import Overview
    from reports.terminal.campaign import CampaignProgress, summary_view
    from reports.terminal.console import show
    from reports.terminal.live import LiveView

    settings = load_settings(**given)
    goal = time_limit(settings), settings.programs
    with LiveView() as live, redirect_stdout(sys.stderr):
        result = run_campaign(settings, lambda standing: live.update(CampaignProgress(standing, *goal)))
    standing = result.standing
    if json:
        print_json(standing.to_json() | {"interrupted": result.interrupted, "error": result.error})
    else:
        show(summary_view(standing, Overview(standing.contents), result.interrupted))
    if result.error:
        complain(result.error)
    if standing.faults:
        where = standing.contents.path / "faults"
        complain(f"a fault in irfuzz itself, not in the target, is saved with its seed in {where}")
    if result.interrupted:
        finish(Exit.INTERRUPTED)
    if result.error:
        finish(Exit.ERROR)
    finish(Exit.FOUND if standing.new else Exit.ERROR if standing.faults else Exit.CLEAN)


def replay(
    folder: Folder,
    tool: Annotated[str | None, Option(metavar="EXE", help="Replay on this build.")] = None,
    passes: Annotated[list[str] | None, Option(metavar="FLAGS", help="Allow flags that name a file.")] = None,
    rewrite: Annotated[
        list[str] | None, Option(metavar="FILE.py:FUNCTION", help="Allow this rewrite.")
    ] = None,
    timeout: flags.Timeout = None,
    parser: flags.Parser = None,
    plugin: flags.Plugin = None,
    index_bits: Annotated[
        int | None, Option(metavar="N", help="The width of index.  [default: each finding's own]")
    ] = None,
    json: flags.Json = False,
) -> None:
    """Say which findings still fail, and which are fixed."""
    given = {name: value for name, value in locals().items() if name not in ("folder", "json")}
    from corpus.folder import read_results
    from fuzz.replay import replay_all
    from fuzz.settings import load_settings
    from reports.replays import replays_json

    settings, contents = load_settings(**given), read_results(folder)
    with redirect_stdout(sys.stderr):
        replays = replay_all(contents, settings, index_bits)
    if json:
        print_json(replays_json(replays, contents.damaged))
    else:
        from reports.terminal.console import show
        from reports.terminal.replays import replays_view

        show(replays_view(replays))
    unanswered = {replayed.folder: replayed.detail for replayed in replays if replayed.status == "unknown"}
    for path, cause in (unanswered | contents.damaged).items():
        complain(f"{path} was not replayed: {cause}")
    if any(replayed.status == "fails" for replayed in replays):
        finish(Exit.FOUND)
    finish(Exit.ERROR if unanswered or contents.damaged else Exit.CLEAN)


def report(
    folder: Folder, format: Annotated[Format, Option(help="Written to stdout.")] = Format.terminal
) -> None:
    """Show a campaign: an overview, then each finding."""
    from corpus.folder import read_results
    from reports.overview import Overview

    overview = Overview(read_results(folder))
    if format is Format.terminal:
        from reports.terminal.console import show
        from reports.terminal.overview import report_view

        show(report_view(overview))
    elif format is Format.json:
        print_json(overview.to_json())
    else:
        from reports.html.page import html_report
        from reports.junit import junit_report
        from reports.markdown import markdown_report

        writers = {Format.junit: junit_report, Format.markdown: markdown_report, Format.html: html_report}
        sys.stdout.buffer.write(writers[format](overview).encode())
    if format is not Format.terminal:
        for path, cause in overview.contents.damaged.items():
            complain(f"{path} is damaged, and left out: {cause}", "warning")
    finish(Exit.CLEAN)
