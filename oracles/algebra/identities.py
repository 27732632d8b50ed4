"""Identities that are applied as terms are made.

They let two programs meet in the same term, which spares the solver. Each must hold for all
values. The operands of a commutative call arrive in order, a constant last.
"""

from typing import Any

from oracles.algebra.values import negate

COMMUTATIVE = {"__add__", "__mul__", "__and__", "__or__", "__xor__", "eq", "same", "fma", "and", "or"}
_ASSOCIATIVE = {"__add__", "__mul__", "__and__", "__or__", "__xor__"}
_SHIFTS = {"__lshift__", "__rshift__", "ashr"}


def simplified(method: str, arguments: tuple[Any, ...]) -> Any:
    """A simpler term for this call, or None."""
    if method in ("and", "or", "not"):
        return _logic(method, *arguments)
    if method == "when":
        return _selection(*arguments)
    if hasattr(arguments[0], "format"):
        return _real(method, *arguments)
    if method in ("unsigned_to", "signed_to"):
        return _resize(method, *arguments)
    if method == "as_real":
        return arguments[0].arguments[0] if arguments[0].method == "bits" else None
    return None if method == "to_real" else _integer(method, *arguments)


def _opposite(a: Any, b: Any) -> bool:
    return (a.method == "not" and a.arguments[0] is b) or (b.method == "not" and b.arguments[0] is a)


def _logic(method: str, a: Any, b: Any = None) -> Any:
    if method == "not":
        return a.arguments[0] if a.method == "not" else None
    if a is b:
        return a
    if _opposite(a, b):
        return method == "or"
    if b.method in ("and", "or") and a in b.arguments:
        return b if b.method == method else a
    if method == "or" and a.method == b.method == "and":  # two branches meet again
        for guard, condition in (a.arguments, a.arguments[::-1]):
            if guard in b.arguments and any(_opposite(condition, other) for other in b.arguments):
                return guard
    return None


def _selection(a: Any, condition: Any, b: Any) -> Any:
    if condition is True or a is b:
        return a
    if condition is False:
        return b
    if condition.method == "not":
        return b.when(condition.arguments[0], a)
    if condition.method in ("slt", "ult") and {a, b} == set(condition.arguments):  # a minimum or maximum
        low, high = condition.arguments
        if low.number > high.number:
            return b.when(getattr(high, condition.method)(low), a)
    if condition.method == "is_nan" and condition.arguments[0] is b and _is_constant(a, "nan"):
        return b
    if a.method == "when" and a.arguments[1] is condition:
        return a.arguments[0].when(condition, b)
    if b.method == "when" and b.arguments[1] is condition:
        return a.when(condition, b.arguments[2])
    return None


def _resize(method: str, a: Any, width: int) -> Any:
    if width == a.width:
        return a
    if width < a.width and method == "signed_to":
        return a.unsigned_to(width)
    if a.method in ("unsigned_to", "signed_to"):
        inner = a.arguments[0]
        if width < a.width or (inner.width < a.width and a.method in (method, "unsigned_to")):
            return getattr(inner, a.method)(width)
    return None


def _integer(method: str, a: Any, b: Any) -> Any:
    if a is b:
        table = {"__and__": a, "__or__": a, "eq": True, "ult": False, "slt": False}
        return a.like(0) if method in ("__sub__", "__xor__") else table.get(method)
    if method == "__sub__" and a.method == "__add__" and b in a.arguments:
        return a.arguments[a.arguments[0] is b]
    if method == "__sub__" and b.method == "__sub__" and b.arguments[0] is a:
        return b.arguments[1]
    constant = b.known
    if constant is None or a.known is not None:
        return None
    if method == "__sub__":
        return a + -constant
    if method in _ASSOCIATIVE and a.method == method and a.arguments[1].known is not None:
        return getattr(a.arguments[0], method)(getattr(a.arguments[1], method)(b))
    if method == "eq" and a.method == "when" and None not in (a.arguments[0].known, a.arguments[2].known):
        chosen, condition, other = a.arguments
        return condition if chosen is b else negate(condition) if other is b else False
    if constant == 0:
        if method in _SHIFTS or method in ("__add__", "__or__", "__xor__"):
            return a
        return {"__mul__": b, "__and__": b, "ult": False}.get(method)
    if constant == 1 and (method in ("__mul__", "udiv") or (method == "sdiv" and a.width > 1)):
        return a
    return {"__and__": a, "__or__": b}.get(method) if constant == (1 << a.width) - 1 else None


def _real(method: str, a: Any, b: Any = None, *_: Any) -> Any:
    if method == "bits":
        return a.arguments[0] if a.method == "as_real" else None
    if method == "__neg__":
        return a.arguments[0] if a.method == "__neg__" else None
    if method == "convert":
        widened = a.method == "convert" and a.arguments[0].format.width < a.format.width
        return a if a.format is b else a.arguments[0].convert(b) if widened else None
    if method in ("__mul__", "__truediv__") and a.method == b.method == "__neg__":
        return getattr(a.arguments[0], method)(b.arguments[0])
    if method in ("same", "lt") and a is b:
        return method == "same"
    neutral = {"__add__": "-0.0", "__sub__": "0.0", "__mul__": "1.0", "__truediv__": "1.0"}.get(method)
    return a if neutral and _is_constant(b, neutral) else None


def _is_constant(a: Any, text: str) -> bool:
    return bool(a.method == "constant" and repr(a.sample.lane(0)) == text)
