"""What a reproducer needs in order to fail, apart from what merely feeds or observes the fault.

A feature is an op's name, perhaps with a remark (`arith.addi+flags`), or several that will each do (`a|b`).
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from fuzz.minimiser.channels import callee_of, is_function
from fuzz.minimiser.failure import Failure, Trials
from fuzz.triage.probes import MANY, Role, probe
from ircore import Operation
from ircore.attributes import IntegerAttr
from ircore.dialects import DEFINITIONS, Trait, has_trait
from ircore.dialects.definition import expand_names
from ircore.symbols import symbol_name

_OBSERVERS = frozenset(
    expand_names(
        "memref.{alloc,alloca,dealloc,load,store,global,get_global} affine.{load,store} func.call "
        "tensor.{empty,from_elements,splat,extract} vector.{from_elements,broadcast,extract,print}"
    )
)
_GLUE = frozenset(
    expand_names(
        "arith.{select,cmpi,cmpf,extsi,extui,trunci,bitcast,index_cast,index_castui} index.{casts,castu,cmp}"
    )
)
"""Observers and glue turn up beside any fault, so they count only where nothing else does."""

_TWINS = [
    set(expand_names(names))
    for names in (
        *("arith.{addi,subi}", "arith.{remsi,remui}", "arith.{shrsi,shrui}", "index.{rems,remu}"),
        *("arith.{maxsi,minsi}", "arith.{maxui,minui}", "arith.{maximumf,minimumf}"),
        *("arith.{maxnumf,minnumf}", "arith.{sitofp,uitofp}", "arith.{fptosi,fptoui}"),
    )
]
"""Pairs that compilers treat with one piece of code. If both fail in one place, that is one fault."""


def has_features(program: Operation, features: Iterable[str]) -> bool:
    present = {feature for op in program.walk() for feature in _features_of(op)} | structures_in(program)
    present |= {feature.removesuffix("+flags") for feature in present}
    return all(not present.isdisjoint(feature.split("|")) for feature in features)


def structures_in(program: Operation) -> set[str]:
    """The dialects of its control flow. A crash or invalid IR seldom depends on anything finer."""
    return {op.name.partition(".")[0] for op in _control_ops(program)}


def essential_features(failure: Failure, trials: Trials, hoisted: bool) -> set[str]:
    """The features of the first of these that the program has: divisions in a changed affine map; changed
    ops that few others can stand for; control flow; a class of changed ops; changed glue or observers.

    If an op was `hoisted`, the control flow that it left does not count.
    """
    program, after = failure.program, failure.outcome.after
    ops = list(_working_ops(program))
    lost = Counter(map(_form, ops)) - Counter(map(_form, _working_ops(after)) if after else ())
    changed = [op for op in ops if _form(op) in lost]
    control = _control_ops(program) if failure.target.rewrite is None and not hoisted else []
    if divisions := {feature for op in changed for feature in _divisions_in(op)}:
        return divisions
    # What happens to the ops in a region that is rewritten says nothing of its own.
    leaves = [
        op for op in changed if op not in control and not set(changed).intersection(list(op.ancestors())[1:])
    ]
    roles = probe(failure, leaves, trials)
    leaves = [op for op in leaves if not roles[op].feeds] or leaves
    plain = [op for op in leaves if op.name not in _GLUE and op.name not in _OBSERVERS]
    glue = [op for op in leaves if op.name in _GLUE]
    specific = [op for op in plain if len(roles[op].names) < MANY]
    if specific or not control:
        chosen = specific or plain or glue or leaves
        return {_with_alternatives(op, roles[op]) for op in chosen}
    return {feature for op in control for feature in _features_of(op)}


def _with_alternatives(op: Operation, role: Role) -> str:
    names = role.names if len(role.names) >= MANY or role.names in _TWINS else {op.name}
    return "|".join(name + "+flags" * _has_flags(op) for name in sorted(names))


def _features_of(op: Operation) -> Iterator[str]:
    yield from _divisions_in(op)
    if op.attr("unsignedCmp"):
        yield f"{op.name}+unsigned"
    else:
        yield "cf" if op.successors else op.name + "+flags" * _has_flags(op)
    if has_trait(op, Trait.LOOP) and any(_is_extreme(value.defining_op) for value in op.operands[:3]):
        yield f"{op.name}+extreme"


def _divisions_in(op: Operation) -> list[str]:
    """All ops with an affine map share the code for its operators."""
    text = op.properties.text + op.attributes.text if op.name.startswith("affine.") else ""
    return [f"affine {operator}" for operator in ("ceildiv", "floordiv", "mod") if f" {operator} " in text]


def _has_flags(op: Operation) -> bool:
    options = DEFINITIONS[op.name].options if op.name in DEFINITIONS else ()
    given = {name for name, _ in op.properties.essentials | op.attributes.essentials}
    return any(option.name in given and not option.required for option in options)


def _is_extreme(constant: Operation | None) -> bool:
    """Whether sums with it may wrap."""
    value = constant.attr("value") if constant else None
    return isinstance(value, IntegerAttr) and abs(value.value) * 4 >= 1 << getattr(value.type, "width", 64)


def _control_ops(program: Operation) -> list[Operation]:
    defined = {symbol_name(op) or "" for op in program.walk() if is_function(op)}
    return [op for op in _working_ops(program) if op.regions or op.successors or callee_of(op) in defined]


def _working_ops(program: Operation) -> Iterator[Operation]:
    for op in program.walk():
        is_frame = op.name in ("builtin.module", "func.func") or has_trait(op, Trait.TERMINATOR)
        if op.successors or not (is_frame or has_trait(op, Trait.CONSTANT)):
            yield op


def _form(op: Operation) -> object:
    """An op counts as changed if the result has fewer of its form."""
    types = tuple(value.type for value in (*op.operands, *op.results))
    around = op.parent_op.name if op.parent_op else None
    return op.name, types, op.properties.essentials | op.attributes.essentials, around
