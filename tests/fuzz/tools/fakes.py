"""Small programs, and tools that go wrong on purpose."""

import time

import psutil

from ircore import parse_module


def function(name, op="arith.addi", type="i32"):
    return parse_module(f"""
    "func.func"() <{{sym_name = "{name}", function_type = ({type}) -> {type}}}> ({{
    ^bb0(%x: {type}):
      %0 = "{op}"(%x, %x) : ({type}, {type}) -> {type}
      %1 = "{op}"(%x, %x) : ({type}, {type}) -> {type}
      "func.return"(%1) : ({type}) -> ()
    }}) : () -> ()""")


def script(folder, body, name="fake-opt"):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def faulty_opt(folder, fault):
    """mlir-opt-22, but it runs the shell command `fault` on any input with an `arith.muli`."""
    return script(
        folder,
        f"""input=$(cat)
        case "$* $input" in *--cse*arith.muli*) {fault};; esac
        printf '%s\\n' "$input" | mlir-opt-22 "$@" """,
    )


def counting_opt(folder):
    """mlir-opt-22, and a function that tells how often it has run since it was last asked."""
    log = folder / "runs"

    def runs():
        count = len(log.read_text())
        log.write_text("")
        return count

    return script(folder, f'printf x >> {log}\nexec mlir-opt-22 "$@"'), runs


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
