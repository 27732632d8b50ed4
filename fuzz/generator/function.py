"""One function: its statements, then results that make what they did observable."""

from collections.abc import Sequence

from fuzz.generator.builder import Builder, Statement, is_buffer, is_sealed_off
from fuzz.generator.numbers import width_of
from fuzz.generator.statements.branches import cond_br
from fuzz.generator.statements.buffers import observe_buffers
from fuzz.generator.statements.flow import outcomes
from fuzz.generator.statements.ranges import condition
from fuzz.generator.statements.slices import read_element
from ircore import Block, Operation, Value
from ircore.symbols import make_function
from ircore.types import I1, I32, ShapedType


def build_function(
    b: Builder,
    name: str,
    size: int,
    private: bool = False,
    recursive: bool = False,
    anchors: Sequence[Statement] = (),
) -> Operation:
    """A function of about `size` ops, which joins the builder's symbols."""
    b.left = size - 1
    for index, anchor in enumerate(anchors):
        spare = b.left - sum(later.cost for later in anchors[index:])
        b.fill(b.chance.between(0, max(spare, 0)) // (1 if index else 2))
        anchor.build(b)
    b.fill(b.left if anchors else max(b.left, 1))
    observe_buffers(b)
    results = _results(b, most=max(4, size // 3))
    if b.wastes():
        b.argument(b.scalar_type(), fresh=True)
    if recursive:
        results = _or_recursion(b, name, results)
    _return(b, results, may_add_blocks=not recursive)
    inputs = [argument.type for argument in b.entry.arguments]
    b.symbols.ops.append(make_function(name, inputs, [value.type for value in results], b.body, private))
    return b.symbols.ops[-1]


def _results(b: Builder, most: int) -> list[Value]:
    values = [value for value in b.leaves(len(b.visible))[-most:] if not b.wastes()]
    if b.fragile.issuperset(values) and (not values or not b.risk):
        sound = [value for value in b.visible if value not in b.fragile and not is_buffer(value.type)]
        values.append(sound[-1] if sound else b.argument(b.scalar_type()))
    if b.wastes():
        values.append(b.chance.pick(values))
    return [part for value in values for part in _unsealed(b, value)] if b.palette.sealed else values


def _unsealed(b: Builder, value: Value) -> list[Value]:
    """Parts of `value` that a sealed signature may return."""
    if not is_sealed_off(value.type):
        return [value]
    if isinstance(value.type, ShapedType):
        return [part for _ in range(2) for part in _unsealed(b, read_element(b, value))]
    high = b.combine("arith.shrui", value, width_of(value.type) - 32)
    return [b.make("arith.trunci", [part], I32) for part in (value, high)]


def _or_recursion(b: Builder, name: str, results: list[Value]) -> list[Value]:
    """`results`, unless a new last argument asks for those of one more call."""
    types = [value.type for value in results]
    with b.nested() as (again, _):
        operands: list[Value] = []
        for argument in b.entry.arguments:  # the list grows if an operand needs a new argument
            operands.append(b.operand(argument.type) if len(operands) < 6 else argument)
        call = b.emit("func.call", [*operands, b.constant(I1, 0)], types, f"callee = @{name}")
        b.emit("scf.yield", call.results)
    with b.nested() as (done, _):
        b.emit("scf.yield", results)
    return list(b.emit("scf.if", [b.entry.add_argument(I1)], types, regions=[again, done]).results)


def _return(b: Builder, results: list[Value], may_add_blocks: bool) -> None:
    """A function with blocks may get a second exit, an unreachable block, and an unusual block order."""
    chance, blocks = b.chance, b.body.blocks
    has_blocks = len(blocks) > 1 and may_add_blocks
    if has_blocks and chance.odds(0.25) and b.allows("cf.cond_br"):
        early, late = b.body.append(Block()), b.body.append(Block())
        cond_br(b, condition(b), (early, ()), (late, ()))
        b.block, start = early, len(b.visible)
        b.emit("func.return", [b.operand(value.type) for value in results])
        b.hide_from(start)
        b.block = late
    b.emit("func.return", results)
    if has_blocks and chance.odds(0.1):
        target = chance.pick(blocks[1:])
        b.block = b.body.append(Block())
        b.emit("cf.br", outcomes(b, [argument.type for argument in target.arguments]), successors=[target])
    if has_blocks and chance.odds(0.25):
        blocks[1:] = chance.shuffled(blocks[1:])
