"""Lifts the meaning of an op on plain numbers to poison, fastmath flags, tensors and vectors."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from ircore import DictionaryAttr, Operation, Type
from ircore.attributes import enum_cases
from ircore.dialects import DEFINITIONS
from ircore.dialects.definition import expand_names
from ircore.dialects.scalar import FASTMATH
from ircore.float_formats import FloatFormat, Specials
from ircore.types import FloatType, element_type
from oracles.algebra.floats import Float, is_nan_pattern
from oracles.algebra.values import Int, Real, Truth, any_of, both, either, negate
from oracles.semantics.machine import MEANINGS, Machine
from oracles.semantics.values import Datum, Scalar, Tensor, Unsupported

F = TypeVar("F", bound=Callable[..., Any])

PERMISSIONS = frozenset({"reassoc", "contract", "arcp", "afn"})
_FAST = PERMISSIONS | {"nnan", "ninf", "nsz"}
_FLAGS = _FAST | {"none", "nsw", "nuw", "exact"}
_NONE: frozenset[str] = frozenset()
_ONLY_SCALARS = {Scalar}

SCALAR_MEANINGS: dict[str, Callable[..., Any]] = {}


class Evaluation:
    """One application of an op to scalars. A meaning reports poison and undefined behaviour here."""

    __slots__ = ("flags", "loose", "machine", "name", "near", "op", "operands", "poison")

    def __init__(
        self, machine: Machine, op: Operation, name: str, flags: frozenset[str], operands: Sequence[Scalar]
    ) -> None:
        self.machine, self.op, self.name, self.flags, self.operands = machine, op, name, flags, operands
        poison = loose = False
        for operand in operands:
            if operand.poison is not False:
                poison = either(poison, operand.poison)
            if operand.loose is not False:
                loose = either(loose, operand.loose)
        self.poison: Truth = poison
        self.loose: Truth = loose
        self.near: Truth = False

    @property
    def result_type(self) -> Type:
        return element_type(self.op.results[0].type)

    @property
    def result_width(self) -> int:
        return self.machine.world.width(self.result_type)

    @property
    def result_format(self) -> FloatFormat:
        if not isinstance(self.result_type, FloatType):
            raise Unsupported(f"the type {self.result_type}")
        return self.result_type.format

    def poison_if(self, condition: Truth) -> None:
        self.poison = either(self.poison, condition)

    def undefined_if(self, condition: Truth) -> None:
        self.machine.undefined_if(condition)
        self.machine.unsure_if(self.loose)

    def open_if(self, condition: Truth) -> None:
        """On these inputs other results are right too."""
        self.loose = either(self.loose, condition)

    def either_zero(self, x: Float, condition: Truth, *options: Float) -> Float:
        """`x`, but on `condition` a zero of either sign."""
        if condition is False:
            return x
        self.open_if(condition)
        candidates = [option.real for option in options or (x, x.like(0.0), x.like(-0.0))]
        chosen = Float(self.machine.choose("zero", [abs(x.real), *self._key()], candidates), x.format)
        return chosen.when(both(condition, chosen.is_zero()), x)

    def unspecified(self, x: Float, *others: Float, permits: frozenset[str] = _NONE) -> Float:
        """`x` or `others`, or a value that only the same op on the same operands is sure to allow."""
        kind = self.name, x.format, self.op.attr("roundingmode"), x.real.format
        options: list[Real] = [option.real for option in (x, *others)]
        return Float(self.machine.choose(kind, self._key(), options, permits), x.format)

    def _key(self) -> list[Any]:
        return [x.value.real if type(x.value) is Float else x.value for x in self.operands]

    def with_nan(self, x: Float, bits: Scalar | None) -> Scalar:
        """For the ops that only touch the sign: should `x` be NaN, its bits are not open."""
        result = self._float(x)
        result.nan = result.nan if self.flags & PERMISSIONS else bits
        return result

    def run(self) -> list[Scalar]:
        values = [operand.value for operand in self.operands]
        if self.flags and self.flags & _FAST:
            values = [self._fast_operand(value) if type(value) is Float else value for value in values]
        outcome = SCALAR_MEANINGS[self.name](self, *values)
        if isinstance(outcome, Int):
            return [Scalar(outcome, self.poison, self.loose)]
        return list(map(self._scalar, outcome)) if type(outcome) is tuple else [self._scalar(outcome)]

    def _scalar(self, value: Any) -> Scalar:
        if isinstance(value, Int):
            return Scalar(value, self.poison, self.loose)
        if type(value) is Float:
            return self._float(value)
        if type(value) is Scalar:
            return value
        return Scalar(self.machine.algebra.integer(1, 1).when(value, 0), self.poison, self.loose)

    def _fast_operand(self, x: Float) -> Float:
        self._promise(x)
        if "nsz" in self.flags and self.name in ("arith.divf", "math.copysign", "math.atan2"):
            return self.either_zero(x, x.is_zero())  # elsewhere it shows only as the sign of a zero result
        return x

    def _promise(self, x: Float) -> None:
        self.poison_if(
            any_of([x.is_nan()] * ("nnan" in self.flags) + [x.is_infinite()] * ("ninf" in self.flags))
        )

    def _float(self, x: Float) -> Scalar:
        if x.format.specials is Specials.NONE or not x.format.signed:
            # The format has no such value, and MLIR does not say what comes in its place.
            homeless = x.is_nan() if x.format.signed else negate(x.like(0.0).lt(x))
            self.open_if(homeless)
            x = self.unspecified(x.like(0.0 if x.format.signed else math.nan)).when(homeless, x)
        if self.flags & _FAST:
            x = self._fast_result(x)
        nan = self._open_nan(x.format) if self.machine.world.tracks_nan_bits else None
        return Scalar(x, self.poison, self.loose, nan, self.near)

    def _fast_result(self, x: Float) -> Float:
        if permits := self.flags & PERMISSIONS:
            alone = permits == {"contract"} and not self.machine.contracted and self.name != "math.fma"
            self.open_if(not alone)
            self.near = both(self.near, alone)
            x = self.unspecified(x, *self._contracted(), permits=permits)
        self._promise(x)
        if "nsz" in self.flags and x.format.specials is not Specials.NAN_NEGATIVE_ZERO:
            x = self.either_zero(x, x.is_zero())
        return x

    def _contracted(self) -> list[Float]:
        """With `contract` on both, `extf(truncf x)` may be `x`."""
        inner = self.op.operands[0].defining_op if self.name == "arith.extf" else None
        if inner and inner.name == "arith.truncf" and "contract" in self.flags & flags_of(inner):
            original = self.machine.values.get(inner.operands[0])
            if inner.operands[0].type is self.op.results[0].type and type(original) is Scalar:
                return [original.value]
        return []

    def _open_nan(self, format: FloatFormat) -> Scalar:
        usual = self.machine.algebra.integer(format.nan_bits or 0, format.width)
        passed_on = [x.nan.value for x in self.operands if x.nan and x.value.format is format]
        bits = self.machine.choose(("nan", format), self._key(), [*passed_on, usual])
        return Scalar(bits.when(is_nan_pattern(bits, format), usual), loose=True)


def flags_of(op: Operation) -> frozenset[str]:
    return (
        _flags(op.name, op.properties, op.attributes)
        if op.properties.entries or op.attributes.entries
        else _NONE
    )


@lru_cache(maxsize=4096)
def _flags(name: str, properties: DictionaryAttr, attributes: DictionaryAttr) -> frozenset[str]:
    entries = {**attributes, **properties}
    flags = {*enum_cases(entries.get("overflowFlags")), *enum_cases(entries.get(FASTMATH.name))}
    flags |= {"exact"} if "isExact" in entries else set()
    if "fast" in flags:
        flags = flags - {"fast"} | _FAST
    if name.startswith(("arith.", "index.", "math.")):  # a newer MLIR's flag may change the meaning
        known = {option.name for option in DEFINITIONS[name].options}
        for unknown in (properties.keys() - known) | (flags - _FLAGS):
            raise Unsupported(f"'{unknown}' on {name}")
    return frozenset(flags - {"none"})


def apply(
    machine: Machine, op: Operation, name: str, *operands: Scalar, flags: frozenset[str] = _NONE
) -> Scalar:
    """The scalar op `name`, as a step in the meaning of `op`."""
    return Evaluation(machine, op, name, flags, operands).run()[0]


def run_elementwise(machine: Machine, op: Operation, operands: list[Datum]) -> Sequence[Datum]:
    flags = flags_of(op)
    if _ONLY_SCALARS.issuperset(map(type, operands)):
        results: list[Any] = Evaluation(machine, op, op.name, flags, operands).run()
    else:
        results = _run_on_shaped(machine, op, flags, operands)
    if "contract" in flags:
        machine.contracted = True
    return results


def _run_on_shaped(
    machine: Machine, op: Operation, flags: frozenset[str], operands: list[Datum]
) -> list[Tensor]:
    shaped = [operand for operand in operands if type(operand) is not Scalar]
    first = shaped[0]
    if type(first) is not Tensor:
        raise Unsupported(f"{op.name} on a memref")
    if any(operand.shape != first.shape for operand in shaped):
        machine.undefined_if(True)
        return [machine.poison_tensor(first.shape, element_type(result.type)) for result in op.results]
    columns = [x.elements if type(x) is Tensor else [x] * len(first.elements) for x in operands]
    rows = [Evaluation(machine, op, op.name, flags, row).run() for row in zip(*columns)]
    return [Tensor(first.shape, [row[i] for row in rows]) for i in range(len(op.results))]


def meaning(names: str) -> Callable[[F], F]:
    """Give a meaning to elementwise ops.

    The function takes an `Evaluation`, then an `Int` or `Float` for each operand. It gives an
    `Int`, a `Float` or a truth, or a tuple of them. A poison operand makes the results poison.
    """

    def register(function: F) -> F:
        for name in expand_names(names):
            SCALAR_MEANINGS[name], MEANINGS[name] = function, run_elementwise
        return function

    return register
