"""For each right rewrite: how often it fires on programs made for it, its findings, and its speed.

python -m benchmarks.rewrites [PROGRAMS] [REWRITE...]
"""

import sys
from time import process_time

from fuzz.generator import Options, generate
from fuzz.targets.rewrite import RIGHT_REWRITES, RewriteTarget
from oracles.judge import judge

BATCH = 20


def measure(name: str, count: int) -> str:
    target = RewriteTarget(name)
    changed = findings = 0
    rewriting, start = 0.0, process_time()
    for seed in range(count // BATCH):
        programs = generate(Options(), seed, BATCH, focus=name)
        rewriting -= process_time()
        outcomes = target.apply(programs)
        rewriting += process_time()
        for judgement in map(judge, programs, outcomes):
            changed += judgement.changed
            if judgement.problem:
                findings += 1
                print(f"{name}, seed {seed}: {judgement.problem.message}")
    rewrite_ms, total_ms = (1000 * seconds / count for seconds in (rewriting, process_time() - start))
    return f"{name:28} {changed / count:5.0%} {findings:8} {rewrite_ms:10.2f} {total_ms:8.2f}"


if __name__ == "__main__":
    programs = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{'rewrite':28} fires findings rewrite ms total ms")
    for rewrite in sys.argv[2:] or RIGHT_REWRITES:
        print(measure(rewrite, programs), flush=True)
