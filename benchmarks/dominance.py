"""Does the verifier agree with `mlir-opt` on programs whose uses, ops or blocks are displaced?

python -m benchmarks.dominance [PROGRAMS] [TOOL]
"""

import sys
from collections import Counter
from random import Random

from fuzz.generator import Options, generate
from fuzz.tools.tool import Tool
from ircore import Operation, ParseError, parse_module
from oracles.verifier import verify


def displace(program: Operation, random: Random) -> None:
    function = random.choice([op for op in program.body if op.regions and op.regions[0].blocks])
    ops = function.walk()[1:]
    blocks = [block for op in function.walk() for region in op.regions for block in region.blocks]
    op, other = random.choice(ops), random.choice(ops)
    branches = [op for op in ops if op.successors]
    kind = random.choice(["use", "use", "op", "op", *(["block", "edge"] if branches else [])])
    if kind == "use" and op.operands:
        index = random.randrange(len(op.operands))
        values = [
            *(v for each in ops for v in each.results),
            *(v for block in blocks for v in block.arguments),
        ]
        op.set_operand(index, random.choice([v for v in values if v.type is op.operands[index].type]))
    elif kind == "block":
        block = random.choice(random.choice(branches).successors)
        if block.parent:
            block.parent.insert(block, random.choice([*block.parent.blocks, None]))
    elif kind == "edge":
        branch = random.choice(branches)
        successors = list(branch.successors)
        index = random.randrange(len(successors))
        types = [value.type for value in successors[index].arguments]
        siblings = [block for block in blocks if block.parent is successors[index].parent]
        successors[index] = random.choice(
            [b for b in siblings if [v.type for v in b.arguments] == types] or [successors[index]]
        )
        branch.set_successors(successors)
    elif other.parent and not op.is_ancestor_of(other):
        other.parent.insert(op, other)


def compare(tool: Tool, seed: int, count: int) -> tuple[Counter[str], list[str]]:
    """How the two judge, and each program on which they differ."""
    random = Random(seed)
    programs = generate(Options(), seed, count, ["mixed", "graphs", None][seed % 3])
    for program in programs:
        for _ in range(random.choice([1, 1, 2])):
            displace(program, random)
    tally, differing = Counter[str](), []
    for program, accepted in zip(programs, tool.accepts(programs)):
        problem = verify(program)
        verdict = problem.oracle if problem else "valid" if _has_a_text(program) else "out of scope"
        tally[verdict] += 1
        if accepted != (verdict == "valid"):
            differing.append(f"// irfuzz: {problem.message if problem else verdict}\n{program}")
    return tally, differing


def _has_a_text(program: Operation) -> bool:
    """An unreachable block may use any value, but no text can name one whose region has closed."""
    try:
        parse_module(str(program))
    except ParseError:
        return False
    return True


def main(programs: str = "10000", tool: str = "mlir-opt-22") -> None:
    total, differing = Counter[str](), []
    for seed in range(int(programs) // 250):
        tally, texts = compare(Tool(tool), seed, 250)
        total += tally
        differing += texts
    print(*sorted(differing, key=len)[:5], sep="// -----\n")
    print(f"{total.total()} displaced programs {dict(total)}: {len(differing)} disagreements with {tool}")


if __name__ == "__main__":
    main(*sys.argv[1:])
