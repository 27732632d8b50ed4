"""SIGKILL at random moments. Usage: python -m benchmarks.campaign_kills [KILLS [SEED]]

After each kill: no process is left, nothing is damaged, and no finding or hit is lost.
"""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus.folder import read_folder
from tests.commands import irfuzz_process, running

TARGET = (
    "--tool",
    "mlir-opt-22",
    "--passes=--math-expand-ops",
    "--passes=--scf-for-loop-peeling",
    "--seed",
    1,
)


def main(kills="20", seed="0"):
    chance, hits = random.Random(seed), {}
    with TemporaryDirectory() as out:
        for kill in range(1, int(kills) + 1):
            with running("run", *TARGET, "--out", out, "--time", "1h") as campaign:
                time.sleep(delay := chance.uniform(0.2, 7))
                campaign.process.kill()
                assert campaign.finish().code == -9
            contents = read_folder(Path(out))
            earlier, hits = hits, {finding.id: finding.hits for finding in contents.findings}
            assert not contents.damaged and all(hits[id] >= count for id, count in earlier.items())
            programs = sum(run.tally.programs for run in contents.runs)
            print(f"kill {kill:2} after {delay:.1f} s: {len(hits)} findings, {programs:,} programs so far")
        last = irfuzz_process("run", *TARGET, "--out", out, "--programs", 100, "--json")
        assert last.json["programs"] == 100 and len(last.json["findings"]) >= len(hits) > 0
        seeds = [run.seed for run in read_folder(Path(out)).runs]
        print(f"resumed to the end with exit {last.code}; {len(set(seeds))} seeds in {len(seeds)} runs")


if __name__ == "__main__":
    main(*sys.argv[1:])
