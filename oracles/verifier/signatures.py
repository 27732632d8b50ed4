"""Holds an op's types to the signature in its definition."""

from collections.abc import Sequence
from functools import lru_cache

from ircore import Operation, Type
from ircore.dialects import DEFINITIONS, OpDefinition, Signature, Trait
from ircore.ir import type_of
from ircore.types import I1, INDEX, FloatType, IntegerType, ShapedType, element_type, signature_text
from oracles.verifier.invalid import Invalid


def check_signature(op: Operation, definition: OpDefinition) -> None:
    types = tuple(map(type_of, op.operands + op.results))
    if rule := _broken_rule(op.name, len(op.operands), types):
        raise Invalid(op, rule, signature_text(types[: len(op.operands)], types[len(op.operands) :]))
    for option in definition.options:
        if option.required and op.attr(option.name) is None:
            raise Invalid(op, "a required attribute is missing", option.name)


@lru_cache(maxsize=8192)
def _broken_rule(name: str, operand_count: int, types: tuple[Type, ...]) -> str | None:
    """`types` are the operands', then the results'."""
    definition = DEFINITIONS[name]
    signature = definition.signature or Signature((), ())
    roles = signature.operands + signature.results
    if operand_count != len(signature.operands) or len(types) != len(roles):
        return "the number of operands or results is wrong"
    if any(type(element_type(each)) is Type for each in types):
        return None  # a type that irfuzz cannot look into
    if Trait.ELEMENTWISE in definition.traits:
        # One condition may choose between whole values.
        whole = name == "arith.select" and types[0] is I1
        if not _same_shape(types[1:] if whole else types):
            return "the shapes differ"
        if _is_memref(types[0]) and roles[-1] not in ("bits", "index-cast"):
            return "the op does not take memrefs"
        types = tuple(map(element_type, types))
    bound: dict[str, Type] = {}
    for role, each in zip(roles, types):
        # A signature says what is worth generating; MLIR is looser in two places.
        excused = (role == "fixed" and operand_count > 1 and each is INDEX) or (
            name.startswith("index.cast") and isinstance(each, IntegerType) and INDEX in types
        )
        if not (excused or _plays(role, each, types[0])):
            return "an operand or result has a type that the op does not take"
        if bound.setdefault(role, each) is not each:
            return "types that must be equal differ"
    return None


def _is_memref(candidate: Type) -> bool:
    return isinstance(candidate, ShapedType) and candidate.kind == "memref"


def _same_shape(types: Sequence[Type]) -> bool:
    shaped = [each for each in types if isinstance(each, ShapedType)]
    return not shaped or (
        len(shaped) == len(types)
        and len({(each.kind, len(each.shape)) for each in shaped}) == 1
        and all(len(set(sizes) - {None}) <= 1 for sizes in zip(*(each.shape for each in shaped)))
    )


def _plays(role: str, candidate: Type, first: Type) -> bool:
    signless = isinstance(candidate, IntegerType) and not candidate.signedness
    growth: int = getattr(candidate, "width", 0) - getattr(first, "width", 0)
    same_kind = signless if isinstance(first, IntegerType) else isinstance(candidate, FloatType)
    return {
        "int": signless or candidate is INDEX,
        "fixed": signless,
        "float": isinstance(candidate, FloatType),
        "bool": candidate is I1,
        "index": candidate is INDEX,
        "wider": same_kind and growth > 0,
        "narrower": same_kind and growth < 0,
        "bits": growth == 0 and (signless or isinstance(candidate, FloatType)),
        "index-cast": signless if first is INDEX else candidate is INDEX,
    }.get(role, True)
