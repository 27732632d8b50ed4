"""Every command and the Python API against its target: `python -m benchmarks.speed [GROUP...]`.

L is the CPU time of one `mlir-opt-22` process on one small file. It is measured anew beside each row.
The groups are campaigns, checks, others and core.
"""

import sys
from io import StringIO
from pathlib import Path
from random import randrange
from tempfile import TemporaryDirectory

from benchmarks.cost import TOOL, call, command, irfuzz, typical
from fuzz.generator import Options, generate
from fuzz.runtime import tune_process
from fuzz.targets.passes import PassTarget
from fuzz.testing import assert_sound
from fuzz.tools.tool import Tool
from ircore import parse_module, print_op
from ircore.dialects.definition import expand_names
from ircore.symbols import make_module
from oracles.verifier import verify

SMALL = """func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}
"""


class Table:
    def __init__(self, folder):
        self.folder, self.small = folder, folder / "small.mlir"
        self.small.write_text(SMALL)

    def launch(self):
        return typical(lambda: command(TOOL, self.small), 15)

    def row(self, work, figure, unit, least=None, most=None):
        target = f"at least {least}" if least else f"at most {most}" if most else ""
        met = (least or 0) <= figure <= (most or figure)
        print(f"{work:52}{figure:8.2f} {unit:16}{target:14}{'' if met else 'MISSED'}".rstrip(), flush=True)

    def cost(self, work, seconds, most=None):
        self.row(work, seconds / self.launch(), "L", most=most)

    def campaign(self, work, programs, *flags, least=None):
        out, earlier = self.folder / str(seed := randrange(10**9)), self.launch()
        flags += "--programs", programs, "--jobs", 1, "--no-minimise", "--seed", seed, "--out", out, "--json"
        cost = irfuzz("run", *flags)
        rate = cost.json["programs"] / cost.seconds * (earlier + self.launch()) / 2
        self.row(work, rate, "programs per L", least)
        return cost


def campaigns(table):
    canonicalize = "--tool", TOOL, "--passes=--canonicalize"
    costs = [
        table.campaign(
            "run --passes=--canonicalize --size 40", 15_000, *canonicalize, "--size", 40, least=15
        ),
        table.campaign("run --passes=--canonicalize --size 5", 60_000, *canonicalize, "--size", 5, least=60),
        table.campaign("run on the built-in rewrites, --size 40", 10_000, "--size", 40, least=15),
    ]
    table.row("the largest process of those runs", max(cost.megabytes for cost in costs), "MB", most=400)


def checks(table):
    folder, tool = table.folder, Tool(TOOL)
    programs = generate(Options(20, ("arith", "scf.if")), randrange(10**9), 520)
    outcomes = PassTarget(TOOL, ("--canonicalize", "--cse")).apply(programs)
    pairs = [
        (program, out.after) for program, out in zip(programs, outcomes) if out.after and not out.problem
    ]
    for number, pair in enumerate(pairs[:500]):
        for side, module in zip(("before", "after"), pair):
            (folder / side).mkdir(exist_ok=True)
            (folder / side / f"{number}.mlir").write_text(tool.generic_text(module))
    cost = irfuzz("check", folder / "before", folder / "after", "--json")
    verdicts = [function["verdict"] for function in cost.json["functions"]]
    table.row("check, 500 loop-free 20-op pairs", cost.seconds / 500 / table.launch(), "L a pair", most=0.5)
    table.row("  decided", 100 - 100 * verdicts.count("inconclusive") / len(verdicts), "%")
    for form, flags, most in (("generic form", ["--mlir-print-op-generic"], 12), ("custom syntax", [], 22)):
        pair = folder / "left.mlir", folder / "right.mlir"
        pair[0].write_bytes(command(TOOL, table.small, *flags).output)
        pair[1].write_bytes(command(TOOL, table.small, *flags, "--canonicalize").output)
        seconds = typical(lambda pair=pair: irfuzz("check", *pair, codes=[0]))
        table.cost(f"check, one small pair in {form}", seconds, most)


def others(table):
    out, small = table.folder / "findings", table.small
    irfuzz("run", "--rewrite", "eliminate-explicit-rounding:draft", "--programs", 100, "--out", out)
    table.cost("--help", typical(lambda: irfuzz("--help")), most=6)
    for work, words in {
        "list": ["list"],
        "generate --programs 1000": ["generate", "--programs", 1000, "--seed", randrange(10**9)],
        "rounding f32 bf16 f32": ["rounding", "f32", "bf16", "f32"],
        "minimise, one small file": [
            "minimise",
            small,
            "--test",
            "grep -q addi",
            "-o",
            table.folder / "least",
        ],
        "replay, a small campaign": ["replay", out],
        "report": ["report", out],
        "report --format html": ["report", out, "--format", "html"],
    }.items():
        table.cost(work, typical(lambda words=words: irfuzz(*words), 3))
    table.cost("selftest", irfuzz("selftest", codes=[0]).seconds)
    programs = generate(Options(40), randrange(10**9), 500, "cse")
    seconds = call(lambda: [assert_sound("cse", program) for program in programs], 1)
    table.row("assert_sound from Python, 40 ops", len(programs) / seconds * table.launch(), "programs per L")


def core(table):
    from xdsl.context import Context
    from xdsl.dialects import get_all_dialects
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    context = Context()
    for name, dialect in get_all_dialects().items():
        context.register_dialect(name, dialect)
    # Ops and types on which xDSL's verifier agrees with MLIR's.
    ops = tuple(expand_names("arith.{addi,muli,xori,cmpi,select,addf} scf.{if,for}"))
    options = Options(40, ops, ("i32", "i64", "f32"), unsupported=frozenset({"scf.for/unsigned"}))
    programs = generate(options, randrange(10**9), 200)
    text = command(TOOL, written(table, programs), "--mlir-print-op-generic").output.decode()
    ours, theirs = parse_module(text), Parser(context, text).parse_module()
    for work, own, peer, least in (
        ("parse", lambda: parse_module(text), lambda: Parser(context, text).parse_module(), 15),
        (
            "print",
            lambda: print_op(ours),
            lambda: Printer(StringIO(), print_generic_format=True).print_op(theirs),
            5,
        ),
        ("clone", ours.clone, theirs.clone, 5),
        ("verify", lambda: verify(ours), theirs.verify, 5),
    ):
        table.row(work, call(peer, 3) / call(own), "times xDSL", least)


def written(table, programs):
    path = table.folder / "module.mlir"
    path.write_text(print_op(make_module(op for program in programs for op in list(program.body))))
    return path


def main(*groups):
    tune_process()
    with TemporaryDirectory() as folder:
        table = Table(Path(folder))
        print(f"L = {table.launch():.4f} s")
        for group in (campaigns, checks, others, core):
            if not groups or group.__name__ in groups:
                group(table)


if __name__ == "__main__":
    main(*sys.argv[1:])
