import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# `irfuzz` and `iree-opt` lie beside the interpreter, activated or not.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

INSTALL_HINT = "apt-get install mlir-22-tools libmlir-22-dev mlir-19-tools mlir-16-tools"


@pytest.fixture(scope="session")
def need():
    """Gives back a program's name. Without the program, the test is skipped, or fails if skips are barred."""

    def need(program, hint=INSTALL_HINT):
        if shutil.which(program) is None:
            stop = pytest.fail if os.environ.get("IRFUZZ_NO_SKIP") else pytest.skip
            stop(f"needs {program}: {hint}")
        return program

    return need


@pytest.fixture(scope="session")
def mlir_opt(need):
    return need("mlir-opt-22")
