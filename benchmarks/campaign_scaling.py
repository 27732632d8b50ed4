"""Two workers against one, locally and on Dask.

Usage: python -m benchmarks.campaign_scaling [PROGRAMS [FLAGS...]]

With `--programs` and one seed, every run does the same work. It measures wall time: leave two cores idle.
"""

import sys
from tempfile import TemporaryDirectory

from benchmarks.cost import irfuzz
from tests.cluster import cluster


def rate(*flags):
    with TemporaryDirectory() as out:
        result = irfuzz("run", *flags, "--seed", 1, "--out", out, "--json", codes=(0, 1, 2)).json
    return result["programs"] / result["seconds"]


def on_dask(workers, *flags):
    with TemporaryDirectory() as folder, cluster(folder, workers) as (address, _):
        rate("--programs", "1", "--scheduler", address)  # returns once the cluster is up
        return rate(*flags, "--scheduler", address)


def main(programs="40000", *target):
    flags = (*target, "--programs", programs)
    ways = {"local": lambda n: rate(*flags, "--jobs", str(n)), "Dask": lambda n: on_dask(n, *flags)}
    for name, measure in ways.items():
        one, two = measure(1), measure(2)
        print(f"{name:5}  one worker {one:,.0f} programs a second, two {two:,.0f}: {two / one:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
