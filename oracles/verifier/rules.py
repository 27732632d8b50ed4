"""The rules of ops whose types follow no simple signature: functions, branches, loops and accesses.

A rule runs once the op's regions have passed, so each of their blocks has a terminator.
"""

from collections.abc import Callable, Iterable, Sequence

from ircore import Operation, Region, Type, Value
from ircore.attributes import AffineMapAttr, DenseElementsAttr, FloatAttr, IntegerAttr, SymbolRefAttr
from ircore.dialects import is_registered
from ircore.dialects.control import successor_operands
from ircore.dialects.definition import expand_names
from ircore.symbols import function_type, is_public, symbol_name
from ircore.types import I1, INDEX, ShapedType, element_type
from oracles.verifier.invalid import Invalid

Symbols = dict[str, Operation] | None
"""The nearest symbol table, where it is known which that is."""
Rule = Callable[[Operation, Symbols], None]

RULES: dict[str, Rule] = {}


def symbols_of(module: Operation) -> Symbols:
    table: dict[str, Operation] = {}
    for op in (op for region in module.regions for block in region.blocks for op in block):
        name = symbol_name(op)
        if name is not None and table.setdefault(name, op) is not op:
            raise Invalid(op, "a symbol is defined twice", f"@{name}")
    return table


def _rule(names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(expand_names(names), rule))
        return rule

    return register


def _types(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]


def _match(op: Operation, what: str, values: Iterable[Value], expected: Sequence[Type]) -> None:
    if (found := _types(values)) != list(expected):
        raise Invalid(op, f"the {what} have the wrong types", f"{found}, not {list(expected)}")


def _shape(op: Operation, operands: int, regions: int = 0, successors: int = 0) -> None:
    """The op has at least so many operands, and just so many regions and successors."""
    if len(op.operands) < operands or len(op.regions) != regions or len(op.successors) != successors:
        raise Invalid(op, "the number of operands, regions or successors is wrong")


def _single_block(op: Operation, region: Region, arguments: Sequence[Type], terminator: str) -> Operation:
    """Checks a region of one block, and gives its terminator."""
    if len(region.blocks) != 1:
        raise Invalid(op, "a region must have exactly one block")
    _match(op, "block arguments", region.blocks[0].arguments, arguments)
    last = region.blocks[0].terminator
    if last.name != terminator:
        raise Invalid(op, "a region ends with the wrong terminator", f"'{last.name}', not '{terminator}'")
    return last


def _yields(op: Operation, region: Region, arguments: Sequence[Type], results: Sequence[Type]) -> None:
    last = _single_block(op, region, arguments, f"{op.name.partition('.')[0]}.yield")
    _match(op, "yielded values", last.operands, results)


def _symbol(op: Operation, attribute: str, kind: str, symbols: Symbols) -> Operation | None:
    name = op.require(attribute, SymbolRefAttr).name
    if symbols is None:
        return None
    if name not in symbols or symbols[name].name != kind:
        raise Invalid(op, "a symbol is not defined", f"no '{kind}' is named @{name}")
    return symbols[name]


@_rule("func.func")
def _function(op: Operation, _: Symbols) -> None:
    _shape(op, 0, regions=1)
    inputs = function_type(op).inputs
    if symbol_name(op) is None:
        raise Invalid(op, "a function needs a name")
    if op.regions[0].blocks:
        _match(op, "block arguments", op.body.arguments, inputs)
    elif is_public(op) and op.attr("sym_visibility") is None:
        raise Invalid(op, "a declaration cannot be public")


@_rule("func.call")
def _call(op: Operation, symbols: Symbols) -> None:
    if callee := _symbol(op, "callee", "func.func", symbols):
        _match(op, "operands", op.operands, function_type(callee).inputs)
        _match(op, "results", op.results, function_type(callee).results)


@_rule("memref.get_global")
def _get_global(op: Operation, symbols: Symbols) -> None:
    _symbol(op, "name", "memref.global", symbols)


_PARENTS = {
    "func.return": ["func.func"],
    "scf.yield": expand_names("scf.{if,for,while,index_switch,execute_region,parallel}"),
    "scf.condition": ["scf.while"],
    "scf.reduce.return": ["scf.reduce"],
    "affine.yield": expand_names("affine.{for,if,parallel}"),
}


@_rule(" ".join(_PARENTS))
def _exit(op: Operation, _: Symbols) -> None:
    parent = op.parent_op
    if parent is None or not is_registered(parent.name):
        return
    if parent.name not in _PARENTS[op.name]:
        raise Invalid(op, "this terminator cannot end a region of its parent", f"'{parent.name}'")
    if op.name == "func.return":
        _match(op, "returned values", op.operands, function_type(parent).results)
    elif parent.name == "scf.execute_region":
        _match(parent, "yielded values", op.operands, _types(parent.results))


@_rule("cf.{br,cond_br,switch}")
def _branch(op: Operation, _: Symbols) -> None:
    groups = successor_operands(op) if op.name == "cf.br" or len(op.operand_groups()) == 3 else []
    _shape(op, op.name != "cf.br", successors=len(groups) or 1)
    if op.name == "cf.cond_br":
        _match(op, "conditions", op.operands[:1], [I1])
    if sum(map(len, groups)) + (op.name != "cf.br") != len(op.operands):
        raise Invalid(op, "the segment sizes do not add up to the operands")
    for successor, passed in zip(op.successors, groups):
        _match(op, "successor's operands", passed, _types(successor.arguments))


@_rule("scf.if affine.if")
def _if(op: Operation, _: Symbols) -> None:
    _shape(op, 0, regions=2)
    _match(op, "conditions", op.operands, [I1] if op.name == "scf.if" else [INDEX] * len(op.operands))
    for region in op.regions if op.results or op.regions[1].blocks else op.regions[:1]:
        _yields(op, region, [], _types(op.results))


@_rule("scf.index_switch")
def _index_switch(op: Operation, _: Symbols) -> None:
    _match(op, "operands", op.operands, [INDEX])
    for region in op.regions:
        _yields(op, region, [], _types(op.results))


@_rule("scf.execute_region")
def _execute_region(op: Operation, _: Symbols) -> None:
    _shape(op, 0, regions=1)
    if not op.regions[0].blocks:
        raise Invalid(op, "a region needs at least one block")
    _match(op, "block arguments", op.body.arguments, [])


@_rule("scf.for affine.for")
def _for(op: Operation, _: Symbols) -> None:
    carried = _types(op.results)
    bounds = 3 if op.name == "scf.for" else max(len(op.operands) - len(carried), 0)
    _shape(op, bounds, regions=1)
    counter = op.operands[0].type if op.name == "scf.for" else INDEX
    _match(op, "bounds and initial values", op.operands, [counter] * bounds + carried)
    _yields(op, op.regions[0], [counter, *carried], carried)


@_rule("scf.while")
def _while(op: Operation, _: Symbols) -> None:
    _shape(op, 0, regions=2)
    inputs, results = _types(op.operands), _types(op.results)
    condition = _single_block(op, op.regions[0], inputs, "scf.condition")
    _match(op, "condition and forwarded values", condition.operands, [I1, *results])
    _yields(op, op.regions[1], results, inputs)


@_rule("arith.constant")
def _constant(op: Operation, _: Symbols) -> None:
    value = op.attr("value")
    if value is None:
        raise Invalid(op, "a required attribute is missing", "value")
    if isinstance(value, IntegerAttr | FloatAttr | DenseElementsAttr) and value.type is not op.result.type:
        raise Invalid(op, "the value and the result differ in type", f"{value.type} and {op.result.type}")


@_rule("memref.{load,store} affine.{load,store} tensor.{extract,insert}")
def _access(op: Operation, _: Symbols) -> None:
    writes = op.name.endswith((".store", ".insert"))
    _shape(op, 1 + writes)
    container, *indices = op.operands[writes:]
    if isinstance(container.type, ShapedType):
        rank = len(indices) if op.name.startswith("affine.") else len(container.type.shape)
        _match(op, "indices", indices, [INDEX] * rank)
        _match(op, "elements", op.operands[:1] if writes else op.results, [container.type.element])


@_rule("affine.{apply,min,max}")
def _affine_map(op: Operation, _: Symbols) -> None:
    map = op.require("map", AffineMapAttr)
    _match(op, "operands", op.operands, [INDEX] * (map.dims + map.symbols))


@_rule("linalg.index linalg.yield")
def _within_linalg(op: Operation, _: Symbols) -> None:
    parent = op.parent_op
    if parent and is_registered(parent.name) and not parent.name.startswith("linalg."):
        raise Invalid(op, "it must stand directly in a linalg op", f"not in '{parent.name}'")


@_rule("linalg.generic")
def _generic(op: Operation, _: Symbols) -> None:
    _shape(op, 0, regions=1)
    if any(type(value.type) is Type for value in op.operands):
        return
    # A vector operand is one element; only tensors and memrefs are iterated over.
    elements = [
        each if isinstance(each, ShapedType) and each.kind == "vector" else element_type(each)
        for each in _types(op.operands)
    ]
    if len(op.regions[0].blocks) != 1 or len(op.body.arguments) != len(elements):
        raise Invalid(op, "the body must be one block, with an argument for each operand")
    outputs = len(op.operand_groups()[-1])
    _yields(op, op.regions[0], _types(op.body.arguments), elements[len(elements) - outputs :])


@_rule("linalg.{dot,matvec,vecmat,matmul,batch_matmul}")
def _contraction(op: Operation, _: Symbols) -> None:
    """The body is `output + left * right`, in any two binary ops, and with any casts between."""
    _shape(op, 3, regions=1)
    if len(op.regions[0].blocks) != 1 or len(op.body.arguments) != 3 or not op.body.terminator.operands:
        raise Invalid(op, "the body must be one block, with an argument for each operand")
    *factors, output = op.body.arguments
    terms = _inputs(_uncast(op.body.terminator.operands[0]))
    if output not in terms or not any(set(_inputs(term)) == set(factors) for term in terms):
        raise Invalid(op, "the body does not multiply and accumulate")


def _uncast(value: Value) -> Value:
    seen = set()  # dominance is not yet checked, so there may be a cycle
    while (op := value.defining_op) and len(op.operands) == 1 and op not in seen:
        seen.add(op)
        value = op.operands[0]
    return value


def _inputs(value: Value) -> list[Value]:
    return [_uncast(operand) for operand in value.defining_op.operands] if value.defining_op else []
