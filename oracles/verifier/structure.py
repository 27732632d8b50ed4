"""What holds for every op: sound links and use lists, terminators in their place, and its own rules."""

from ircore import Block, Operation
from ircore.dialects import DEFINITIONS, OpDefinition, Trait
from ircore.ir import MalformedOp
from oracles.verifier.invalid import Invalid
from oracles.verifier.rules import RULES, Symbols, symbols_of
from oracles.verifier.signatures import check_signature


def check_structure(root: Operation) -> None:
    _check_op(root, {})


def _check_op(op: Operation, symbols: Symbols) -> None:
    for index, operand in enumerate(op.operands):
        if (op, index) not in operand.uses:
            raise Invalid(op, "an operand's use list lacks this use", f"operand #{index}")
    for result in op.results:
        for user, index in result.uses:
            if index >= len(user.operands) or user.operands[index] is not result:
                raise Invalid(op, "a result's use list has a use that does not exist", f"by '{user.name}'")
    definition = DEFINITIONS.get(op.name)
    if op.regions:
        _check_regions(op, definition, symbols)
    if definition is None:
        return
    if definition.signature is not None:
        check_signature(op, definition)
    elif op.next is not None and Trait.TERMINATOR in definition.traits:
        raise Invalid(op, "a terminator must be the last op of its block")
    if rule := RULES.get(op.name):
        try:
            rule(op, symbols)
        except MalformedOp as error:
            raise Invalid(op, "an attribute is missing or malformed", str(error)) from None


def _check_regions(op: Operation, definition: OpDefinition | None, symbols: Symbols) -> None:
    if op.name == "builtin.module":
        symbols = symbols_of(op)
    elif definition is None:
        symbols = None  # it may be a symbol table
    is_graph = definition is not None and Trait.GRAPH_REGIONS in definition.traits
    for region in op.regions:
        if region.parent is not op or any(block.parent is not region for block in region.blocks):
            raise Invalid(op, "a region or block does not know its parent")
        if is_graph and len(region.blocks) > 1:
            raise Invalid(op, "a graph region has at most one block")
        for block in region.blocks:
            _check_block(op, block, symbols)
            if len(region.blocks) > 1 or not (is_graph or definition is None):
                _check_terminated(op, block)


def _check_block(holder: Operation, block: Block, symbols: Symbols) -> None:
    previous, op = None, block.first
    while op is not None:
        if op.parent is not block or op.previous is not previous:
            raise Invalid(op, "the op's links to its block and neighbours are broken")
        if op.successors:
            _check_successors(op, block)
        _check_op(op, symbols)
        previous, op = op, op.next
    if block.last is not previous:
        raise Invalid(holder, "a block's link to its last op is broken")


def _check_terminated(holder: Operation, block: Block) -> None:
    if block.last is None:
        raise Invalid(holder, "a block is empty, and needs at least a terminator")
    definition = DEFINITIONS.get(block.last.name)
    if definition is not None and Trait.TERMINATOR not in definition.traits:
        raise Invalid(holder, "a block has no terminator", f"it ends with '{block.last.name}'")


def _check_successors(op: Operation, block: Block) -> None:
    if op.next is not None:
        raise Invalid(op, "an op with successors must be the last of its block")
    for successor in op.successors:
        if successor.parent is None or successor.parent is not block.parent:
            raise Invalid(op, "a successor is erased, or in another region")
        if successor is successor.parent.blocks[0]:
            raise Invalid(op, "the entry block of a region may not have predecessors")
