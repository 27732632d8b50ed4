from fuzz.catalogue import PASSES, is_lossy, offered_passes, passes_in
from fuzz.generator.families import FAMILIES
from fuzz.search.subjects import pass_targets
from fuzz.tools.tool import Tool


def test_each_pass_names_families_that_exist():
    assert all(entry.families for entry in PASSES)
    assert {family for entry in PASSES for family in entry.families} <= FAMILIES.keys()


def test_passes_are_recognised_in_flags_and_in_pipelines():
    flags = [
        "--arith-expand=include-bf16=true",
        "--pass-pipeline=builtin.module(func.func(cse,my-sccp),inline)",
    ]
    assert [entry.name for entry in passes_in(flags)] == ["arith-expand", "cse", "inline"]


def test_one_lossy_pass_makes_a_pipeline_lossy():
    assert is_lossy(["--cse", "--arith-emulate-unsupported-floats=source-types=bf16"])
    assert not is_lossy(["--cse", "--arith-expand"])


def test_a_tool_is_offered_only_its_own_passes_and_options(need):
    offered = {entry.name: entry.options for entry in offered_passes(Tool(need("mlir-opt-16")).offers)}
    assert "mem2reg" not in offered
    assert offered["arith-expand"] == ("",)


def test_a_pass_that_needs_an_anchor_gets_one(mlir_opt):
    (entry,) = passes_in(["affine-simplify-min-max"])
    (target,) = pass_targets(mlir_opt, entry)
    assert target.passes == ("--pass-pipeline=builtin.module(func.func(affine-simplify-min-max))",)


def test_a_value_that_the_tool_refuses_is_left_out(need):
    (entry,) = passes_in(["canonicalize"])
    flags = {target.passes[0] for target in pass_targets(need("mlir-opt-16"), entry)}
    assert flags == {"--canonicalize", "--canonicalize=top-down=false"}
