"""Is a campaign's memory flat? Usage: python -m benchmarks.campaign_memory [MINUTES [FLAGS...]]

Samples the coordinator and its workers every second, and compares the last sixth of the run with the
second sixth: in 30 minutes, the last 5 with minutes 5 to 10.
"""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import fmean
from tempfile import TemporaryDirectory

import psutil

from benchmarks.cost import IRFUZZ


def resident(process):
    with suppress(psutil.Error):
        return process.memory_info().rss / 2**20
    return 0


def main(minutes="30", *flags):
    seconds, samples = float(minutes) * 60, []
    with TemporaryDirectory() as out:
        target = flags or ("--tool", "mlir-opt-22")
        command = [IRFUZZ, "run", "--time", f"{minutes}m", "--out", out, *target]  # a later --out wins
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as campaign:
            started = time.monotonic()
            while campaign.poll() is None and (elapsed := time.monotonic() - started) < seconds:
                with suppress(psutil.Error):
                    workers = [resident(child) for child in campaign.children()]
                    tree = sum(map(resident, [campaign, *campaign.children(recursive=True)]))
                    samples.append(
                        (int(6 * elapsed / seconds), tree, resident(campaign), max(workers, default=0))
                    )
                time.sleep(1)
    print("sixth  whole tree  coordinator  largest worker (MB; mean, mean, peak)")
    means = []
    for sixth in range(6):
        _, trees, coordinators, workers = zip(*(sample for sample in samples if sample[0] == sixth))
        means.append(fmean(trees))
        print(f"{sixth + 1:5}  {means[-1]:10.0f}  {fmean(coordinators):11.0f}  {max(workers):14.0f}")
    print(f"last sixth against the second: {means[5] / means[1] - 1:+.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
