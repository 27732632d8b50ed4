"""Integer ops of `arith`, `index` and `math`."""

from collections.abc import Callable, Sequence

from ircore import Operation
from ircore.attributes import DenseElementsAttr, FloatAttr, IntegerAttr, enum_cases
from ircore.dialects.scalar import INTEGER_PREDICATES
from oracles.algebra.values import Int, Truth, both, differ, either, negate, unless
from oracles.semantics.elementwise import Evaluation, meaning, run_elementwise
from oracles.semantics.machine import Machine, runs
from oracles.semantics.values import Datum, Scalar, Tensor, Unsupported, merge, scalars_of, with_scalars


@runs("arith.constant index.constant index.bool.constant")
def constant(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    value = op.attr("value")
    if isinstance(value, IntegerAttr):
        return [machine.world.constant(value.value, value.type)]
    if isinstance(value, FloatAttr):
        return [machine.world.constant(value.bits, value.type)]
    if isinstance(value, DenseElementsAttr) and value.type.kind != "memref":
        return [dense(machine, value)]
    raise Unsupported(f"this constant of type {op.result.type}")


def dense(machine: Machine, value: DenseElementsAttr) -> Tensor:
    scalars = {bits: machine.world.constant(bits, value.type.element) for bits in value.elements}
    return Tensor(tuple(size or 0 for size in value.type.shape), [scalars[bits] for bits in value.expanded()])


@runs("ub.poison")
def poison(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    if (kind := op.attr("value")) is not None and kind.text != "#ub.poison":
        raise Unsupported(kind.text)
    return [machine.poison(op.result.type)]


@runs("index.sizeof")
def sizeof(machine: Machine, op: Operation, _: list[Datum]) -> Sequence[Datum]:
    return [machine.index(machine.world.index_bits)]


def add_overflows(a: Int, b: Int) -> Truth:
    total = a + b
    return ((total ^ a) & (total ^ b)).is_negative()


def mul_overflows(a: Int, b: Int) -> Truth:
    return (a.signed_to(2 * a.width) * b.signed_to(2 * a.width)).ne((a * b).signed_to(2 * a.width))


@meaning("arith.addi index.add")
def add(op: Evaluation, a: Int, b: Int) -> Int:
    op.poison_if("nsw" in op.flags and add_overflows(a, b))
    op.poison_if("nuw" in op.flags and (a + b).ult(a))
    return a + b


@meaning("arith.subi index.sub")
def subtract(op: Evaluation, a: Int, b: Int) -> Int:
    op.poison_if("nsw" in op.flags and ((a ^ b) & (a ^ (a - b))).is_negative())
    op.poison_if("nuw" in op.flags and a.ult(b))
    return a - b


@meaning("arith.muli index.mul")
def multiply(op: Evaluation, a: Int, b: Int) -> Int:
    op.poison_if("nsw" in op.flags and mul_overflows(a, b))
    op.poison_if("nuw" in op.flags and multiply_unsigned(op, a, b)[1].ne(0))
    return a * b


@meaning("arith.addui_extended")
def add_with_carry(op: Evaluation, a: Int, b: Int) -> tuple[Int, Truth]:
    return a + b, (a + b).ult(a)


@meaning("arith.mului_extended")
def multiply_unsigned(op: Evaluation, a: Int, b: Int) -> tuple[Int, Int]:
    return a * b, ((a.unsigned_to(2 * a.width) * b.unsigned_to(2 * a.width)) >> a.width).unsigned_to(a.width)


@meaning("arith.mulsi_extended")
def multiply_signed(op: Evaluation, a: Int, b: Int) -> tuple[Int, Int]:
    return a * b, ((a.signed_to(2 * a.width) * b.signed_to(2 * a.width)) >> a.width).unsigned_to(a.width)


def _check_division(op: Evaluation, a: Int, b: Int, signed: bool) -> None:
    """A poison operand might be the very value that traps."""
    dividend, divisor = op.operands
    traps = either(divisor.poison, b.eq(0))
    if signed and (minus_one := b.eq(-1)) is not False:
        traps = either(traps, both(minus_one, either(dividend.poison, a.is_minimum())))
    op.machine.undefined_if(traps)
    op.machine.unsure_if(either(divisor.loose, signed and both(dividend.loose, b.eq(-1))))


@meaning("arith.divui index.divu")
def divide_unsigned(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=False)
    op.poison_if("exact" in op.flags and a.urem(b).ne(0))
    return a.udiv(b)


@meaning("arith.divsi index.divs")
def divide_signed(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=True)
    op.poison_if("exact" in op.flags and a.srem(b).ne(0))
    return a.sdiv(b)


@meaning("arith.remui index.remu")
def remainder_unsigned(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=False)
    return a.urem(b)


@meaning("arith.remsi index.rems")
def remainder_signed(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=True)
    return a.srem(b)


@meaning("arith.ceildivui index.ceildivu")
def ceil_divide_unsigned(op: Evaluation, a: Int, b: Int) -> Int:
    quotient = divide_unsigned(op, a, b)
    return (quotient + 1).when(a.urem(b).ne(0), quotient)


@meaning("arith.ceildivsi index.ceildivs")
def ceil_divide_signed(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=True)
    return ceil_divide(a, b)


@meaning("arith.floordivsi index.floordivs")
def floor_divide_signed(op: Evaluation, a: Int, b: Int) -> Int:
    _check_division(op, a, b, signed=True)
    return floor_divide(a, b)


def ceil_divide(a: Int, b: Int) -> Int:
    quotient = a.sdiv(b)
    return (quotient + 1).when(unless(a.srem(b).ne(0), differ(a.is_negative(), b.is_negative())), quotient)


def floor_divide(a: Int, b: Int) -> Int:
    quotient = a.sdiv(b)
    return (quotient - 1).when(both(a.srem(b).ne(0), differ(a.is_negative(), b.is_negative())), quotient)


def _check_shift(op: Evaluation, amount: Int) -> None:
    op.poison_if(amount.like(amount.width - 1).ult(amount))


@meaning("arith.shli index.shl")
def shift_left(op: Evaluation, a: Int, b: Int) -> Int:
    _check_shift(op, b)
    op.poison_if("nsw" in op.flags and (a << b).ashr(b).ne(a))
    op.poison_if("nuw" in op.flags and ((a << b) >> b).ne(a))
    return a << b


@meaning("arith.shrui index.shru arith.shrsi index.shrs")
def shift_right(op: Evaluation, a: Int, b: Int) -> Int:
    _check_shift(op, b)
    op.poison_if("exact" in op.flags and ((a >> b) << b).ne(a))
    return a >> b if "shru" in op.name else a.ashr(b)


meaning("arith.andi index.and")(lambda op, a, b: a & b)
meaning("arith.ori index.or")(lambda op, a, b: a | b)
meaning("arith.xori index.xor")(lambda op, a, b: a ^ b)
meaning("arith.maxsi index.maxs")(lambda op, a, b: b.when(a.slt(b), a))
meaning("arith.maxui index.maxu")(lambda op, a, b: b.when(a.ult(b), a))
meaning("arith.minsi index.mins")(lambda op, a, b: a.when(a.slt(b), b))
meaning("arith.minui index.minu")(lambda op, a, b: a.when(a.ult(b), b))
meaning("arith.extsi arith.index_cast index.casts")(lambda op, a: a.signed_to(op.result_width))
meaning("arith.extui arith.index_castui index.castu")(lambda op, a: a.unsigned_to(op.result_width))
meaning("math.absi")(lambda op, a: abs(a))


@meaning("arith.trunci")
def truncate(op: Evaluation, a: Int) -> Int:
    result = a.unsigned_to(op.result_width)
    op.poison_if("nsw" in op.flags and result.signed_to(a.width).ne(a))
    op.poison_if("nuw" in op.flags and result.unsigned_to(a.width).ne(a))
    return result


_COMPARISONS: dict[str, Callable[[Int, Int], Truth]] = {
    "eq": lambda a, b: a.eq(b),
    "ne": lambda a, b: a.ne(b),
    "slt": lambda a, b: a.slt(b),
    "sle": lambda a, b: negate(b.slt(a)),
    "sgt": lambda a, b: b.slt(a),
    "sge": lambda a, b: negate(a.slt(b)),
    "ult": lambda a, b: a.ult(b),
    "ule": lambda a, b: negate(b.ult(a)),
    "ugt": lambda a, b: b.ult(a),
    "uge": lambda a, b: negate(a.ult(b)),
}


@meaning("arith.cmpi")
def compare(op: Evaluation, a: Int, b: Int) -> Truth:
    return _COMPARISONS[INTEGER_PREDICATES[op.op.require("predicate", IntegerAttr).value]](a, b)


meaning("index.cmp")(lambda op, a, b: _COMPARISONS[enum_cases(op.op.attr("pred"))[0]](a, b))


@meaning("arith.select")
def select_element(op: Evaluation, condition: Int, *_: object) -> Scalar:
    result: Scalar = _select(*op.operands)
    return result


@runs("arith.select")
def select(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    return [_select(*operands)] if type(operands[0]) is Scalar else run_elementwise(machine, op, operands)


def _select(condition: Scalar, chosen: Datum, other: Datum) -> Datum:
    """The operand that is not chosen may be poison."""
    result = merge(condition.value.eq(1), chosen, other)
    if condition.poison is False and condition.loose is False:
        return result
    marked = (
        Scalar(x.value, either(x.poison, condition.poison), either(x.loose, condition.loose), x.nan)
        for x in scalars_of(result)
    )
    return with_scalars(result, marked)


@meaning("math.ctpop")
def count_ones(op: Evaluation, a: Int) -> Int:
    """Add neighbouring fields, doubling their width each time."""
    field = 1
    while field < a.width:
        low_halves = sum(((1 << field) - 1) << start for start in range(0, a.width, 2 * field))
        a = (a & low_halves) + ((a >> field) & low_halves)
        field *= 2
    return a


@meaning("math.cttz")
def count_trailing_zeros(op: Evaluation, a: Int) -> Int:
    return count_ones(op, ~a & (a - 1))


@meaning("math.ctlz")
def count_leading_zeros(op: Evaluation, a: Int) -> Int:
    for step in range((a.width - 1).bit_length()):
        a |= a >> (1 << step)
    return count_ones(op, ~a)


@meaning("math.ipowi")
def power(op: Evaluation, base: Int, exponent: Int) -> Int:
    """A negative exponent divides 1 by the power, as the lowering to functions does."""
    base_operand, exponent_operand = op.operands
    divides = either(exponent.is_negative(), exponent_operand.poison)
    op.undefined_if(both(divides, either(base.eq(0), base_operand.poison)))
    result, square = base.like(1), base
    for bit in range(base.width if exponent.known is None else exponent.known.bit_length()):
        result = (result * square).when(((exponent >> bit) & 1).eq(1), result)
        square *= square
    return result.when(either(negate(exponent.is_negative()), abs(base).eq(1)), 0)
