from fuzz import selftest
from fuzz.faults import FAULTS, Fault
from fuzz.selftest import hunt, run_selftest


def test_every_oracle_catches_the_faults_planted_for_it():
    results = run_selftest(seed=1)
    assert [result.fault for result in results if not result.caught] == []
    oracles = {"dominance", "verifier", "notifications", "semantics", "equivalence", "promise", "process"}
    assert {result.oracle for result in results} == oracles


def test_a_right_rewrite_is_not_caught(monkeypatch):
    monkeypatch.setattr(selftest, "MAX_PROGRAMS", 8)
    monkeypatch.setitem(FAULTS, "split-block", Fault("notifications", None))
    result = hunt("split-block", seed=1)
    assert (result.caught, result.programs) == (False, 8)
