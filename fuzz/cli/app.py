"""The table of commands, and how one is run."""

from typing import Annotated

import typer

from fuzz.cli import about, campaigns, files
from fuzz.cli.output import Exit, complain

app = typer.Typer(
    help="Is this MLIR rewrite right, and if not, what is the smallest program that shows it?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

app.command()(campaigns.run)
app.command()(files.check)
app.command()(files.minimise)
app.command("minimize", hidden=True)(files.minimise)
app.command()(campaigns.replay)
app.command()(campaigns.report)
app.command()(about.generate)
app.command()(about.rounding)
app.command()(about.selftest)
app.command("list")(about.coverage)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"irfuzz {version('irfuzz')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def execute(arguments: list[str]) -> int:
    """Runs one command line to its exit code. Whatever goes wrong is one message, never a traceback."""
    try:
        app(arguments, prog_name="irfuzz")
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        from fuzz.campaign.faults import explain

        complain(explain(error))
    return Exit.ERROR
