"""The bugs found in real MLIR stay findable, and the page on them stays true."""

import re

import pytest

from corpus.folder import read_folder
from fuzz.replay import replay
from fuzz.settings import Settings
from oracles.effort import SEARCH
from tests.commands import ROOT

REGRESSIONS = read_folder(ROOT / "corpus/regressions")
READS_FREED_MEMORY = ("ea934216", "62879406", "23d42535", "4918ac3a")
STEADY = [
    finding
    for finding in REGRESSIONS.findings
    if finding.reproducer.kind not in ("crash", "hang") and not finding.id.endswith(READS_FREED_MEMORY)
]
"""What a stray pointer does depends on the machine, and a hang takes long."""


@pytest.mark.parametrize("finding", STEADY, ids=lambda finding: finding.folder.name)
def test_it_still_fails_on_mlir_22(finding, need):
    need("mlir-opt-22")
    replayed = replay(finding, Settings(), SEARCH)
    assert (replayed.status, replayed.detail.partition(":")[0]) == ("fails", finding.reproducer.kind)


def test_the_page_lists_each_once():
    listed = re.findall(r"corpus/regressions/([\w-]+)/", (ROOT / "docs/bugs.md").read_text())
    assert sorted(listed) == sorted(finding.folder.name for finding in REGRESSIONS.findings)
    assert listed and not REGRESSIONS.damaged
