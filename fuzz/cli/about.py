"""The commands that need no file."""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from fuzz.cli import flags
from fuzz.cli.output import VERDICT_EXITS, Exit, finish, print_json


def generate(
    programs: Annotated[int, Option(metavar="N", min=1, help="How many programs the module holds.")] = 1,
    seed: flags.Seed = None,
    size: flags.Size = None,
    ops: flags.Ops = None,
    types: flags.Types = None,
    plugin: flags.Plugin = None,
) -> None:
    """Print one module of programs, as `run` would make them."""
    from fuzz import generator
    from fuzz.inputs import generator_options, read_plugins
    from fuzz.settings import load_settings
    from ircore import print_op
    from ircore.symbols import make_module

    settings = load_settings(seed=seed, size=size, ops=ops, types=types, plugin=plugin)
    read_plugins(settings)
    module = make_module()
    for program in generator.generate(generator_options(settings), settings.seed or 0, programs):
        for op in list(program.body):
            op.unlink()
            module.body.append(op)
    sys.stdout.write(print_op(module))
    finish(Exit.CLEAN)


def rounding(
    types: Annotated[list[str] | None, Argument(metavar="[TYPE TYPE TYPE]", show_default=False)] = None,
    timeout: flags.Timeout = None,
    index_bits: flags.IndexBits = None,
    json: flags.Json = False,
) -> None:
    """Is the middle type of a cast chain removable?

    For example `f32 bf16 f32`, or `i64 f64 f32`. With no types, shows the round trips of all formats.
    """
    from fuzz.inputs import check_effort
    from fuzz.settings import load_settings
    from ircore import InputError, ParseError, parse_type
    from oracles.rounding import check_chain, round_trips
    from reports.terminal.console import show
    from reports.terminal.rounding import chain_view, round_trips_view

    effort = check_effort(load_settings(timeout=timeout, index_bits=index_bits))
    if not types:
        chains = round_trips(effort)
        print_json({"chains": list(map(asdict, chains))}) if json else show(round_trips_view(chains))
        finish(Exit.CLEAN)
    if len(types) != 3:
        raise InputError("give three types, as in `irfuzz rounding f32 bf16 f32`, or none")
    try:
        first, middle, last = map(parse_type, types)
    except ParseError as error:
        raise InputError(f"{' '.join(types)}: {error.cause}") from None
    chain = check_chain(first, middle, last, effort)
    print_json(asdict(chain)) if json else show(chain_view(chain))
    finish(VERDICT_EXITS[chain.verdict])


def selftest(seed: Annotated[int, Option(metavar="N", min=0)] = 0, json: flags.Json = False) -> None:
    """Do the oracles catch every planted fault?"""
    from fuzz.selftest import run_selftest
    from reports.terminal.console import show
    from reports.terminal.coverage import selftest_view
    from reports.terminal.live import LiveView, Status

    with LiveView() as live:
        results = run_selftest(seed, lambda result: live.update(Status(f"tried {result.fault}")))
    caught = sum(result.caught for result in results)
    if json:
        print_json({"planted": len(results), "caught": caught, "faults": list(map(asdict, results))})
    else:
        show(selftest_view([(r.fault, r.oracle if r.caught else None, r.programs) for r in results]))
    finish(Exit.CLEAN if caught == len(results) else Exit.FOUND)


def coverage(
    tool: Annotated[
        str | None, Option(metavar="EXE", help="Only the passes that this program offers.")
    ] = None,
    plugin: flags.Plugin = None,
    json: flags.Json = False,
) -> None:
    """List the rewrites, passes, ops and types that are covered."""
    from fuzz.coverage import covered
    from fuzz.settings import load_settings
    from reports.terminal.console import show
    from reports.terminal.coverage import coverage_view

    listing = covered(load_settings(tool=tool, plugin=plugin))
    print_json(asdict(listing)) if json else show(coverage_view(listing))
    finish(Exit.CLEAN)
