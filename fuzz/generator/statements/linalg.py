"""`linalg`, on tensors and on buffers."""

from collections.abc import Callable, Sequence

from fuzz.generator.builder import Builder, is_buffer
from fuzz.generator.signatures import is_float
from fuzz.generator.statements.buffers import allocate
from fuzz.generator.statements.flow import accumulated, outcomes
from fuzz.generator.statements.registry import statement
from fuzz.generator.statements.scalar import converted
from fuzz.generator.statements.slices import draw_type, of_kind, reshaped, shape_of, shaped_value
from fuzz.generator.statements.spelling import affine_map, array, dims, listed, segments
from ircore import Value
from ircore.types import I1, INDEX, ShapedKind, ShapedType, Type, element_type

Body = Callable[[Sequence[Value]], Sequence[Value]]
Operand = tuple[Value, Sequence[object]]
"""A value, and the subscripts at which the loops read or write it."""

_ARITHMETIC = {
    "linalg.add": ("arith.addi", "arith.addf"),
    "linalg.sub": ("arith.subi", "arith.subf"),
    "linalg.mul": ("arith.muli", "arith.mulf"),
    "linalg.max": ("arith.maxsi", "arith.maximumf"),
    "linalg.min": ("arith.minsi", "arith.minimumf"),
}
_CONTRACTIONS = {
    "linalg.matmul": ((0, 2), (2, 1), (0, 1)),
    "linalg.batch_matmul": ((0, 1, 3), (0, 3, 2), (0, 1, 2)),
    "linalg.matvec": ((0, 1), (1,), (0,)),
    "linalg.vecmat": ((1,), (1, 0), (0,)),
    "linalg.dot": ((0,), (0,), ()),
}
"""For each operand, the loops that index it; the last loop is the reduction."""


def _structured(
    b: Builder, name: str, inputs: Sequence[Value], outputs: Sequence[Value], properties: str, body: Body
) -> None:
    """The generic form spells out the body of a named op too."""
    with b.nested([element_type(value.type) for value in (*inputs, *outputs)], trips=6) as (
        region,
        arguments,
    ):
        b.emit("linalg.yield", body(arguments))
    results = [value.type for value in outputs if not is_buffer(value.type)]
    b.emit(name, [*inputs, *outputs], results, properties, [region])


def generic(
    b: Builder, inputs: Sequence[Operand], outputs: Sequence[Operand], iterators: Sequence[str], body: Body
) -> None:
    maps = listed(affine_map(len(iterators), subscripts) for _, subscripts in (*inputs, *outputs))
    kinds = listed(f"#linalg.iterator_type<{kind}>" for kind in iterators)
    properties = (
        f"indexing_maps = [{maps}], iterator_types = [{kinds}], {segments(len(inputs), len(outputs))}"
    )
    _structured(
        b, "linalg.generic", [value for value, _ in inputs], [value for value, _ in outputs], properties, body
    )


def drawn_body(b: Builder, rank: int, output_count: int, reads_outputs: bool) -> Body:
    """Scalar statements on the elements, the loop indices, and values from outside."""

    def body(arguments: Sequence[Value]) -> Sequence[Value]:
        totals = arguments[-output_count:]
        b.hide_from(b.scope_start)
        b.show(b.chance.shuffled(arguments[:-output_count]))
        if rank and b.chance.odds(0.2) and b.allows("linalg.index"):
            index = b.make("linalg.index", (), INDEX, f"dim = {b.chance.below(rank)} : i64")
            b.show(filter(None, [converted(b, index, totals[0].type)]))
        b.fill(b.chance.pick((1, 1, 2, 0, 3)), pure=True)
        if reads_outputs:
            return [accumulated(b, total) for total in totals]
        values = outcomes(b, [total.type for total in totals])
        return [
            accumulated(b, value) if value is values[0] and _more(b, values) else value for value in values
        ]

    return body


def _more(b: Builder, values: Sequence[Value]) -> bool:
    """Whether something that the body has is still lost."""
    return any(leaf not in values for leaf in b.leaves()) and not b.chance.odds(0.25)


def _destination(b: Builder, type: ShapedType, is_read: bool) -> Value:
    """A buffer is new, so that it overlaps no input."""
    if type.kind == "memref":
        return allocate(b, type)
    if not is_read and b.chance.odds(0.6) and b.allows("tensor.empty"):
        return b.make("tensor.empty", (), type, shown=False)
    return b.operand(type)


def input_for(b: Builder, kind: ShapedKind, extents: Sequence[int], element: Type) -> Operand:
    """An operand that is read as it is, transposed, broadcast, or through a sliding window."""
    chance, loops = b.chance, list(range(len(extents)))
    style = chance.below(10)
    if style == 9:
        return b.operand(element), ()
    if style >= 5:
        loops = chance.sample(loops, len(loops) - (style >= 7 and len(loops) > 1))
    subscripts: list[object] = [*dims(loops)]
    shape = [extents[loop] for loop in loops]
    if style == 4 and len(loops) > 1:
        subscripts[:2], shape[:2] = ["d0 + d1"], [shape[0] + shape[1] - 1]
    elif style == 3:
        place = chance.between(0, len(loops))
        subscripts.insert(place, 0)
        shape.insert(place, 1)
    return b.operand(ShapedType(kind, shape, element)), subscripts


def _drawn_generic(b: Builder, kind: ShapedKind, reduces: bool) -> None:
    chance = b.chance
    first = b.recent(of_kind(kind, range(1, 4)), reach=10) or b.operand(draw_type(b, kind))
    shape, element = shape_of(first), element_type(first.type)
    order = chance.shuffled(range(len(shape))) if chance.odds(0.3) else list(range(len(shape)))
    extents = [shape[order.index(loop)] for loop in range(len(shape))]
    reduced = chance.sample(range(len(shape)), chance.between(1, len(shape))) if reduces else []
    if len(extents) < 3 and chance.odds(0.15):
        extents.append(chance.between(1, 2))
    inputs: list[Operand] = [(first, dims(order))]
    inputs += [input_for(b, kind, extents, element) for _ in range(chance.pick((0, 1, 1, 2)))]
    kept = [loop for loop in range(len(extents)) if loop not in reduced]
    reads_outputs = reduces or chance.odds(0.15)
    outputs: list[Operand] = []
    for _ in range(1 + chance.odds(0.15)):
        loops = chance.shuffled(kept) if chance.odds(0.25) else kept
        type = ShapedType(
            kind, [extents[loop] for loop in loops], b.scalar_type() if chance.odds(0.2) else element
        )
        outputs.append((_destination(b, type, reads_outputs), dims(loops)))
    iterators = ["reduction" if loop in reduced else "parallel" for loop in range(len(extents))]
    inputs = chance.shuffled(inputs)
    generic(b, inputs, outputs, iterators, drawn_body(b, len(extents), len(outputs), reads_outputs))


@statement("linalg.generic", cost=4, nests=True)
def elementwise(b: Builder) -> None:
    _drawn_generic(b, "tensor", reduces=False)


@statement("linalg.generic/reduction", cost=4, nests=True)
def reduction(b: Builder) -> None:
    _drawn_generic(b, "tensor", reduces=True)


@statement("linalg.generic/buffers", cost=7, nests=True)
def on_buffers(b: Builder) -> None:
    _drawn_generic(b, "memref", reduces=b.chance.odds(0.4))


@statement("linalg.generic/scalars", cost=5, nests=True)
def on_rank_zero(b: Builder) -> None:
    type = ShapedType("tensor", (), b.scalar_type())

    def boxed() -> Value:
        return b.recent(lambda other: other is type) or b.make(
            "tensor.from_elements", [b.operand(type.element)], type
        )

    inputs = [(boxed(), ()) for _ in range(b.chance.between(1, 2))]
    reads = b.chance.odds(0.2)
    generic(
        b, inputs, [(boxed() if reads else _destination(b, type, False), ())], [], drawn_body(b, 0, 1, reads)
    )
    b.make("tensor.extract", [b.visible[-1]], type.element)


def _arithmetic(b: Builder, name: str, left: Value, right: Value) -> Value:
    return b.combine(_ARITHMETIC[name][is_float(left.type)], left, right)


def _number_type(b: Builder) -> Type:
    """Named ops mean something else on `i1`."""
    return b.scalar_type(lambda type: type is not I1, INDEX)


def _contraction_operands(b: Builder, loops: Sequence[Sequence[int]]) -> list[Value]:
    extents, element = [b.chance.pick((2, 1, 2, 3)) for _ in range(4)], _number_type(b)
    return [b.operand(ShapedType("tensor", [extents[loop] for loop in each], element)) for each in loops]


@statement("linalg.{matmul,batch_matmul,matvec,vecmat,dot}", cost=4, nests=True)
def contraction(b: Builder, name: str) -> None:
    loops = _CONTRACTIONS[name]
    *inputs, output = _contraction_operands(b, loops)
    properties = segments(2, 1)
    if name.endswith("matmul"):
        properties += (
            f", indexing_maps = [{listed(affine_map(len(loops[0]) + 1, dims(each)) for each in loops)}]"
        )

    def body(arguments: Sequence[Value]) -> Sequence[Value]:
        left, right, total = arguments
        return [_arithmetic(b, "linalg.add", total, _arithmetic(b, "linalg.mul", left, right))]

    _structured(b, name, inputs, [output], properties, body)


@statement("linalg.generic/contraction", cost=4, nests=True)
def nearly_a_contraction(b: Builder) -> None:
    """A contraction written as a generic op, or one that departs from it in its maps or its body."""
    chance = b.chance
    loops = [
        chance.shuffled(each) if chance.odds(0.2) else each
        for each in chance.pick([*_CONTRACTIONS.values()][:3])
    ]
    *inputs, output = zip(_contraction_operands(b, loops), map(dims, loops))

    def perhaps_changed(value: Value) -> Value:
        if not chance.odds(0.2):
            return value
        b.show([value])
        b.fill(1, pure=True)
        return b.visible[-1] if b.visible[-1].type is value.type else value

    def step(usual: str, *operands: Value) -> Value:
        name = chance.pick([*_ARITHMETIC]) if chance.odds(0.1) else usual
        return perhaps_changed(_arithmetic(b, name, *chance.shuffled(operands)))

    def body(arguments: Sequence[Value]) -> Sequence[Value]:
        left, right, total = map(perhaps_changed, arguments)
        return [step("linalg.add", total, step("linalg.mul", left, right))]

    generic(b, inputs, [output], [*["parallel"] * len(loops[2]), "reduction"], body)


@statement("linalg.{add,sub,mul,max,min}", cost=3, nests=True)
def named_elementwise(b: Builder, name: str) -> None:
    type = ShapedType("tensor", b.chance.pick(b.palette.shapes), _number_type(b))
    inputs, output = [b.operand(type), b.operand(type)], _destination(b, type, is_read=False)
    _structured(b, name, inputs, [output], segments(2, 1), lambda values: [_arithmetic(b, name, *values[:2])])


def _first(arguments: Sequence[Value]) -> Sequence[Value]:
    return arguments[:1]


@statement("linalg.{fill,copy}", cost=3, nests=True)
def fill(b: Builder, name: str) -> None:
    type = draw_type(b, "tensor")
    source = b.operand(type.element if name == "linalg.fill" else type)
    _structured(b, name, [source], [_destination(b, type, is_read=False)], segments(1, 1), _first)


@statement("linalg.transpose", cost=3, nests=True)
def transpose(b: Builder) -> None:
    source = shaped_value(b, "tensor")
    order = b.chance.shuffled(range(len(shape_of(source)))[::-1])
    output = _destination(b, reshaped(source, [shape_of(source)[dim] for dim in order]), is_read=False)
    _structured(b, "linalg.transpose", [source], [output], f"permutation = {array(order)}", _first)


@statement("linalg.broadcast", cost=3, nests=True)
def broadcast(b: Builder) -> None:
    source = b.recent(of_kind("tensor", range(3))) or b.operand(draw_type(b, "tensor"))
    shape = list(shape_of(source))
    added = b.chance.between(0, len(shape))
    shape.insert(added, b.chance.between(1, 2))
    output = _destination(b, reshaped(source, shape), is_read=False)
    _structured(b, "linalg.broadcast", [source], [output], f"dimensions = {array([added])}", _first)


@statement("linalg.reduce", cost=3, nests=True)
def reduce(b: Builder) -> None:
    source = shaped_value(b, "tensor")
    shape = shape_of(source)
    reduced = sorted(b.chance.sample(range(len(shape)), b.chance.between(1, len(shape))))
    output = b.operand(reshaped(source, [size for dim, size in enumerate(shape) if dim not in reduced]))
    name = b.chance.pick(("linalg.add", "linalg.mul", "linalg.max"))
    properties = f"dimensions = {array(reduced)}"
    _structured(
        b, "linalg.reduce", [source], [output], properties, lambda values: [_arithmetic(b, name, *values)]
    )
