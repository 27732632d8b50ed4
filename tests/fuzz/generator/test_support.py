from statistics import mean

import pytest

from fuzz.generator import Options, generate
from fuzz.generator.support import unsupported_by
from fuzz.tools.tool import Tool


@pytest.mark.parametrize(
    ("program", "lacks", "has"),
    [
        (
            "mlir-opt-16",
            {"arith.addi:overflowFlags", "arith.extf:fastmath", "ub.poison"},
            {"arith.addf:fastmath"},
        ),
        (
            "mlir-opt-19",
            {"arith.trunci:overflowFlags", "scf.for/unsigned", "f4E2M1FN"},
            {"arith.addi:overflowFlags"},
        ),
        ("mlir-opt-22", set(), {"arith.trunci:overflowFlags", "scf.for/unsigned", "f4E2M1FN"}),
        ("iree-opt", {"linalg.add"}, {"linalg.generic"}),
    ],
)
def test_a_tool_gets_only_what_it_supports(need, program, lacks, has):
    tool = Tool(need(program))
    unsupported = unsupported_by(tool)
    assert lacks <= unsupported
    assert not has & unsupported
    assert mean(tool.accepts(generate(Options(unsupported=unsupported), 1, 300), unregistered=False)) >= 0.98
