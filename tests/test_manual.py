"""Runs the examples of the pages on commands and nightly campaigns, and the nightly workflow's steps."""

import os
import re
import subprocess
from dataclasses import fields

import pytest
import yaml

from fuzz.settings import Settings
from tests.commands import MISCOMPILE, ROOT, SOUND, irfuzz, wrapped_tool


def bash(script, cwd, **variables):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize("page", ["commands.md", "nightly.md"])
def test_the_examples_end_as_the_page_says(page, tmp_path, mlir_opt):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    script = re.sub(r"(.*)  # exit (\d+)", r"code=0; \1 || code=$?; test $code = \2", "".join(blocks))
    ended = bash(f"set -x\n{script}", tmp_path)
    assert blocks and ended.returncode == 0, ended.stderr


def test_the_page_on_commands_names_every_flag_of_run_and_every_setting():
    page = (ROOT / "docs/commands.md").read_text()
    flags = set(re.findall(r"^  (--[\w-]+)", irfuzz("run", "--help").out, re.MULTILINE)) - {"--minimise"}
    keys = {f"`{field.name.rstrip('_').replace('_', '-')}`" for field in fields(Settings)}
    assert flags and not [word for word in flags | keys if word not in page]


def test_the_workflow_tells_of_a_bug_once_and_again_if_it_returns(tmp_path, mlir_opt, need):
    need("jq", "apt-get install jq")
    workflow = yaml.safe_load((ROOT / "examples/nightly.yml").read_text())
    steps = [step["run"] for step in workflow["jobs"]["fuzz"]["steps"] if "id" in step]
    settings = (
        'passes = "--cse"\nprograms = 8\nseed = 1\njobs = 1\nsize = 8\nops = "arith.muli"\nminimise = false'
    )
    (tmp_path / "irfuzz.toml").write_text(settings)

    def night(misdeed):
        tool = wrapped_tool(tmp_path, mlir_opt, misdeed)
        variables = workflow["env"] | {"TOOL": str(tool), "GITHUB_STEP_SUMMARY": "summary.md"}
        fuzz, *others = [bash(step, tmp_path, **variables) for step in steps]
        assert not any(ended.returncode for ended in others), others
        bash("rm -r irfuzz-out", tmp_path)  # only the cached folder outlasts a job
        return fuzz.returncode

    assert [night(MISCOMPILE), night(SOUND), night(MISCOMPILE), night(MISCOMPILE)] == [1, 0, 1, 0]
    assert "miscompile in" in (tmp_path / "summary.md").read_text()
