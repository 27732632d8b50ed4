"""Passes that drop flags and attributes, and simplify constants."""

from collections.abc import Iterator

from fuzz.minimiser.constants import constant_op, simpler_numbers
from fuzz.minimiser.draft import Draft, Edit
from fuzz.minimiser.signatures import SEGMENTS, set_attribute
from ircore import Attribute, Operation, Value, parse_attribute
from ircore.affine import AffineExpr, Binary
from ircore.attributes import AffineMapAttr, DictionaryAttr, IntegerSetAttr
from ircore.dialects import DEFINITIONS, Trait, has_trait

_STRUCTURAL = {"sym_name", "sym_visibility", "function_type", "callee", *SEGMENTS}
_OPTIONAL = {"arg_attrs", "res_attrs", "no_inline", "alignment", "nontemporal", "unsignedCmp", "doc"}
"""Properties of known ops that may be left out, besides the options in their definitions."""


def drop_attributes(program: Operation) -> Iterator[Edit]:
    for op in reversed(program.walk()):
        definition = DEFINITIONS.get(op.name)
        if definition is None:
            droppable = {*op.properties, *op.attributes}
        else:
            options = {option.name for option in definition.options if not option.required}
            droppable = {*op.attributes, *options, *_OPTIONAL}
        for name in sorted(droppable - _STRUCTURAL):
            if _is_set(op, name):
                yield Edit(_set, (op, name), None)


def _is_set(op: Operation, name: str) -> bool:
    """MLIR would put a default back."""
    return any(name == found for found, _ in op.properties.essentials | op.attributes.essentials)


def fold_constants(program: Operation) -> Iterator[Edit]:
    """First to last, unlike other passes, so that one run folds a whole expression."""
    fixed: set[Value] = set()
    for op in program.walk():
        if op.operands and op.results and fixed.issuperset(op.operands):
            yield Edit(_fold, op)
        elif not has_trait(op, Trait.CONSTANT):
            continue
        fixed.update(op.results)


def _fold(draft: Draft, op: Operation) -> None:
    from oracles.semantics.folding import fold

    sources = [value.defining_op for value in op.operands]
    operands = [value for source in sources if source and (value := source.attr("value"))]
    if op.parent and len(operands) == len(sources) and (values := fold(op, operands)):
        constants = [constant_op(value, result.type) for value, result in zip(values, op.results)]
        draft.replace(op, [op.parent.insert(constant, op).result for constant in constants])


def simplify_attributes(program: Operation) -> Iterator[Edit]:
    """Smaller numbers, weaker flags, earlier predicates and shorter affine expressions."""
    for op in reversed(program.walk()):
        definition = DEFINITIONS.get(op.name)
        options = {option.name: option.values for option in definition.options} if definition else {}
        for name, value in DictionaryAttr(op.properties, **op.attributes).items():
            if name not in options:
                simpler = [*simpler_numbers(value, _is_step(op, name)), *_simpler_affine(value)]
            elif _is_set(op, name):
                simpler = _simpler_cases(value, options[name])
            else:
                continue
            yield from (Edit(_set, (op, name), other) for other in simpler)


def _is_step(op: Operation, name: str) -> bool:
    """MLIR may take a loop whose step is not positive, but a report with one would not be believed."""
    uses = (use for result in op.results for use in result.uses) if name == "value" else ()
    return name == "step" or any(user.name == "scf.for" and index == 2 for user, index in uses)


def _set(_: Draft, place: tuple[Operation, str], value: Attribute | None) -> None:
    set_attribute(*place, value)


def _simpler_cases(value: Attribute, cases: tuple[str, ...]) -> list[Attribute]:
    ranked = sorted({*cases, value.text}, key=lambda text: (len(text), text))
    return [parse_attribute(text) for text in ranked[: ranked.index(value.text)]]


def _simpler_affine(value: Attribute) -> Iterator[Attribute]:
    if isinstance(value, AffineMapAttr):
        for index, result in enumerate(value.results):
            before, after = value.results[:index], value.results[index + 1 :]
            for middle in ([()] if before or after else []) + [(other,) for other in _simpler_terms(result)]:
                yield AffineMapAttr(value.dims, value.symbols, (*before, *middle, *after))
    elif isinstance(value, IntegerSetAttr) and len(value.constraints) > 1:
        yield from (IntegerSetAttr(value.dims, value.symbols, [one]) for one in value.constraints)


def _simpler_terms(expression: AffineExpr) -> Iterator[AffineExpr]:
    if isinstance(expression, int):
        yield from (small for small in (1, 2) if small < abs(expression))
    elif isinstance(expression, Binary):
        operator, left, right = expression.operator, expression.left, expression.right
        yield from (left, right)
        yield from (Binary(operator, other, right) for other in _simpler_terms(left))
        yield from (Binary(operator, left, other) for other in _simpler_terms(right))
