"""Made-up findings and campaigns, for the tests of what stores and shows them."""

from dataclasses import replace

from corpus.finding import Finding
from corpus.history import Run, Tally
from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from corpus.store import open_store
from oracles.outcome import Problem, Step, Witness

BEFORE = """// RUN: mlir-opt-22 %s --cse
func.func @f(%a: i8) -> i8 {
  %0 = arith.muli %a, %a : i8
  return %0 : i8
}
"""
AFTER = BEFORE.replace("muli", "addi")


def reproducer(flag="--cse", text="result 0 was 1 and is now 2", **changes):
    """`text` goes wherever a tool or a program has a say."""
    witness = Witness(
        "f",
        [text],
        "1",
        "2",
        text,
        "value",
        values=(("a", 1),),
        before_steps=[Step(2, "arith.muli", [text], True)],
    )
    problem = Problem("miscompile", "semantics", text, "value", witness, [text])
    fingerprint = Fingerprint("miscompile", flag.lstrip("-"), features=("arith.muli",))
    made = Reproducer(fingerprint, "mlir-opt-22", (flag,), None, problem, BEFORE, AFTER, BEFORE, 2)
    return replace(made, **changes)


def write_campaign(folder, reproducers, known=(), fixed=(), lossy=()):
    """The last three hold indices into `reproducers`."""
    ids = [one.id for one in reproducers]
    run = Run("mlir-opt-22", 7, "2026-01-01T00:00:00+00:00", {"mlir-opt-22": "22.1.8"}, seconds=90)
    run.passes = {"--cse": Tally(1000, 400, 100, 950, 3), "--sccp": Tally(500, 50, 50, 480)}
    run.unsupported, run.known = {"my.op": 3}, [ids[index] for index in known]
    with open_store(folder) as store:
        store.save_run(run)
        store.save_fixed({ids[index]: "mlir-opt-23" for index in fixed})
        for index, one in enumerate(reproducers):
            path = store.folder_for(one.id)
            store.add_finding(Finding(path, one, 5, 7, run.versions, 10 * index, lossy=index in lossy))
    return [folder / "findings" / id for id in ids]
