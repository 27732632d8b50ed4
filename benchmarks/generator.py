"""The generator's speed, and how many of its programs a tool verifies.

python -m benchmarks.generator [TOOL] [PROGRAMS]
"""

import sys
import time
from random import randrange

from fuzz.generator import Options, generate
from fuzz.generator.support import unsupported_by
from fuzz.tools.tool import Tool
from ircore.symbols import count_ops

BATCH = 500


def main(executable="mlir-opt-22", count="10000"):
    tool, first_seed = Tool(executable), randrange(10**6)
    unsupported = unsupported_by(tool)
    for size in (None, 5, 40):
        seconds = ops = verified = total = 0
        for seed in range(first_seed, first_seed + max(int(count) // BATCH, 1)):
            start = time.process_time()
            programs = generate(Options(size, unsupported=unsupported), seed, BATCH)
            seconds += time.process_time() - start
            ops += sum(map(count_ops, programs))
            verified += sum(tool.accepts(programs, unregistered=False))
            total += BATCH
        print(
            f"size {size or 'default':>7}: {ops / total:5.1f} ops a program, "
            f"{seconds / ops * 1e6:4.1f} µs an op, {verified:,} of {total:,} verify (seeds from {first_seed})"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
