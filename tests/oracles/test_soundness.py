from collections import Counter

from benchmarks.soundness import outcomes


def test_what_the_prover_accepts_survives_sampling():
    tally = Counter(outcome for outcome, *_ in outcomes(250, seed=1))
    assert tally["FALSE PROOF"] == 0
    assert min(tally["proved by smt"], tally["proved by induction"], tally["not proved"]) > 0
