"""The types at which an op of the table can be used."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ircore.dialects import Signature
from ircore.types import I1, INDEX, FloatType, IntegerType, Type


class Instance(NamedTuple):
    operands: tuple[Type, ...]
    results: tuple[Type, ...]


def is_integer(type: Type) -> bool:
    return type is INDEX or isinstance(type, IntegerType)


def is_index(type: Type) -> bool:
    return type is INDEX


def is_float(type: Type) -> bool:
    return isinstance(type, FloatType)


@lru_cache(maxsize=4096)
def instances(signature: Signature, types: tuple[Type, ...]) -> tuple[Instance, ...]:
    """Every way to give the roles of `signature` scalar types from `types`. `i1` is always at hand."""
    roles = list(dict.fromkeys(signature.operands + signature.results))
    found = []
    for chosen in product(*[(I1,) if role == "bool" else types for role in roles]):
        if all(_fits(role, type, chosen[0]) for role, type in zip(roles, chosen)):
            bound = dict(zip(roles, chosen)).__getitem__
            found.append(
                Instance(tuple(map(bound, signature.operands)), tuple(map(bound, signature.results)))
            )
    return tuple(found)


def _fits(role: str, type: Type, first: Type) -> bool:
    match role:
        case "int":
            return is_integer(type)
        case "fixed":
            return isinstance(type, IntegerType)
        case "float":
            return is_float(type)
        case "index":
            return type is INDEX
        case "index-cast":
            return is_integer(type) and (type is INDEX) != (first is INDEX)
        case "wider" | "narrower" | "bits":
            if not isinstance(type, IntegerType | FloatType) or not isinstance(
                first, IntegerType | FloatType
            ):
                return False
            if role == "bits":
                return type.width == first.width and type is not first
            grows = type.width - first.width
            return is_float(type) == is_float(first) and (grows > 0 if role == "wider" else grows < 0)
    return True
