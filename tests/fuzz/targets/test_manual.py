"""Runs the examples of docs/testing-a-pass.md."""

import os
import re
import subprocess

import pytest

from fuzz.targets.hooks import HOOKS
from tests.commands import ROOT
from tests.fuzz.tools.fakes import script

PAGE = (ROOT / "docs/testing-a-pass.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("command", [line for block in blocks("sh") for line in block.splitlines()])
def test_the_example_passes(mlir_opt, tmp_path, command):
    script(tmp_path, f'exec {mlir_opt} "$@"', "my-opt")
    (tmp_path / "sum.mlir").write_text(*blocks("mlir"))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ("proved" if " check " in command else "judged") in done.stdout


def test_every_hook_is_listed():
    assert [name for name in HOOKS if f"`{name}`" not in PAGE] == []
