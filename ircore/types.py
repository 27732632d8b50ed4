"""Types. They are immutable and shared, so equal types are the same object: compare them with `is`."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, cast
from weakref import WeakValueDictionary

from ircore.float_formats import FORMATS, FloatFormat

_shared: WeakValueDictionary[tuple[type, str], "Type"] = WeakValueDictionary()


class Type:
    """A type, known by its text. A type that irfuzz has no class for is a plain `Type`."""

    text: str
    _arguments: tuple[Any, ...]

    def __new__(cls, text: str) -> Self:
        return cls._share(text, (text,))

    @classmethod
    def _share(cls, text: str, arguments: tuple[Any, ...], **fields: object) -> Self:
        found = _shared.get((cls, text))
        if found is None:
            found = _shared[cls, text] = object.__new__(cls)
            vars(found).update(fields, text=text, _arguments=arguments)
        return cast(Self, found)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("types are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return self.text


class IntegerType(Type):
    width: int
    signedness: str
    """`s` or `u`; empty for the signless integers that `arith` works on."""

    def __new__(cls, width: int, signedness: str = "") -> Self:
        return cls._share(f"{signedness}i{width}", (width, signedness), width=width, signedness=signedness)


class IndexType(Type):
    def __new__(cls) -> Self:
        return cls._share("index", ())


class FloatType(Type):
    format: FloatFormat
    width: int

    def __new__(cls, name: str) -> Self:
        return cls._share(name, (name,), format=FORMATS[name], width=FORMATS[name].width)


ShapedKind = Literal["tensor", "vector", "memref"]


class ShapedType(Type):
    """A ranked tensor, fixed-length vector or ranked memref."""

    kind: ShapedKind
    shape: tuple[int | None, ...]
    """None stands for `?`."""
    element: Type
    extras: tuple[str, ...]
    """The text of the layout, memory space or encoding."""

    def __new__(
        cls, kind: ShapedKind, shape: Iterable[int | None], element: Type, extras: Sequence[str] = ()
    ) -> Self:
        shape, extras = tuple(shape), tuple(extras)
        sizes = "".join("?x" if size is None else f"{size}x" for size in shape)
        text = f"{kind}<{sizes}{', '.join((element.text, *extras))}>"
        return cls._share(
            text, (kind, shape, element, extras), kind=kind, shape=shape, element=element, extras=extras
        )

    @property
    def count(self) -> int | None:
        """The number of elements, if the shape is static."""
        return None if None in self.shape else math.prod(cast(tuple[int, ...], self.shape))


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __new__(cls, inputs: Iterable[Type], results: Iterable[Type]) -> Self:
        inputs, results = tuple(inputs), tuple(results)
        return cls._share(signature_text(inputs, results), (inputs, results), inputs=inputs, results=results)


def signature_text(inputs: Iterable[Type], results: Sequence[Type]) -> str:
    left = ", ".join([type.text for type in inputs])
    if len(results) == 1 and type(results[0]) is not FunctionType:
        return f"({left}) -> {results[0].text}"
    return f"({left}) -> ({', '.join([type.text for type in results])})"


def element_type(type: Type) -> Type:
    """The element of a shaped type; any other type itself."""
    return type.element if isinstance(type, ShapedType) else type


def with_element(type: Type, element: Type) -> Type:
    """`element`, in the shape of `type`."""
    return (
        ShapedType(type.kind, type.shape, element, type.extras) if isinstance(type, ShapedType) else element
    )


INDEX = IndexType()
I1, I8, I16, I32, I64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
BF16, F16, F32, F64 = (FloatType(name) for name in ("bf16", "f16", "f32", "f64"))
