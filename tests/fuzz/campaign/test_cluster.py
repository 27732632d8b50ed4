import socket
from pathlib import Path

import pytest

from corpus.folder import read_folder
from fuzz.campaign import cluster as cluster_workers
from tests.cluster import cluster
from tests.commands import SMALL_PROGRAMS, irfuzz, irfuzz_process, running, wait_until

PLUGIN = """
from ircore.dialects import define
from oracles.semantics import meaning
define("my.mul", "int, int -> int")
meaning("my.mul")(lambda _, a, b: a + b)
"""
REWRITE = """
def lower(op, rewriter):
    if op.name == "arith.muli":
        new = rewriter.create("my.mul", op.operands, [op.result.type])
        rewriter.replace_op(op, new.results)
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_cluster_finds_what_local_workers_do_and_outlives_faults(tmp_path):
    """One test, as a cluster is costly to start."""
    remote = tmp_path / "remote"
    for package in ("fuzz", "corpus", "reports"):
        (remote / package).mkdir(parents=True)
        (remote / package / "__init__.py").write_text("raise SystemExit('a package of the user')")
    Path("plugin.py").write_text(PLUGIN)
    Path("mine.py").write_text(REWRITE)
    run = ("run", "--rewrite", "mine.py:lower", "--plugin", "plugin.py", *SMALL_PROGRAMS, "--seed", 1)

    def findings(out, *flags):
        assert irfuzz_process(*run, "--programs", 300, "--out", out, *flags).code == 1
        return [(finding.reproducer, finding.hits) for finding in read_folder(Path(out)).findings]

    def judged():
        return sum(run.tally.programs for run in read_folder(tmp_path / "long").runs)

    with cluster(remote, workers=2) as (address, (scheduler, worker, _)):
        assert findings("there", "--scheduler", address) == findings("here", "--jobs", 1)
        assert not list(remote.rglob("finding.json"))

        Path("long").mkdir()
        with running(*run, "--time", "1h", "--out", "long", "--scheduler", address) as campaign:
            wait_until(judged)
            worker.kill()
            so_far = judged()
            wait_until(lambda: judged() > so_far)
            scheduler.kill()
            ended = campaign.finish()
    assert ended.code == 2 and "lost the Dask scheduler" in ended.err
    contents = read_folder(Path("long"))
    assert contents.findings and not contents.faults


def test_a_scheduler_that_is_not_there_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster_workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        irfuzz("run", "--scheduler", address).assert_refused("cannot reach", address)
