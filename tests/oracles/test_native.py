import pytest

from benchmarks import native
from oracles.semantics.elementwise import SCALAR_MEANINGS

EXPECTED = {
    None: "scf.for scf.while cf.cond_br func.call arith.addf arith.muli",
    "memory": "memref.load memref.store memref.alloca",
    "linalg": "linalg.generic",
    "affine-nests": "affine.for affine.store",
    "exact-tilings": "tensor.insert_slice tensor.extract_slice",
}


@pytest.fixture(autouse=True)
def _runner(need):
    need(native.OPT)
    need(native.RUNNER)


@pytest.mark.parametrize("focus", EXPECTED)
def test_the_lanes_agree_with_native_code(focus):
    tally = native.Tally()
    native.compare(1, 30 if focus else 150, 64, tally, focus=focus)
    assert tally.differences == []
    assert tally.pairs > 300 and tally.ops >= set(EXPECTED[focus].split())


def test_narrow_floats_agree_with_apfloat():
    tally = native.Tally()
    native.compare(1, 40, 128, tally, software=True)
    assert tally.differences == [] and tally.pairs > 1000


def test_a_wrong_meaning_would_be_seen(monkeypatch):
    monkeypatch.setitem(SCALAR_MEANINGS, "arith.addi", lambda op, a, b: a | b)
    tally = native.Tally()
    native.compare(1, 60, 64, tally, focus="integers")
    assert tally.differences
