"""What the user, and the tool under test, ask of the generator."""

from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property

from fuzz.generator.deck import statement_names
from fuzz.generator.signatures import instances, is_float, is_integer
from fuzz.generator.statements.registry import WRITTEN, main_op
from ircore import InputError, ParseError, Type, parse_type
from ircore.dialects import DEFINITIONS
from ircore.float_formats import FORMATS
from ircore.types import INDEX, FloatType, IntegerType, ShapedType, element_type

MAX_SIZE = 1_000_000
MAX_ELEMENTS = 256
MAX_WIDTH = 4096
ALL_TYPES: tuple[Type, ...] = (
    *(IntegerType(width) for width in (1, 2, 3, 4, 5, 7, 8, 13, 16, 24, 32, 33, 48, 64, 65, 128)),
    INDEX,
    *map(FloatType, FORMATS),
)


@dataclass(frozen=True)
class Options:
    size: int | None = None
    """About this many ops a program; by default most are tiny."""
    ops: tuple[str, ...] = ()
    """Op names, dialect names or globs. Ops that these cannot do without, such as constants, come too."""
    types: tuple[str, ...] = ()
    unsupported: frozenset[str] = frozenset()
    """What the tool under test lacks: statements, `op:attribute` pairs and types."""

    def __post_init__(self) -> None:
        if self.size is not None and not 1 <= self.size <= MAX_SIZE:
            raise InputError(f"the size must be between 1 and {MAX_SIZE:,} ops, not {self.size}")
        if not self.scalars:
            raise InputError(f"the tool supports none of the types {', '.join(self.types)}")
        if not self.statements:
            on_types = f" on the types {', '.join(self.types)}" if self.types else ""
            for_tool = " for this tool" if self.unsupported else ""
            raise InputError(f"none of the ops {', '.join(self.ops)} can be generated{on_types}{for_tool}")

    @cached_property
    def chosen_types(self) -> tuple[Type, ...]:
        return tuple(map(_read_type, self.types))

    @cached_property
    def scalars(self) -> tuple[Type, ...]:
        """The scalar types that programs may compute with."""
        types = dict.fromkeys(map(element_type, self.chosen_types or ALL_TYPES))
        return tuple(type for type in types if type.text not in self.unsupported)

    @cached_property
    def barred(self) -> frozenset[str]:
        chosen = {name for pattern in self.ops for name in _matching_ops(pattern)}
        return self.unsupported | (DEFINITIONS.keys() - chosen if self.ops else set())

    @cached_property
    def statements(self) -> tuple[str, ...]:
        """The statements that programs may have."""
        names = [name for name in statement_names() if self.barred.isdisjoint((name, main_op(name)))]
        return tuple(name for name in names if self._has_types(name) and (not self.ops or "." in name))

    def _has_types(self, name: str) -> bool:
        signature = DEFINITIONS[name].signature if name not in WRITTEN else None
        if signature is not None:
            return bool(instances(signature, self.scalars))
        needs = WRITTEN[name].needs
        return needs is None or any(map(needs, self.scalars))


def _matching_ops(pattern: str) -> list[str]:
    names = [name for name in DEFINITIONS if fnmatchcase(name, pattern) or name.startswith(f"{pattern}.")]
    if not names:
        known = {*DEFINITIONS, *(name.partition(".")[0] for name in DEFINITIONS)}
        close = get_close_matches(pattern, sorted(known), 1)
        advice = (
            f"did you mean '{close[0]}'?"
            if close
            else "describe it in a --plugin, or mutate files with --from"
        )
        raise InputError(f"unknown op '{pattern}'; {advice}")
    return names


def _read_type(text: str) -> Type:
    try:
        type = parse_type(text)
    except ParseError as error:
        raise InputError(f"'{text}' is not a type: {error.cause}") from None
    element = element_type(type)
    if not is_float(element) and not (is_integer(element) and not getattr(element, "signedness", "")):
        raise InputError(
            f"cannot generate the type '{text}': use signless integers, index, floats, or shapes of them"
        )
    if not 1 <= getattr(element, "width", 1) <= MAX_WIDTH:
        raise InputError(f"cannot generate the type '{text}': integers have 1 to {MAX_WIDTH} bits")
    if isinstance(type, ShapedType) and (
        type.extras or not type.shape or not 1 <= (type.count or 0) <= MAX_ELEMENTS
    ):
        raise InputError(
            f"cannot generate the type '{text}': give a plain static shape of 1 to {MAX_ELEMENTS} elements"
        )
    return type
