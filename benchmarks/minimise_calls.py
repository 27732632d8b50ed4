"""How many calls of a user's test the minimiser needs, and how that grows with the input.

python -m benchmarks.minimise_calls FILE COMMAND [OPS...]

Minimises FILE, then buries the result in OPS other ops (300 and 3,000 by default), on five seeds.
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.burying import buried
from fuzz.minimiser import minimise_file
from fuzz.tools.reading import Reader
from ircore import print_op

SEEDS = 5


def main(file, command, *sizes):
    reader = Reader()
    with TemporaryDirectory() as folder:
        large, small = Path(folder, "large.mlir"), Path(folder, "small.mlir")
        result = minimise_file(Path(file), small, command, reader, jobs=1)
        print(f"{Path(file).name}: {result.ops_before} -> {result.ops_after} ops, {result.calls} calls")
        core = reader.read(small)[0].module
        for ops in map(int, sizes or (300, 3000)):
            start, results = time.monotonic(), []
            for seed in range(SEEDS if ops < 10_000 else 1):
                large.write_text(print_op(buried(core, ops, seed)))
                results.append(minimise_file(large, small, command, reader, jobs=1))
            calls = [result.calls for result in results]
            print(
                f"in {ops} ops: at most {max(result.ops_after for result in results)} left; "
                f"calls {calls}, median {statistics.median(calls)}; "
                f"{(time.monotonic() - start) / len(results):.1f} s each"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
