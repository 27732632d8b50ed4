import pytest

from fuzz.minimiser.pipeline import flags_of, shorter_pipelines, steps_of


@pytest.mark.parametrize(
    "flags",
    [
        ("--cse", "--arith-expand=include-bf16=true include-f8e8m0"),
        ("--pass-pipeline=builtin.module(inline{op-pipelines='a(b, c)'},func.func(cse))",),
    ],
)
def test_flags_survive_a_round_trip(flags):
    assert len(steps_of(flags)) == 2
    assert flags_of(steps_of(flags)) == flags


def test_a_textual_pipeline_loses_passes_and_options():
    steps = steps_of(["--pass-pipeline", "builtin.module(func.func(cse, canonicalize{top-down=false}))"])
    assert [flags_of(shorter)[0].partition("=")[2] for shorter in shorter_pipelines(steps)] == [
        "builtin.module(func.func(cse))",
        "builtin.module(func.func(canonicalize{top-down=false}))",
        "builtin.module(func.func(cse),func.func(canonicalize))",
    ]
