"""Small programs, and tools that go wrong on purpose."""

import psutil

from ircore import parse_module
from tests import commands


def function(name, op="arith.addi", type="i32"):
    return parse_module(f"""
    "func.func"() <{{sym_name = "{name}", function_type = ({type}) -> {type}}}> ({{
    ^bb0(%x: {type}):
      %0 = "{op}"(%x, %x) : ({type}, {type}) -> {type}
      %1 = "{op}"(%x, %x) : ({type}, {type}) -> {type}
      "func.return"(%1) : ({type}) -> ()
    }}) : () -> ()""")


def script(folder, body, name="fake-opt"):
    return str(commands.script(folder / name, body))


def faulty_opt(folder, fault):
    return str(commands.wrapped_tool(folder, "mlir-opt-22", fault))


def counting_opt(folder):
    """mlir-opt-22, and a function that tells how often it has run since it was last asked."""
    log = folder / "runs"

    def runs():
        count = len(log.read_text())
        log.write_text("")
        return count

    return script(folder, f'printf x >> {log}\nexec mlir-opt-22 "$@"'), runs


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
