"""Proves that f16 arithmetic equals the f32 op followed by a truncation.

f16 and f32 are the solver's own sorts, so this rests on no encoding of irfuzz's.
"""

import time
from dataclasses import replace

from ircore import Block, Operation, Region
from ircore.symbols import make_function, make_module
from ircore.types import F16, F32
from oracles.effort import CHECK
from oracles.refinement import check_modules


def program(name, widened):
    block = Block([F16, F16])

    def add(name, operands, type):
        return block.append(Operation(name, operands, [type])).result

    if widened:
        wide = add(name, [add("arith.extf", [value], F32) for value in block.arguments], F32)
        result = add("arith.truncf", [wide], F16)
    else:
        result = add(name, block.arguments, F16)
    block.append(Operation("func.return", [result]))
    return make_module([make_function("f", [F16, F16], [F16], Region([block]))])


if __name__ == "__main__":
    for name in ("arith.addf", "arith.mulf", "arith.divf"):
        start = time.process_time()
        (found,) = check_modules(
            program(name, False), program(name, True), replace(CHECK, solver_seconds=900)
        )
        print(f"{name}: {found.verdict} by {found.method} in {time.process_time() - start:.1f} s", flush=True)
