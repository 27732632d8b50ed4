"""Does irfuzz's rewriter give the same notifications and the same IR as MLIR's?

python -m benchmarks.markers [CASES] [TOOL] [REWRITE...]
"""

import sys
from collections import Counter
from itertools import count

from fuzz.generator import Options, generate
from fuzz.targets.hooks import hook_target


def main(cases: str = "10000", tool: str = "mlir-opt-22", *rewrites: str) -> None:
    for rewrite in rewrites or ("split-block", "move-op", "inline-block"):
        target, tally, seeds = hook_target(tool, rewrite), Counter[str](), count()
        while tally.total() < int(cases):
            for outcome in target.apply(generate(Options(), next(seeds), 250, rewrite)):
                if outcome.problem:
                    tally[outcome.problem.signature] += 1
                elif outcome.after or outcome.rejected:  # otherwise the program had no place for the marker
                    tally["rejected" if outcome.rejected else "the same"] += 1
        print(f"{rewrite}: {dict(tally)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
