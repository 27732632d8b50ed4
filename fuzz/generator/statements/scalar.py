"""Any op that the table gives a signature, on scalars or element by element."""

from collections.abc import Callable
from functools import lru_cache, partial

from fuzz.generator.builder import Builder, Statement, constant_properties, is_buffer, parse_properties
from fuzz.generator.numbers import draw_number, signed, width_of
from fuzz.generator.signatures import Instance, instances, is_float, is_index, is_integer
from fuzz.generator.statements.registry import statement
from ircore import Value
from ircore.dialects import DEFINITIONS, Effect, OpDefinition, Signature, Trait
from ircore.types import F16, F32, I1, INDEX, FloatType, ShapedType, Type, element_type, with_element

_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui", "index.shl", "index.shrs", "index.shru")
_SCALE = FloatType("f8E8M0FNU")
_OFTEN_POISON = ("arith.fptosi", "arith.fptoui", "math.clampf")


def table_statement(definition: OpDefinition) -> Statement:
    pure = definition.effects in (Effect.NONE, Effect.UNDEFINED)
    return Statement(definition.name, partial(apply, definition=definition), pure=pure)


def apply(b: Builder, definition: OpDefinition) -> None:
    """Add the op, where possible on one of the newest values."""
    assert definition.signature is not None
    chance, name = b.chance, definition.name
    by_operand, every = _instances_by_operand(definition.signature, b.palette.types)
    if not every:
        return
    elementwise = Trait.ELEMENTWISE in definition.traits

    def fits(type: Type) -> bool:
        if isinstance(type, ShapedType):
            return elementwise and type.kind in b.containers and type.element in by_operand
        return type in by_operand

    seed = b.recent(fits)
    if seed is not None:
        like = seed.type
        operand_types, result_types = chance.pick(by_operand[element_type(like)])
    else:
        kind = chance.pick(b.containers) if elementwise else None
        like = ShapedType(kind, chance.pick(b.palette.shapes), I1) if kind else I1
        operand_types, result_types = chance.pick(every)
    if isinstance(like, ShapedType):
        operand_types = tuple([with_element(like, type) for type in operand_types])
        result_types = tuple([with_element(like, type) for type in result_types])

    guard = _guard_of(definition)
    operands = _operands(b, operand_types, seed, guard)
    properties, flagged = _options(b, definition)
    op = b.emit(name, operands, result_types, properties)
    if flagged or name in _OFTEN_POISON:
        b.fragile.update(op.results)


@lru_cache(maxsize=1024)
def _instances_by_operand(
    signature: Signature, types: tuple[Type, ...]
) -> tuple[dict[Type, list[Instance]], tuple[Instance, ...]]:
    every = instances(signature, types)
    by_operand: dict[Type, list[Instance]] = {}
    for instance in every:
        for type in dict.fromkeys(instance.operands):
            by_operand.setdefault(type, []).append(instance)
    return by_operand, every


Guard = Callable[[Builder, Type], Value]


def _operands(b: Builder, types: tuple[Type, ...], seed: Value | None, guard: Guard | None) -> list[Value]:
    """`seed` takes one place; a guard chooses the last operand."""
    chance = b.chance
    if guard is not None and b.dares():
        guard = None
    free = types[:-1] if guard else types
    if seed is None and free and b.palette.constants < 1 and not chance.odds(0.15):
        seed = b.argument(free[0])  # or the op, and all that follows from it, might be a mere constant
    places = [place for place, type in enumerate(free) if seed is not None and type is seed.type]
    place = (chance.pick(places) if chance.odds(0.5) else places[0]) if places else None
    operands: list[Value] = []
    for index, type in enumerate(free):
        if seed is not None and index == place:
            operands.append(seed)
        elif chance.odds(0.25) and (shared := _shared_operand(b, type, seed, operands)):
            operands.append(shared)
        else:
            operands.append(b.operand(type))
    return [*operands, guard(b, types[-1])] if guard else operands


def _shared_operand(b: Builder, type: Type, seed: Value | None, chosen: list[Value]) -> Value | None:
    """A value that the op or its producer already uses, as in `(a + b) - b`."""
    producer = seed.defining_op if seed else None
    near = [*chosen, *(producer.operands * 2 if producer else ())]
    near = [value for value in near if value.type is type]
    return b.chance.pick(near) if near else None


def _guard_of(definition: OpDefinition) -> Guard | None:
    if definition.name in _SHIFTS:
        return _shift_amount
    roles = definition.signature.operands if definition.signature else ()
    divides = Effect.UNDEFINED in definition.effects and len(roles) == 2
    return _divisor if divides and roles[1] in ("int", "fixed", "index") else None


def _divisor(b: Builder, type: Type) -> Value:
    kind = b.chance.below(5)
    if kind == 3 and b.allows("arith.ori"):
        return b.combine("arith.ori", b.variable(type), 1)
    if kind == 4 and b.allows("arith.select"):
        return b.make(
            "arith.select", [b.variable(I1), _nonzero(b, type), _nonzero(b, type)], type, shown=False
        )
    return b.argument(type) if kind in (1, 2) and b.risk else _nonzero(b, type)


def _nonzero(b: Builder, type: Type) -> Value:
    return b.constant(type, draw_number(b.chance, element_type(type), b.numbers) or 3)


def _shift_amount(b: Builder, type: Type) -> Value:
    width = width_of(element_type(type))
    if b.chance.odds(0.3) and b.allows("arith.andi"):
        return b.combine("arith.andi", b.variable(type), (1 << b.chance.below(width.bit_length())) - 1)
    others = [width_of(other) for other in b.palette.types]
    return b.constant(type, b.chance.pick((1, width - 1, b.chance.below(width), width // 2, *others)) % width)


def _options(b: Builder, definition: OpDefinition) -> tuple[str, bool]:
    """The text of the op's properties, and whether any is optional."""
    entries, flagged = [], False
    for option in definition.options:
        if not option.required:
            if not (b.chance.odds(b.palette.flags) and b.allows(f"{definition.name}:{option.name}")):
                continue
            flagged = True
        choice = b.chance.below(len(option.values)) if option.required or b.chance.odds(0.3) else b.taste
        entries.append(f"{option.name} = {option.values[choice % len(option.values)]}")
    return ", ".join(entries), flagged


@statement("arith.constant", pure=True)
def local_constant(b: Builder) -> None:
    """Unlike those that serve as operands, it stays in its region."""
    type = b.scalar_type()
    op = b.emit("arith.constant", (), [type])
    op.properties = constant_properties(type, (draw_number(b.chance, type, b.numbers),))


@statement("index.constant", pure=True, needs=is_index)
def index_constant(b: Builder) -> None:
    number = signed(draw_number(b.chance, INDEX, b.numbers), 64)
    b.make("index.constant", (), INDEX, f"value = {number} : index")


@statement("index.bool.constant", pure=True)
def bool_constant(b: Builder) -> None:
    b.make("index.bool.constant", (), I1, f"value = {b.chance.pick(('false', 'true'))}")


@statement("ub.poison", cost=2, pure=True)
def poison(b: Builder) -> None:
    """Poison that a select may hide."""
    type = b.scalar_type()
    value = b.make("ub.poison", (), type, shown=b.dares())
    b.fragile.add(value)
    if b.allows("arith.select"):
        b.make("arith.select", [b.variable(I1), *b.chance.shuffled([value, b.operand(type)])], type)


@statement("arith.extf/round-trip", cost=2, pure=True, needs=is_float)
def round_trip(b: Builder) -> None:
    """A float goes to another format and back; each cast may have `contract`."""
    chance = b.chance
    outer = b.scalar_type(is_float, F32)
    middle = b.scalar_type(lambda type: is_float(type) and width_of(type) != width_of(outer), outer)
    if middle is outer:
        return
    if width_of(middle) > width_of(outer) and chance.odds(0.5):
        outer, middle = middle, outer
    kind = chance.pick(b.containers)
    value = b.variable(ShapedType(kind, chance.pick(b.palette.shapes), outer) if kind else outer)
    for element in (middle, outer):
        name = "arith.extf" if width_of(element) > width_of(element_type(value.type)) else "arith.truncf"
        contracts = chance.odds(0.65) and b.allows(f"{name}:fastmath")
        properties = "fastmath = #arith.fastmath<contract>" * contracts
        value = b.make(name, [value], with_element(value.type, element), properties)


@statement("arith.{scaling_extf,scaling_truncf}", pure=True, needs=lambda type: type is _SCALE)
def scaling_cast(b: Builder, name: str) -> None:
    narrow = b.scalar_type(lambda type: is_float(type) and width_of(type) < 32 and type is not _SCALE, F16)
    source, result = (narrow, F32) if name == "arith.scaling_extf" else (F32, narrow)
    b.make(name, [b.operand(source), b.operand(_SCALE)], result)


@statement("duplicate")
def duplicate(b: Builder) -> None:
    """An earlier op again, regions and all: as it is, with its operands swapped, or with other flags."""
    value = b.recent(lambda type: not is_buffer(type), reach=10)
    original = value.defining_op if value else None
    if original is None or any(is_buffer(result.type) for result in original.results):
        return
    copy = b.block.append(original.clone())
    b.left -= len(copy.walk())
    b.show(copy.results)
    changed = b.chance.pick([op for op in copy.walk() if op.results])
    definition = DEFINITIONS[changed.name]
    if original.results[0] in b.fragile:
        b.fragile.update(copy.results)
    # Within a loop, a change could make it endless.
    if definition.signature is None or any(
        op.name in ("scf.while", "cf.br", "cf.cond_br") for op in copy.walk()
    ):
        return
    if b.chance.odds(0.4) and len(changed.operands) == 2 and Trait.COMMUTATIVE in definition.traits:
        changed.set_operands(reversed(changed.operands))
    elif b.chance.odds(0.3) and definition.options:
        changed.properties = parse_properties(_options(b, definition)[0])
        b.fragile.update(copy.results)


def converted(b: Builder, value: Value, type: Type) -> Value | None:
    """`value` as another scalar type, if one allowed cast does that without making poison."""
    source = value.type
    if source is type:
        return value
    if not is_integer(source) or isinstance(type, ShapedType):
        return None
    if not is_integer(type):
        name = None if source is INDEX else "arith.sitofp"
    elif INDEX in (source, type):
        name = "arith.index_cast"
    else:
        name = "arith.extsi" if width_of(type) > width_of(source) else "arith.trunci"
    return b.make(name, [value], type, shown=False) if name and b.allows(name) else None
