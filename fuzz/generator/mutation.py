"""Mutants of a user's own modules. It works from structure alone, so unknown dialects mutate too."""

from collections.abc import Callable, Sequence

from fuzz.generator.builder import constant_properties, number_attribute, parse_properties
from fuzz.generator.chance import Chance
from fuzz.generator.deck import plain_ops
from fuzz.generator.numbers import draw_number
from fuzz.generator.signatures import Instance, instances, is_float, is_integer
from ircore import Attribute, DictionaryAttr, Operation, Type, Value
from ircore.attributes import DenseArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr
from ircore.dialects import DEFINITIONS, OpDefinition, Trait, has_trait, is_registered
from ircore.symbols import referenced_symbols, symbol_name, symbol_table, with_dependencies
from ircore.types import element_type
from oracles.verifier import verify

_ATTEMPTS = 12
_SMALL_MODULE = 60
"""A larger one is cut down to one symbol and what that needs."""


def mutate(chance: Chance, source: Operation, donors: Sequence[Operation] = ()) -> Operation:
    """A copy of `source` with a few changes. irfuzz's verifier accepts it; the tool's has the last word."""
    for _ in range(_ATTEMPTS):
        mutant = _excerpt(chance, source)
        wanted = chance.pick((1, 1, 2, 2, 3, 5))
        made = 0
        for _ in range(8 * wanted):
            ops = [op for op in mutant.walk()[1:] if symbol_name(op) is None]
            if made < wanted and ops:
                made += chance.pick(_MUTATIONS)(chance, chance.pick(ops), donors or [source])
        if made and verify(mutant) is None:
            return mutant
    return source.clone()


def _excerpt(chance: Chance, source: Operation) -> Operation:
    table = symbol_table(source)
    defined = [op for op in table.values() if any(region.blocks for region in op.regions)]
    mapping: dict[object, Operation] = {}
    copy = source.clone(mapping)
    if len(defined) > 1 and len(source.walk()) > _SMALL_MODULE:
        unnamed = [op for op in source.body if symbol_name(op) is None]
        kept = set(with_dependencies([chance.pick(defined), *unnamed], table))
        for op in table.values():
            if op not in kept:
                mapping[op].erase()
    return copy


def _in_scope(op: Operation) -> list[Value]:
    """Values that dominate `op`, nearest first."""
    values: list[Value] = []
    for inner in op.ancestors():
        block, owner = inner.parent, inner.parent_op
        if block is None or block.parent is None or owner is None:
            break
        earlier = inner.previous
        while earlier is not None:
            values += earlier.results
            earlier = earlier.previous
        values += block.arguments
        entry = block.parent.blocks[0]
        if entry is not block:
            values += [*entry.arguments, *(result for other in entry for result in other.results)]
        # An unknown op is taken to be isolated from above until it is seen to capture.
        if has_trait(owner, Trait.ISOLATED) or not (is_registered(owner.name) or owner.captured_values()):
            break
    return values


def _stand_in(chance: Chance, user: Operation, type: Type, avoided: Value | None = None) -> Value | None:
    """A value for `user`: one in scope, or a new constant."""
    peers = [value for value in _in_scope(user) if value.type is type and value is not avoided]
    if _is_number(type) and user.parent is not None and (not peers or chance.odds(0.25)):
        properties = constant_properties(type, (draw_number(chance, type, _numbers_near(user)),))
        return user.parent.insert(Operation("arith.constant", (), [type], properties), user).result
    return chance.pick(peers[:8]) if peers else None


def _is_number(type: Type) -> bool:
    return is_float(type) or (is_integer(type) and not getattr(type, "signedness", "") and type.text != "i0")


def _numbers_near(op: Operation) -> list[int]:
    values = (other.attr("value") for other in op.parent or ())
    return [value.value for value in values if isinstance(value, IntegerAttr)]


def _put_to_use(chance: Chance, new: Operation) -> None:
    """Later ops take a result of `new` in place of another value."""
    places: list[tuple[Operation, int, Value]] = []
    later = new.next
    while later is not None and len(places) < 8:
        places += [
            (later, index, result)
            for index, value in enumerate(later.operands)
            for result in new.results
            if value.type is result.type
        ]
        later = later.next
    for user, index, result in chance.sample(places, chance.between(1, 2)):
        user.set_operand(index, result)


def _rewire(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    if not op.operands:
        return False
    index = chance.below(len(op.operands))
    value = _stand_in(chance, op, op.operands[index].type, op.operands[index])
    if value is not None:
        op.set_operand(index, value)
    return value is not None


def _swap_operands(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    if len(op.operands) < 2:
        return False
    (one, first), (other, second) = chance.sample(enumerate(op.operands), 2)
    if first.type is not second.type or first is second:
        return False
    op.set_operand(one, second)
    op.set_operand(other, first)
    return True


def _change_number(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    for field in chance.shuffled(("properties", "attributes")):
        entries: DictionaryAttr = getattr(op, field)
        for name in chance.shuffled([name for name in entries if "segment" not in name.lower()]):
            changed = _other_number(chance, op, entries[name])
            if changed is not None and changed != entries[name]:
                setattr(op, field, entries.updated(**{name: changed}))
                return True
    return False


def _other_number(chance: Chance, op: Operation, attribute: Attribute) -> Attribute | None:
    """A constant may become anything. A number that steers an op only moves a little."""
    if isinstance(attribute, DenseArrayAttr) and attribute.values and min(attribute.values) >= 0:
        values = list(attribute.values)
        values[chance.below(len(values))] = chance.below(min(max(values), 6) + 2)
        return DenseArrayAttr(values, attribute.type)
    if not isinstance(attribute, IntegerAttr | FloatAttr | DenseElementsAttr):
        return None
    if isinstance(attribute, IntegerAttr) and (op.operands or not op.results):
        return IntegerAttr(max(attribute.value + chance.pick((1, -1, 2)), 0), attribute.type)
    element = element_type(attribute.type)
    if not _is_number(element):
        return None
    numbers = list(attribute.elements) if isinstance(attribute, DenseElementsAttr) else [0]
    if numbers:
        numbers[chance.below(len(numbers))] = draw_number(chance, element, _numbers_near(op))
    return number_attribute(attribute.type, numbers)


def _duplicate(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    if op.next is None or op.parent is None:  # the last op of a block may be a terminator
        return False
    _put_to_use(chance, op.parent.insert(op.clone(), op.next))
    return True


def _reorder(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    """Move the op up, over a few that it does not depend on."""
    needed = {value.defining_op for value in (*op.operands, *op.captured_values())}
    place = op
    for _step in range(chance.between(1, 4)):
        if place.previous is not None and place.previous not in needed:
            place = place.previous
    if place is op or op.next is None or op.parent is None:
        return False
    op.parent.insert(op, place)
    return True


def _delete(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    used = [result for result in op.results if result.uses]
    stand_ins = {result: value for result in used if (value := _stand_in(chance, op, result.type))}
    if op.next is None or len(stand_ins) < len(used):
        return False
    for result, value in stand_ins.items():
        result.replace_all_uses_with(value)
    op.erase()
    return True


def _splice(chance: Chance, op: Operation, donors: Sequence[Operation]) -> bool:
    """An op of any module goes in front of this one, on values that are at hand there."""
    donor = chance.pick(chance.pick(donors).walk())
    if donor.next is None or op.parent is None or symbol_name(donor) or referenced_symbols(donor):
        return False
    needed = dict.fromkeys((*donor.operands, *donor.captured_values()))
    mapping = {value: stand_in for value in needed if (stand_in := _stand_in(chance, op, value.type))}
    if len(mapping) < len(needed):
        return False
    _put_to_use(chance, op.parent.insert(donor.clone(mapping), op))
    return True


def _ops_like(instance: Instance, dialects: Sequence[str]) -> list[OpDefinition]:
    types = tuple(dict.fromkeys(instance.operands + instance.results))
    return [
        definition
        for definition in plain_ops()
        if definition.name.partition(".")[0] in dialects and definition.signature is not None
        if instance in instances(definition.signature, types)
    ]


def _drawn_options(chance: Chance, definition: OpDefinition) -> DictionaryAttr:
    options = [option for option in definition.options if option.required or chance.odds(0.2)]
    return parse_properties(", ".join(f"{option.name} = {chance.pick(option.values)}" for option in options))


def _change_op(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    """Another op of the dialect on the same types, or this one with other flags."""
    if op.name not in DEFINITIONS or not op.operands or op.regions or op.successors:
        return False
    operands, results = ([element_type(value.type) for value in side] for side in (op.operands, op.results))
    choices = _ops_like(Instance(tuple(operands), tuple(results)), [op.name.partition(".")[0]])
    if DEFINITIONS[op.name] not in choices:
        return False
    definition = chance.pick(choices)
    op.attributes = op.attributes.without(*(option.name for option in DEFINITIONS[op.name].options))
    op.name, op.properties = definition.name, _drawn_options(chance, definition)
    return True


def _add_arithmetic(chance: Chance, op: Operation, _: Sequence[Operation]) -> bool:
    """An operand passes through one more op."""
    places = [(index, value) for index, value in enumerate(op.operands) if _is_number(value.type)]
    if not places or op.parent is None:
        return False
    index, value = chance.pick(places)
    definition = chance.pick(_ops_like(Instance((value.type,) * 2, (value.type,)), ["arith"]))
    operands = [value, _stand_in(chance, op, value.type) or value]
    new = Operation(definition.name, operands, [value.type], _drawn_options(chance, definition))
    op.set_operand(index, op.parent.insert(new, op).result)
    return True


_MUTATIONS: Sequence[Callable[[Chance, Operation, Sequence[Operation]], bool]] = (
    *(_rewire, _rewire, _swap_operands, _change_number, _change_number, _change_number),
    *(_duplicate, _reorder, _delete, _splice, _splice, _change_op, _add_arithmetic),
)
