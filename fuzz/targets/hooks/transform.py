"""Drives a rewrite with a transform script, which finds its ops by tags and travels in their module."""

from collections.abc import Mapping

from fuzz.tools.tool import Tool
from ircore import Operation
from ircore.attributes import UNIT

FLAGS = ("--transform-interpreter=disable-expensive-checks", "--mlir-print-op-on-diagnostic=false")
HANDLE = "!transform.any_op"
_TAG = "irfuzz_"


def needs(script: str) -> str:
    test_op = "transform.test." + script.partition("transform.test.")[2].split()[0]
    return f"--transform-interpreter and the op {test_op}, as in mlir-opt 22"


def with_script(body: str, tags: list[str], step: str) -> str:
    """`step` knows the op with the tag `x` as `%x`."""
    matches = "".join(
        f"    %{tag} = transform.structured.match attributes {{{_TAG}{tag}}} in %root"
        f" : ({HANDLE}) -> {HANDLE}\n"
        for tag in tags
    )
    return (
        f"module attributes {{transform.with_named_sequence}} {{\n{body}"
        f"  transform.named_sequence @__transform_main(%root: {HANDLE} {{transform.readonly}}) {{\n"
        f"{matches}    {step}\n    transform.yield\n  }}\n}}\n"
    )


def tagged_text(tool: Tool, program: Operation, tagged: Mapping[str, Operation]) -> str:
    copies: dict[Operation, Operation] = {}
    module = program.clone(copies)
    for tag, op in tagged.items():
        copies[op].attributes = copies[op].attributes.updated(**{_TAG + tag: UNIT})
    return tool.generic_text(module)


def unstage(module: Operation) -> tuple[Operation, dict[str, Operation]]:
    """The program within a tool's output, without its tags, and the op that had each."""
    program, tagged = module.body.first, {}
    assert program is not None
    program.unlink()
    for op in program.walk():
        for name in [name for name in op.attributes.entries if name.startswith(_TAG)]:
            tagged[name.removeprefix(_TAG)] = op
            op.attributes = op.attributes.without(name)
    return program, tagged
