"""How each command's time and memory grow with its input: `python -m benchmarks.growth [OPS...]`.

The solvers are left out (`--timeout 0`), since their time depends on the formula more than on its size.
"""

import sys
from itertools import pairwise
from pathlib import Path
from random import randrange
from tempfile import TemporaryDirectory

from benchmarks.cost import TOOL, irfuzz

DEPTH = 200
KINDS = ("arith.addi", "arith.xori", "arith.muli", "arith.subi")


def step(number, source):
    return f'%v{number} = "{KINDS[number % 4]}"({source}, %y) : (i32, i32) -> i32'


def long_block(ops):
    return [step(i + 1, f"%v{i}") for i in range(ops)], f"%v{ops}"


def many_blocks(ops):
    lines = []
    for i in range(ops // 3):
        lines += [
            f'"cf.cond_br"(%c, %v{i})[^a{i}, ^b{i}] <{{operandSegmentSizes = array<i32: 1, 0, 1>}}>'
            " : (i1, i32) -> ()",
            f"^a{i}:",
            step(ops + i, f"%v{i}"),
            f'"cf.br"(%v{ops + i})[^b{i}] : (i32) -> ()',
            f"^b{i}(%v{i + 1}: i32):",
        ]
    return lines, f"%v{ops // 3}"


def deep_nests(ops):
    lines, last = [], "%v0"
    for first in range(1, ops // 4, DEPTH):
        levels = range(first, first + DEPTH)
        for i in levels:
            lines += [step(i, last), f'%r{i} = "scf.if"(%c) ({{']
            last = f"%v{i}"
        for i in reversed(levels):
            lines += [f'"scf.yield"({last}) : (i32) -> ()', "}, {", f'"scf.yield"(%v{i}) : (i32) -> ()']
            lines.append("}) : (i1) -> i32")
            last = f"%r{i}"
    return lines, last


def function(shape, ops, doubling):
    """Ends by doubling its result, which `doubling` spells."""
    lines, last = shape(ops)
    return "\n".join(
        [
            '"func.func"() <{function_type = (i32, i32, i1) -> i32, sym_name = "f"}> ({',
            "^entry(%v0: i32, %y: i32, %c: i1):",
            '%two = "arith.constant"() <{value = 2 : i32}> : () -> i32',
            *lines,
            f"%end = {doubling.format(last)} : (i32, i32) -> i32",
            '%rest = "arith.remui"(%end, %two) : (i32, i32) -> i32',
            '"func.return"(%end) : (i32) -> ()',
            "}) : () -> ()\n",
        ]
    )


def costs(folder, ops):
    for shape in (long_block, many_blocks, deep_nests):
        before, after, name = folder / "before.mlir", folder / "after.mlir", shape.__name__.replace("_", " ")
        before.write_text(function(shape, ops, '"arith.muli"({}, %two)'))
        after.write_text(function(shape, ops, '"arith.addi"({0}, {0})'))
        check = "check", "--timeout", 0, "--json", before
        yield f"check, {name}", irfuzz(*check, after)
        yield f"check --rewrite cse, {name}", irfuzz(*check, "--rewrite", "cse")
        yield f"check --tool, {name}", irfuzz(*check, "--tool", TOOL, "--passes=--cse")
        yield (
            f"minimise, {name}",
            irfuzz("minimise", before, "--test", "grep -q remui", "-o", folder / "small"),
        )
    seed = randrange(10**6)
    yield "generate", irfuzz("generate", "--programs", 3, "--size", ops, "--seed", seed)
    flags = "--programs", 3, "--size", ops, "--seed", seed, "--jobs", 1, "--out", folder / str(ops)
    yield "run", irfuzz("run", "--rewrite", "cse", *flags)


def main(*sizes):
    with TemporaryDirectory() as folder:
        columns = [dict(costs(Path(folder), int(ops))) for ops in sizes or (1000, 10_000, 100_000)]
    print(f"{'ten times the ops':36}{'time':>16}{'memory':>16}   largest input")
    for name, largest in columns[-1].items():
        steps = list(pairwise(column[name] for column in columns))
        times = "".join(f"{large.seconds / small.seconds:7.1f}x" for small, large in steps)
        memories = "".join(f"{large.megabytes / small.megabytes:7.1f}x" for small, large in steps)
        print(f"{name:36}{times:>16}{memories:>16}   {largest.seconds:.1f} s, {largest.megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
