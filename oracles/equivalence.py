"""The equivalence oracle: holds an `OperationEquivalence` to its laws, on a program's ops and near copies."""

from collections.abc import Iterator
from itertools import combinations, islice, permutations

from ircore import Operation, Value, parse_attribute
from ircore.attributes import UNIT, IntegerAttr
from ircore.dialects import DEFINITIONS
from ircore.equivalence import Flags, OperationEquivalence
from ircore.rewrites.rewrite import lot
from oracles.effort import Effort
from oracles.outcome import Outcome, Problem
from oracles.refinement import check_modules

Equivalence = type[OperationEquivalence]

_SUBJECTS = 2
"""How many of each function's ops are compared, besides the function itself."""


class _Broken(Exception):
    def __init__(self, law: str, *ops: Operation) -> None:
        detail = [line for op in ops for line in str(op).splitlines()]
        self.problem = Problem("equivalence", "equivalence", f"'{ops[0].name}': {law}", law, detail=detail)


def check_equivalence(program: Operation, equivalence: Equivalence = OperationEquivalence) -> Outcome:
    """With a difference in meaning, `after` is the program with some ops swapped for "equivalent" ones."""
    module = program.clone()
    swapped = False
    try:
        for function in [op for op in module.walk() if op.name == "func.func" and op.regions[0].blocks]:
            plain = sorted((op for op in function.walk() if op.results and not op.regions), key=lot)
            for op in plain[:_SUBJECTS]:
                _check_flags(op, equivalence)
                swapped |= _check_near_copies(op, equivalence)
            swapped |= _check_near_copies(function, equivalence, count=1)
    except _Broken as broken:
        return Outcome(problem=broken.problem)
    for before, after in permutations((program, module) if swapped else (), 2):
        for verdict in check_modules(before, after, Effort()):
            if witness := verdict.witness:
                law = "ops that differ in meaning are called equivalent"
                problem = Problem("equivalence", "equivalence", f"{law}: {witness.difference}", law)
                return Outcome(module, problem=problem)
    return Outcome()


def _same(equivalence: Equivalence, one: Operation, other: Operation, flags: Flags) -> bool:
    same = equivalence.is_equivalent_to(one, other, flags=flags)
    if same != equivalence.is_equivalent_to(other, one, flags=flags):
        raise _Broken("the answer depends on which op comes first", one, other)
    if same and _hash(equivalence, one, flags) != _hash(equivalence, other, flags):
        raise _Broken("equivalent ops hash differently", one, other)
    return same


def _hash(equivalence: Equivalence, op: Operation, flags: Flags) -> int:
    """Blind to the op's own results, which in a graph region it may also use."""

    def hash_value(value: Value) -> int:
        return 0 if value.defining_op is op else hash(value)

    return equivalence.compute_hash(op, hash_value, hash_value, flags)


def _check_flags(op: Operation, equivalence: Equivalence) -> None:
    """Each flag hides one kind of difference, and no other flag hides that."""
    moved, tagged, retuned = copies = op.clone(), op.clone(), op.clone()
    moved.location = f'fused[{op.location or "unknown"}, "elsewhere"]'
    tagged.attributes = op.attributes.updated(irfuzz_tag=UNIT)
    retuned.properties = op.properties.updated(irfuzz_tag=UNIT)
    for copy, flag in zip(copies, Flags):
        if not _same(equivalence, op, copy, flag):
            raise _Broken(f"{flag.name} does not hide what it should", op, copy)
        if equivalence.is_equivalent_to(op, copy, flags=~flag):
            raise _Broken(f"a difference is overlooked without {flag.name}", op, copy)
        copy.erase()


def _check_near_copies(op: Operation, equivalence: Equivalence, count: int = 3) -> bool:
    """Tells whether the op has given way to an edited copy that is called equivalent."""
    copy = op.clone()
    if not _same(equivalence, op, copy, Flags.NONE):
        raise _Broken("an op is not equivalent to its own copy", op, copy)
    edited = list(islice(near_copies(op), count))
    alike = [other for other in edited if _same(equivalence, op, other, Flags.IGNORE_LOCATIONS)]
    for one, other in combinations([copy, *edited], 2) if not op.regions else ():
        sides = [near is copy or near in alike for near in (one, other)]
        if any(sides) and equivalence.is_equivalent_to(one, other, flags=Flags.IGNORE_LOCATIONS) != all(
            sides
        ):
            raise _Broken("the relation is not transitive", op, one, other)
    if alike and op.parent is not None:
        op.parent.insert(alike[0], op)
        for result, new in zip(op.results, alike[0].results):
            result.replace_all_uses_with(new)
    for unused in {op, copy, *edited} - {alike[0] if alike else op}:
        if unused is op or not unused.regions:  # a function's copies use no value of the module
            unused.erase()
    return bool(alike)


def near_copies(op: Operation) -> Iterator[Operation]:
    """Copies with one edit each, to the op or to one within it."""
    copies: dict[Operation, Operation] = {}
    copy = op.clone(copies)
    for site in sorted(op.walk(), key=lot, reverse=True):
        for edit in (_swap_operands, _change_option, _swap_branches):
            if edit(copies[site]):
                yield copy
                copies = {}
                copy = op.clone(copies)
    copy.erase()


# Each edit makes one small change that keeps the op valid, and tells whether it could.


def _swap_operands(op: Operation) -> bool:
    definition = DEFINITIONS.get(op.name)
    if definition is None or definition.signature is None or len(op.operands) < 2:
        return False
    *rest, left, right = op.operands
    if left is right or left.type is not right.type:
        return False
    op.set_operands((*rest, right, left))
    return True


def _change_option(op: Operation) -> bool:
    value = op.properties.get("value")
    if op.name == "arith.constant" and isinstance(value, IntegerAttr):
        op.properties = op.properties.updated(value=IntegerAttr(value.value + 1, value.type))
        return True
    for option in DEFINITIONS[op.name].options if op.name in DEFINITIONS else ():
        for other in map(parse_attribute, option.values):
            if other != op.attr(option.name) and option.name not in op.attributes:
                op.properties = op.properties.updated(**{option.name: other})
                return True
    return False


def _swap_branches(op: Operation) -> bool:
    if op.name == "scf.if" and op.regions[1].blocks:
        op.regions = op.regions[::-1]
        return True
    if op.name == "cf.cond_br":
        taken, other = ([value.type for value in block.arguments] for block in op.successors)
        if taken == other:
            op.set_successors(op.successors[::-1])
            return True
    return False
