"""An external `*-opt` program: what it offers, and how to speak to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from fuzz.tools.batch import Runner
from fuzz.tools.diagnostics import fault_of, first_error
from fuzz.tools.process import run
from fuzz.tools.reduction_kinds import KINDS, OWN_NUMBERS, PROBE, has_kinds, renumber
from ircore import InputError, Operation, parse_module, print_op

_PROBE_SECONDS = 8
_WITH_PROPERTIES = '"builtin.module"() <{sym_name = "probe"}> ({\n^bb0:\n}) : () -> ()\n'
_WITHOUT_PROPERTIES = '"builtin.module"() ({\n^bb0:\n}) : () -> ()\n'
_NO_OVERFLOW = re.compile(r" <?\{overflowFlags = #arith\.overflow<none>\}>?")
"""A default that newer tools print, and older ones cannot read."""
_HELP_ENTRY = re.compile(r"^( +)--?([\w-]+)", re.MULTILINE)


@dataclass(frozen=True)
class _Flavour:
    """The flags of one family of tools."""

    always: tuple[str, ...]
    generic: str
    locations: str
    unverified: str
    unaliased: str


_MLIR = _Flavour(
    ("-", "--mlir-disable-threading"),
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--verify-each=false",
    "--mlir-print-local-scope",
)
_XDSL = _Flavour(
    ("--verify-diagnostics", "--parsing-diagnostics"),
    "--print-op-generic",
    "--print-debuginfo",
    "--disable-verify",
    "",
)


@dataclass(frozen=True)
class _Manner:
    """What a run on an empty module tells of a tool."""

    flavour: _Flavour
    properties: bool
    """It reads `<{...}>`, as MLIR does from 17 on."""
    seconds: float


@dataclass(frozen=True)
class Tool:
    """Each process probes a program once. One that cannot run, or is no `*-opt`, is an InputError."""

    executable: str

    def __post_init__(self) -> None:
        _probe(self.executable)

    @property
    def is_xdsl(self) -> bool:
        return _probe(self.executable).flavour is _XDSL

    @property
    def version(self) -> str:
        lines = _ask(self.executable, "--version").splitlines()
        return next((line.strip()[:200] for line in lines if "version" in line.lower()), "unknown")

    def offers(self, flag: str) -> bool:
        """Whether `--help` lists a flag, and each option in `--pass=option=1 other`."""
        name, _, settings = flag.lstrip("-").partition("=")
        options = _help(self.executable).get(name)
        if options is None:
            return False
        is_pass = bool(options) or "=" in settings
        return not is_pass or all(setting.partition("=")[0] in options for setting in settings.split())

    def spell(self, passes: Sequence[str]) -> list[str]:
        """The words that run `passes`. xDSL takes `--cse --dce` as `-p cse,dce`."""
        if not (self.is_xdsl and passes and all(word.lstrip("-") in _xdsl_passes(self) for word in passes)):
            return list(passes)
        return ["-p", ",".join(word.lstrip("-") for word in passes)]

    def runner(
        self,
        passes: Sequence[str] = (),
        generic: bool = True,
        locations: bool = False,
        verify: bool = True,
        unregistered: bool = True,
        aliases: bool = True,
    ) -> Runner:
        """Output without `aliases` is quicker to print and to read, but lacks the file's resources."""
        flavour = _probe(self.executable).flavour
        wanted = {
            flavour.generic: generic,
            flavour.locations: locations,
            flavour.unverified: not verify,
            flavour.unaliased: not aliases,
            "--allow-unregistered-dialect": unregistered,
        }
        flags = [*flavour.always, *(flag for flag, on in wanted.items() if flag and on), *self.spell(passes)]
        return Runner((self.executable, *flags), self.is_xdsl, _probe(self.executable).seconds)

    def generic_text(self, module: Operation) -> str:
        """The generic form, spelt as this tool reads it."""
        properties = _probe(self.executable).properties
        text = print_op(module, properties)
        if has_kinds(text) and (numbers := _kind_numbers(self)) != OWN_NUMBERS:
            module = module.clone()
            renumber(module, numbers)
            text = print_op(module, properties)
        return _NO_OVERFLOW.sub("", text) if "overflow<none>" in text else text

    def parse(self, text: str, file: str = "<text>", first_line: int = 1) -> Operation:
        """The module in generic text of this tool's spelling."""
        module = parse_module(text, file, first_line)
        if has_kinds(text):
            renumber(module, {theirs: ours for ours, theirs in _kind_numbers(self).items()})
        return module

    def accepts(self, programs: Sequence[Operation], unregistered: bool = True) -> list[bool]:
        """Whether each parses and verifies. With `unregistered`, a dialect that the tool lacks passes."""
        texts = [self.generic_text(program) for program in programs]
        return [
            bool(reply.ir) for reply in self.runner(unregistered=unregistered).each(texts, explain="nothing")
        ]

    def custom_form(self, module: Operation) -> str | None:
        """The module as this tool prints it; None if it rejects it."""
        printed = self.runner(generic=False).alone(self.generic_text(module)).ir
        return printed.rstrip() + "\n" if printed else None


@cache
def _probe(executable: str) -> _Manner:
    causes = []
    for flavour in (_XDSL, _MLIR) if "xdsl" in executable.rpartition("/")[2] else (_MLIR, _XDSL):
        for text in (_WITH_PROPERTIES, _WITHOUT_PROPERTIES):
            finished = run([executable, *flavour.always, flavour.generic], text, _PROBE_SECONDS)
            if fault := fault_of(finished):
                raise InputError(f"cannot use {executable}: on an empty module, {fault.message}")
            if finished.code == 0 and '"builtin.module"' in finished.stdout:
                return _Manner(flavour, text is _WITH_PROPERTIES, finished.seconds)
            causes.append(first_error(finished.stderr).message if finished.code else "it prints no IR")
    raise InputError(f"{executable} does not work like mlir-opt on an empty module: {causes[1]}")


@cache
def _ask(executable: str, flag: str) -> str:
    return run([executable, flag], timeout=_PROBE_SECONDS).stdout


@cache
def _help(executable: str) -> dict[str, set[str]]:
    """Each flag, with the options that are listed under it."""
    tool = Tool(executable)
    flags: dict[str, set[str]] = {name: set() for name in (_xdsl_passes(tool) if tool.is_xdsl else ())}
    options: set[str] = set()
    for indent, name in _HELP_ENTRY.findall(_ask(executable, "--help")):
        if len(indent) > 6:
            options.add(name)
        else:
            options = flags.setdefault(name, set())
    return flags


@cache
def _xdsl_passes(tool: Tool) -> frozenset[str]:
    help = _ask(tool.executable, "--help")
    listed = help.partition("Available passes are:")[2].partition("\n  -")[0]
    return frozenset("".join(listed.split()).split(","))


@cache
def _kind_numbers(tool: Tool) -> dict[int, int]:
    """For each of our numbers for a reduction kind, the tool's."""
    replies = tool.runner().each(PROBE, explain="nothing")
    found = (re.search(r"\bkind = (\d+)", reply.ir) for reply in replies)
    numbers = {ours % len(KINDS): int(theirs[1]) for ours, theirs in enumerate(found) if theirs}
    return numbers or OWN_NUMBERS  # xDSL has no names for them, and passes any number on
