"""The pytest API, and the examples of docs/python-api.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

from fuzz.testing import assert_sound, programs
from ircore.symbols import count_ops
from tests.commands import irfuzz_process

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PAGE = (ROOT / "docs/python-api.md").read_text()


def shrunk(rewrite, strategy):
    failures = []

    @settings(max_examples=1000, report_multiple_bugs=False)
    @given(strategy)
    def test(program):
        failures.append(program)
        assert_sound(rewrite, program)

    with pytest.raises(AssertionError) as caught:
        test()
    return count_ops(failures[-1]), str(caught.value)


def test_the_drafts_failure_shrinks_to_a_dozen_ops():
    size, message = shrunk("move-operation-dependencies:draft", programs())
    assert size <= 12
    assert "dominance oracle" in message


def test_a_wrong_rewrite_fails_with_a_witness():
    size, message = shrunk(f"{EXAMPLES}/subtraction.py:commute", programs(ops=["arith.subi"]))
    assert size <= 4
    assert all(part in message for part in ("miscompile", "before:", "after:", "// after"))


def test_the_right_example_fires_and_passes():
    changed = []

    @settings(max_examples=100)
    @given(programs(ops=["arith.subi"]))
    def test(program):
        changed.append(assert_sound(f"{EXAMPLES}/subtraction.py:to_addition", program).changed)

    test()
    assert any(changed)


def test_the_example_test_passes_under_pytest(tmp_path):
    for file in EXAMPLES.glob("*subtraction.py"):
        (tmp_path / file.name).write_text(file.read_text())
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in run.stdout, run.stdout


def test_the_example_op_is_generated_and_judged(tmp_path):
    (command,) = re.findall(r"^irfuzz (run --plugin .*)", PAGE, re.MULTILINE)
    result = irfuzz_process(*command.split(), "--out", tmp_path, "--json", cwd=ROOT)
    assert (result.code, result.json["unsupported"]) == (0, 0) and result.json["changed"] > 0


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
def test_each_example_of_the_page_runs(code):
    """One that a file of examples/ holds is run above."""
    if not any(code in file.read_text() for file in EXAMPLES.glob("*.py")):
        assert "assert " in code
        exec(code, {})
