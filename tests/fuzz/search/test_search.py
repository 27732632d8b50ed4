import pickle
from collections import Counter

from fuzz.catalogue import is_lossy
from fuzz.generator import Options
from fuzz.search import Search, judge_batch, observe
from fuzz.search.feedback import Yield, changes
from fuzz.search.judging import worth_a_search
from fuzz.targets.rewrite import RIGHT_REWRITES
from ircore import parse_module, print_op
from oracles.effort import FUZZ
from oracles.judge import judge
from oracles.outcome import Outcome


def function(*lines):
    body = "\n".join(lines)
    return parse_module(
        '"func.func"() <{function_type = (i32) -> i32, sym_name = "f"}> ({\n^bb0(%x: i32):\n'
        f'{body}\n"func.return"(%r) : (i32) -> ()\n}}) : () -> ()'
    )


def binary(result, name, left, right):
    return f'%{result} = "arith.{name}"(%{left}, %{right}) : (i32, i32) -> i32'


def simulate(search, rounds, result_of):
    """Runs the search against a made-up target: `result_of(batch, palette)` gives each palette's yield."""
    batches = []
    for _ in range(rounds):
        batches.append(batch := search.next_batch(48))
        search.learn(batch, [result_of(batch, palette) for palette in batch.palettes], 0)
    return batches


def test_without_a_target_each_right_rewrite_comes_first():
    search = Search(None, (), (), Options(), 1)
    assert [search.next_batch(10).target.rewrite for _ in RIGHT_REWRITES] == list(RIGHT_REWRITES)


def test_the_same_calls_give_the_same_programs_through_a_pickle():
    def texts(seed):
        search, seen = Search(None, (), ["cse", "move-op"], Options(), seed), []
        for _ in range(5):
            batch = pickle.loads(pickle.dumps(search.next_batch(15)))
            programs = batch.programs()
            assert len(programs) == batch.count <= 15
            outcomes = batch.target.apply(programs)
            search.learn(batch, observe(batch, programs, outcomes, judge_batch(programs, outcomes, FUZZ)), 0)
            seen += map(print_op, programs)
        return seen

    assert texts(1) == texts(1) != texts(2)


def test_effort_goes_to_new_kinds_of_change_and_not_to_repeats():
    def result_of(batch, _):
        name = batch.target.rewrite
        fresh = {(True, str(batch.seed), str(index)) for index in range(30) if name == "cse"}
        return Yield(programs=4, changed=4, failed=name == "move-op", changes=fresh)

    batches = simulate(Search(None, (), ["cse", "split-block", "move-op"], Options(), 1), 300, result_of)
    shares = Counter(batch.target.rewrite for batch in batches)
    assert shares["cse"] > 2 * shares["split-block"] > 3 * shares["move-op"] > 0


def test_a_statement_that_only_repeats_a_finding_is_drawn_less():
    def share(failing):
        def result_of(_, palette):
            return Yield(programs=4, changed=4, failed=4 * (failing and "scf.while" in palette.statements))

        batches = simulate(Search(None, (), ["split-block"], Options(), 1), 80, result_of)
        return sum("scf.while" in palette.statements for batch in batches[10:] for palette in batch.palettes)

    assert share(failing=True) < share(failing=False) / 2


def test_a_known_pass_gets_fitting_programs(mlir_opt):
    search = Search(
        mlir_opt, [("--pass-pipeline=builtin.module(func.func(affine-loop-fusion))",)], (), Options(), 1
    )
    programs = search.next_batch(60).programs()
    assert sum("affine.for" in print_op(program) for program in programs) > 45


def test_a_tool_alone_gets_passes_hooks_and_exact_pipelines(mlir_opt, monkeypatch):
    monkeypatch.setattr("fuzz.targets.passes.PassTarget.check", lambda _: None)  # a process for each setting
    search = Search(mlir_opt, (), (), Options(), 1)
    targets = [search.next_batch(1).target for _ in range(400)]
    assert {"fuse-consumer", "split-block"} <= {target.rewrite for target in targets}
    assert {("--cse",), ("--lower-affine",)} <= {target.passes for target in targets}
    pipelines = [target.passes for target in targets if len(target.passes) > 1]
    assert len(set(pipelines)) > 10
    assert not any(map(is_lossy, pipelines))


def test_sources_are_mutated_instead():
    source = function(binary("a", "addi", "x", "x"), binary("r", "muli", "a", "x"))
    batch = pickle.loads(pickle.dumps(Search(None, (), ["cse"], Options(), 1, [source]).next_batch(20)))
    assert len({*map(print_op, batch.programs())}) > 10
    assert all('sym_name = "f"' in print_op(program) for program in batch.programs())


def test_a_change_is_the_pairs_gained_and_lost():
    before, after = function(binary("r", "addi", "x", "x")), function(binary("r", "shli", "x", "x"))
    assert (False, "arith.addi", "func.return") in changes(before, after)
    assert (True, "", "arith.shli") in changes(before, after)
    assert not changes(before, before.clone())


def test_the_solver_gets_a_few_programs_and_finds_what_samples_miss():
    # The two differ only where x * x + x has one value, and no constant hints at such an x.
    before = function(binary("s", "muli", "x", "x"), binary("r", "addi", "s", "x"))
    after = function(
        binary("s", "muli", "x", "x"),
        binary("t", "addi", "s", "x"),
        f'%k = "arith.constant"() <{{value = {(0x1234567 * 0x1234568) % 2**32} : i32}}> : () -> i32',
        '%c = "arith.cmpi"(%t, %k) <{predicate = 0 : i64}> : (i32, i32) -> i1',
        '%r = "arith.select"(%c, %x, %t) : (i1, i32, i32) -> i32',
    )
    programs, outcomes = [before] * 100, [Outcome(after)] * 100
    sampled = judge(before, outcomes[0])
    assert sampled.problem is None
    assert worth_a_search(programs, outcomes, [sampled] * 100) == [0]
    assert judge_batch(programs, outcomes, FUZZ)[0].problem.kind == "miscompile"
