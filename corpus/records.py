"""Dataclasses from JSON or TOML, with every type checked: files on disk may have been edited or damaged."""

import dataclasses
import json
import math
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")

FORMAT = 1
"""The version of every file in a campaign's folder."""

_field_types = cache(get_type_hints)


def read_record(path: Path) -> dict[str, object]:
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name} is not JSON: {error}") from None
    version = record.get("format") if isinstance(record, dict) else None
    if version != FORMAT:
        raise ValueError(f"{path.name} has format {version!r:.20}, and this irfuzz reads format {FORMAT}")
    return dict(record)


def decode(kind: type[T], data: object, where: str = "the top level") -> T:
    """Raises ValueError for data of another shape. Unknown keys are ignored, so a format can grow."""
    return cast(T, _decode(kind, data, where))


def _decode(kind: Any, data: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):  # only ever `X | None`
        return None if data is None else _decode(arguments[0], data, where)
    if dataclasses.is_dataclass(kind) and isinstance(data, dict):
        return _decode_fields(kind, data, where)
    if origin in (list, tuple) and isinstance(data, list):
        kinds = arguments[:1] * len(data) if origin is list or ... in arguments else arguments
        if len(kinds) == len(data):
            return origin(_decode(kind, item, where) for kind, item in zip(kinds, data))
    if origin is dict and isinstance(data, dict):
        return {key: _decode(arguments[1], value, f"'{key}'") for key, value in data.items()}
    if origin is Literal and data in arguments:
        return data
    if kind is float and type(data) in (int, float) and math.isfinite(data):
        return data
    if (
        origin is None
        and kind is not float
        and isinstance(data, kind)
        and (kind is bool) == (type(data) is bool)
    ):
        return data
    raise ValueError(f"{where} cannot be {data!r:.60}")


def _decode_fields(kind: Any, data: dict[str, Any], where: str) -> Any:
    types = _field_types(kind)
    for field in dataclasses.fields(kind):
        required = field.default is field.default_factory is dataclasses.MISSING
        if required and field.name not in data:
            raise ValueError(f"{where} lacks '{field.name}'")
    return kind(**{name: _decode(types[name], data[name], f"'{name}'") for name in types if name in data})
