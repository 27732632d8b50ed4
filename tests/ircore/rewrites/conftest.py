import pytest

from fuzz.targets.rewrite import RewriteTarget
from fuzz.tools.reading import Reader
from oracles.effort import CHECK
from oracles.judge import judge


@pytest.fixture
def read(mlir_opt, tmp_path):
    """A module from custom syntax."""

    def read(text):
        (tmp_path / "input.mlir").write_text(text)
        (chunk,) = Reader(mlir_opt, None).read(tmp_path / "input.mlir")
        assert chunk.module is not None, chunk.error
        return chunk.module

    return read


@pytest.fixture
def rewrite(read):
    """The outcome and judgement of a built-in rewrite."""

    def rewrite(name, text):
        program = read(text)
        (outcome,) = RewriteTarget(name).apply([program])
        return outcome, judge(program, outcome, CHECK)

    return rewrite
