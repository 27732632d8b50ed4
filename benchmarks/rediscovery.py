"""Which known bugs does a blind campaign find, and when?

    python -m benchmarks.rediscovery CASES [--seeds 3] [--time 10m] [--jobs 2] [--tool mlir-opt-22]
    python -m benchmarks.rediscovery CASES --campaigns DIR...     judge campaigns that have been run

Each folder of CASES holds a `case.json` with `kind`, `passes`, `wrong_on` and `marks`. A finding rediscovers
a case if its kind and pass agree and its reproducer matches every mark; that is necessary, not sufficient.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.cost import irfuzz
from corpus.folder import read_folder
from fuzz.catalogue import passes_in
from fuzz.tools.tool import Tool


def marked_cases(folder, tool):
    major = int(re.search(r"version (\d+)", Tool(tool).version)[1])
    cases = {path.parent.name: json.loads(path.read_text()) for path in sorted(folder.glob("*/case.json"))}
    return {name: case for name, case in cases.items() if case.get("marks") and major in case["wrong_on"]}


def rediscovers(reproducer, case):
    code = re.sub(r"//.*", "", reproducer.before)
    return (
        reproducer.kind == case["kind"]
        and not reproducer.unstable
        and bool({*passes_in(reproducer.passes)} & {*passes_in(case["passes"])})
        and all(re.search(mark, code) for mark in case["marks"])
    )


def first_times(campaign, cases):
    findings = read_folder(campaign).findings
    return {
        name: min((each.seconds for each in findings if rediscovers(each.reproducer, case)), default=None)
        for name, case in cases.items()
    }


def run_campaign(arguments, seed, out):
    flags = "--tool", arguments.tool, "--time", arguments.time, "--jobs", arguments.jobs
    irfuzz("run", *flags, "--seed", seed, "--out", out, "--json")
    return out


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--campaigns", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", default="10m")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--tool", default="mlir-opt-22")
    arguments = parser.parse_args()
    cases = marked_cases(arguments.cases, arguments.tool)
    if not cases:
        sys.exit(f"{arguments.cases} holds no case with marks that is wrong on {arguments.tool}")
    with tempfile.TemporaryDirectory() as scratch:
        campaigns = arguments.campaigns or [
            run_campaign(arguments, seed, Path(scratch, str(seed))) for seed in range(arguments.seeds)
        ]
        columns = [first_times(campaign, cases) for campaign in campaigns]
    print(f"{'seconds until found':40}", *(f"{campaign.name[-8:]:>8}" for campaign in campaigns), "  median")
    for name in cases:
        times = [column[name] for column in columns]
        middle = median(float("inf") if time is None else time for time in times)
        print(
            f"{name:40}",
            *(f"{'-' if time is None else f'{time:.0f}':>8}" for time in times),
            f"{middle:8.0f}",
        )
    counts = (sum(time is not None for time in column.values()) for column in columns)
    print(f"{f'found, of {len(cases)}':40}", *(f"{count:8}" for count in counts))


if __name__ == "__main__":
    main()
