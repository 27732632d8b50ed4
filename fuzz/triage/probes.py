"""Learns what part each op plays in a failure, by putting others in its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from fuzz.minimiser.constants import constant_op
from fuzz.minimiser.draft import Draft, Edit, edited
from fuzz.minimiser.failure import Failure, Trials
from ircore import DictionaryAttr, Operation, Type, Value
from ircore.attributes import IntegerAttr
from ircore.dialects import DEFINITIONS
from ircore.types import I1

MANY = 3
"""When so many ops will do in one place, the fault lies in code that serves them all."""
_MAX_OPS = 6
_MAX_VALUES = 4


@dataclass
class Role:
    names: set[str]
    """The ops that fail alike in its place, itself among them."""
    feeds: bool = False
    """A choice between two constants fails alike in its place: it only supplies a value in some range."""


def probe(failure: Failure, ops: Sequence[Operation], trials: Trials) -> dict[Operation, Role]:
    """Takes one batch. Many ops mean a program that was not minimised, and those are not probed."""
    roles = {op: Role({op.name}) for op in ops}
    if len(ops) > _MAX_OPS:
        return roles
    edits = [Edit(_rename, op, name) for op in ops for name in _siblings(op)]
    edits += [
        Edit(_rename_with_two, op, name) for op in ops if _takes_zero_or_one(op) for name in _siblings(op)
    ]
    edits += [Edit(_choose, op, bits) for op in ops if len(ops) > 1 for bits in _seen_values(op, failure)]
    programs = [edited(failure.program, [edit]) for edit in edits]
    for edit, found in zip(edits, trials.same(failure, programs, failure.target)):
        op, detail = edit.arguments
        assert isinstance(op, Operation)
        if found and found.symptom == failure.symptom:
            if isinstance(detail, str):
                roles[op].names.add(detail)
            else:
                roles[op].feeds = True
    return roles


def with_plainest_ops(failure: Failure, trials: Trials) -> Failure:
    """Where a whole class of ops will do, takes the first of the op table, so that one bug has one text."""
    ops = [op for op in failure.program.walk() if any(_siblings(op))]
    roles = probe(failure, ops, trials)
    edits = [
        Edit(_rename, op, name)
        for op in reversed(ops)
        if len(roles[op].names) >= MANY
        for name in takewhile(op.name.__ne__, DEFINITIONS)
        if name in roles[op].names
    ]
    programs = [edited(failure.program, [edit]) for edit in edits]
    found = filter(None, trials.same(failure, programs, failure.target) if programs else ())
    plainer = next((one for one in found if one.symptom == failure.symptom), None)
    return failure if plainer is None else with_plainest_ops(plainer, trials)


def _siblings(op: Operation) -> Iterator[str]:
    """The other ops of its dialect and signature. Each `math` op has code, and faults, of its own."""
    dialect = op.name.partition(".")[0]
    if dialect in ("arith", "index") and op.name in DEFINITIONS and (own := DEFINITIONS[op.name]).signature:
        for name, other in DEFINITIONS.items():
            if other is not own and name.startswith(f"{dialect}.") and other.signature == own.signature:
                yield name


def _rename(_: Draft, op: Operation, name: str) -> None:
    options = {option.name for option in DEFINITIONS[name].options}
    op.name = name
    op.properties = DictionaryAttr({key: value for key, value in op.properties.items() if key in options})


def _takes_zero_or_one(op: Operation) -> bool:
    """The minimiser likes these constants, but most other ops are trivial or undefined on them."""
    source = op.operands[-1].defining_op if len(op.operands) == 2 else None
    value = source.attr("value") if source else None
    return isinstance(value, IntegerAttr) and value.value in (0, 1)


def _rename_with_two(draft: Draft, op: Operation, name: str) -> None:
    _rename(draft, op, name)
    op.set_operand(1, _constant(2, op.operands[1].type, op))


def _constant(number: int, type: Type, user: Operation) -> Value:
    assert user.parent is not None
    return user.parent.insert(constant_op(IntegerAttr(number, type), type), user).result


def _seen_values(op: Operation, failure: Failure) -> list[int]:
    """The last values of the op's type that the witness computes; one is likely to be its own."""
    witness = failure.problem.witness
    if witness is None or len(op.results) != 1 or not op.result.type.text.startswith("i"):
        return []
    seen = (bits for type, bits in reversed(witness.values) if type == op.result.type.text)
    return list(dict.fromkeys(seen))[:_MAX_VALUES]


def _choose(draft: Draft, op: Operation, bits: int) -> None:
    assert op.parent is not None
    type = op.result.type
    sides = [_constant(number, type, op) for number in (bits, bits ^ 1)]
    select = Operation("arith.select", [draft.stand_in(I1, op), *sides], [type])
    draft.replace(op, op.parent.insert(select, op).results)
