"""irfuzz as users get it: installed, and run far from the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from fuzz.tools.tool import Tool
from tests.commands import ROOT

SOURCES = ("pyproject.toml", "README.md", "LICENSE", "fuzz", "reports", "corpus", "oracles", "ircore")


def call(*command, code=0, **options):
    ended = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert ended.returncode == code, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    copy.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, copy)
    return copy


def wheel(checkout):
    call(sys.executable, "-m", "build", "--wheel", checkout)
    return next(checkout.glob("dist/*.whl"))


def git_url(checkout):
    git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        call(*git, *command)
    return f"git+file://{checkout}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_runs_among_packages_of_the_same_names(tmp_path, checkout, source):
    environment = tmp_path / "venv"
    venv.create(environment)
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment / "bin/python",
        "install",
        "--no-deps",
        source(checkout),
    )
    shutil.rmtree(checkout)
    # This lends the dependencies, but not the checkout: a `.pth` file that it leads to is not run.
    (next(environment.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))

    project = tmp_path / "project"
    for package in ("fuzz", "corpus", "reports"):
        (project / package).mkdir(parents=True)
        if source is wheel:
            (project / package / "__init__.py").write_text("raise SystemExit('a package of the user')")
    irfuzz = environment / "bin/irfuzz"
    call(irfuzz, "run", "--rewrite", "split-block:silent", "--programs", 20, "--jobs", 1, code=1, cwd=project)
    assert "notification-split-block" in call(irfuzz, "report", "irfuzz-out", "--format", "html", cwd=project)
    assert "--canonicalize" in call(irfuzz, "list", cwd=project)


def test_the_demo_needs_only_the_tool_that_comes_with_irfuzz():
    flags = re.findall(r"--passes=(\S+)", (ROOT / "Makefile").read_text())
    assert flags and all(map(Tool("iree-opt").offers, flags))
