"""The flags that several commands share. Each is None when not given, so that a setting can stand in."""

from typing import Annotated

from typer import Option

Tool = Annotated[str | None, Option(metavar="EXE", help="The *-opt program under test.")]
Passes = Annotated[
    list[str] | None,
    Option(metavar="FLAGS", help="A pipeline of that program's flags. Repeatable."),
]
Rewrite = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A built-in rewrite, file.py:function, or with --tool its own. Repeatable."),
]
Parser = Annotated[str | None, Option(metavar="EXE", help="The *-opt program that reads custom syntax.")]
Plugin = Annotated[list[str] | None, Option(metavar="FILE.py", help="Adds your own ops. Repeatable.")]
IndexBits = Annotated[int | None, Option(metavar="N", help="The width of index.  [default: 64]")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="The solvers' time for each function.  [default: 10]")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed makes the same programs.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Processes.  [default: all cores]")]
Size = Annotated[int | None, Option(metavar="OPS", help="Ops in a program.  [default: mixed, mostly small]")]
Ops = Annotated[
    list[str] | None, Option(metavar="LIST", help="Ops, dialects or globs to generate, with commas.")
]
Types = Annotated[list[str] | None, Option(metavar="LIST", help="Types to generate, with commas.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]
