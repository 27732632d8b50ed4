"""Does each known bug come back out of 300 other ops?

python -m benchmarks.minimise_buried CASES [NAME...]

CASES has a folder for each bug, with `before.mlir` and a `case.json` that gives `kind`, `passes`,
`wrong_on` (MLIR versions) and `marks` (regular expressions that a reproducer of this bug matches).
"""

import json
import re
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.burying import buried
from fuzz.minimiser import minimise_file
from fuzz.targets.select import make_target
from fuzz.tools.reading import Reader
from ircore import InputError
from ircore.symbols import count_ops

OPS, SLACK, SEEDS = 300, 2, 3


def measure(folder, case, scratch):
    """Whether the bug came back small, and the seconds that took; None if it does not show once buried."""
    tool = f"mlir-opt-{max(case['wrong_on'])}"
    reader, target = Reader(tool=tool), make_target(tool, case["passes"])
    core = reader.read(folder / "before.mlir")[0].module
    large = scratch / "large.mlir"
    for seed in range(SEEDS):
        large.write_text(reader.tool.generic_text(buried(core, OPS, seed)))
        start = time.monotonic()
        try:
            result = minimise_file(large, scratch / "small.mlir", target, reader)
        except InputError:
            continue
        seconds = time.monotonic() - start
        body = result.text.partition("\n")[2]
        same = result.problem.kind == case["kind"] and all(
            re.search(m, body) for m in case.get("marks") or ()
        )
        good = same and result.ops_after <= count_ops(core) + SLACK
        verdict = "ok" if good else "too large" if same else "another bug"
        print(
            f"{folder.name:40} {result.ops_before} -> {result.ops_after:3} ops (was {count_ops(core):2}) "
            f"{result.calls:4} calls {seconds:5.1f} s  {verdict}",
            flush=True,
        )
        return good, seconds
    print(f"{folder.name:40} does not show when buried", flush=True)
    return None


def main(cases, *names):
    results = []
    with TemporaryDirectory() as scratch:
        for file in sorted(Path(cases).glob("*/case.json")):
            case = json.loads(file.read_text())
            if case["kind"] != "legal" and (not names or file.parent.name in names):
                results.append(measure(file.parent, case, Path(scratch)))
    good, seconds = zip(*filter(None, results))
    print(f"{sum(good)} of {len(good)} came back, in a median of {statistics.median(seconds):.1f} s")
    print(f"{results.count(None)} did not show")


if __name__ == "__main__":
    main(*sys.argv[1:])
