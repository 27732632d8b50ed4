"""The checker's verdicts and witnesses, on pairs with a known answer."""

from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.tools.reading import Reader
from oracles.algebra.terms import Terms
from oracles.effort import CHECK, FUZZ, SEARCH
from oracles.refinement import check_modules, proof, solvers
from tests.oracles.known_pairs import (
    DOUBLE,
    II,
    INCONCLUSIVE,
    LOOP,
    PRELUDE,
    PROVED,
    REFUTED,
    SHIFT,
    loop,
    one,
)

PAIRS = Path(__file__).parent / "pairs"
EFFORT = replace(CHECK, solver_seconds=120)  # ample, so that a busy machine changes no verdict
TABLE = [
    pytest.param(row, verdict, id=name)
    for verdict, rows in {"proved": PROVED, "refuted": REFUTED, "inconclusive": INCONCLUSIVE}.items()
    for name, row in rows.items()
]


@pytest.fixture
def read(tmp_path, mlir_opt):
    def read(*texts):
        paths = [tmp_path / f"{number}.mlir" for number in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_text(text.replace(";", "\n"))
        chunks = [chunk for found in Reader(mlir_opt).read_all(paths).values() for chunk in found]
        assert [chunk.error for chunk in chunks] == [None] * len(texts)
        return [chunk.module for chunk in chunks]

    return read


def modules(read, row):
    signature, *bodies = row
    return read(*(f"{PRELUDE} func.func @f{signature} {{ {body} }}" for body in bodies))


@pytest.mark.parametrize(("row", "verdict"), TABLE)
def test_known_answer(row, verdict, read, monkeypatch):
    pair = modules(read, row)
    for bitwuzla in {False, solvers.HAS_BITWUZLA}:
        monkeypatch.setattr(solvers, "HAS_BITWUZLA", bitwuzla)
        (found,) = check_modules(*pair, EFFORT)
        assert found.verdict == verdict, found.reason
        assert (found.witness is not None) == (verdict == "refuted")
    for effort in (FUZZ, SEARCH):
        assert check_modules(*pair, effort)[0].verdict in (verdict, "inconclusive")


@pytest.mark.parametrize("folder", sorted(PAIRS.iterdir()), ids=lambda folder: folder.name)
def test_output_of_real_passes(folder, mlir_opt):
    """The pairs named `trap-*` are legal, and the others are bugs. The labels are model-labelled."""
    (before,), (after,) = Reader(mlir_opt).read_all([folder / "before.mlir", folder / "after.mlir"]).values()
    if after.is_invalid_beside(before):
        assert not folder.name.startswith("trap")
        return
    verdicts = {str(found.verdict) for found in check_modules(before.module, after.module, EFFORT)}
    legal = "inconclusive" if "fused-multiply-add" in folder.name else "proved"
    assert verdicts == {legal if folder.name.startswith("trap") else "refuted"}


def test_a_witness_is_simple_and_shows_where_the_sides_part(read):
    row = (
        II,
        *(
            f"%a = arith.xori %x, %y : i32;%b = arith.{op} %a, %y : i32;return %b : i32"
            for op in ("addi", "subi")
        ),
    )
    witness = check_modules(*modules(read, row), EFFORT)[0].witness
    assert witness.inputs == ["0 (0x00000000)", "1 (0x00000001)"]
    assert (witness.before, witness.after) == ("2 (0x00000002)", "0 (0x00000000)")
    assert [(step.line, step.op) for step in witness.before_steps if step.parts] == [(7, "arith.addi")]
    assert not witness.needs_poison


def test_poison_is_used_only_where_it_must_be(read):
    witness = check_modules(*modules(read, REFUTED["select to branch"]), EFFORT)[0].witness
    assert witness.needs_poison and witness.inputs == ["poison", "0 (0x00000000)"]


def test_a_witness_names_the_element_and_the_overlap(read):
    assert "element [0] of" in check_modules(*modules(read, REFUTED["store dropped"]), EFFORT)[0].reason
    witness = check_modules(*modules(read, REFUTED["arguments alias"]), EFFORT)[0].witness
    assert "overlaps argument 0" in witness.environment["argument 1"] and witness.needs_overlap


def test_a_witness_says_whether_a_loop_takes_no_trip(read):
    constant = loop("%b = arith.constant 7 : i32")
    pairs = [
        modules(read, (LOOP, constant, after))
        for after in (one("arith.constant 7 : i32", "i32"), "return %x : i32")
    ]
    assert [check_modules(*pair, EFFORT)[0].witness.skips_a_loop for pair in pairs] == [True, False]


def test_terms_may_run_out_at_any_step(read, monkeypatch):
    products = (
        f"%a = arith.muli %x, %y : i32; {b}; " + one("arith.muli %b, %y : i32", "i32")
        for b in (DOUBLE, SHIFT)
    )
    pair, verdicts = modules(read, (II, *products)), set()
    for limit in range(1, 60):
        monkeypatch.setattr(proof, "Terms", lambda limit, room=limit: Terms(room))
        verdicts.add(check_modules(*pair, EFFORT)[0].verdict)
    assert verdicts == {"inconclusive", "proved"}


def test_the_width_of_index_decides(read):
    pair = modules(
        read,
        (
            "(%x: index) -> index",
            "%n = arith.index_cast %x : index to i32;" + one("arith.index_cast %n : i32 to index", "index"),
            "return %x : index",
        ),
    )
    assert check_modules(*pair, EFFORT)[0].verdict == "refuted"
    assert check_modules(*pair, replace(EFFORT, index_bits=32))[0].verdict == "proved"


def test_nothing_that_changed_passes_unseen(read):
    def module(k, only):
        return f"""func.func @{only}() {{ return }}
        func.func @retyped(%x: i{8 * k}) {{ return }}
        func.func private @helper() -> i8 {{ %k = arith.constant {k} : i8; return %k : i8 }}
        func.func @caller() -> i8 {{ %r = call @helper() : () -> i8; return %r : i8 }}
        func.func @opaque() {{ "u.op"() : () -> (); return }}
        llvm.func @foreign() -> i8 {{ %k = llvm.mlir.constant({k} : i8) : i8; llvm.return %k : i8 }}
        module @inner {{ func.func @f() -> i8 {{ %k = arith.constant {k} : i8; return %k : i8 }} }}
        "u.top"() {{k = {k}}} : () -> ()"""

    verdicts = {
        found.name: found.verdict
        for found in check_modules(*read(module(1, "old"), module(2, "new")), EFFORT)
    }
    undecided = dict.fromkeys(["old", "new", "retyped", "foreign", "(module)"], "inconclusive")
    assert verdicts == {**undecided, "caller": "refuted", "inner::f": "refuted", "opaque": "proved"}
