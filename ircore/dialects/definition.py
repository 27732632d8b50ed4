"""What irfuzz knows of an op's form: its signature, traits, effects and flags."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto


class Trait(Flag):
    NONE = 0
    TERMINATOR = auto()
    COMMUTATIVE = auto()
    CONSTANT = auto()
    ELEMENTWISE = auto()  # also takes tensors and vectors, all of one shape
    ISOLATED = auto()  # its regions use no value from above
    GRAPH_REGIONS = auto()  # its regions need neither dominance nor terminators
    LOOP = auto()


class Effect(Flag):
    """What an op may do besides giving results. An op with none can be run anywhere, or dropped."""

    NONE = 0
    READ = auto()
    WRITE = auto()  # to memory, or anything else that the outside can see
    ALLOCATE = auto()
    FREE = auto()
    UNDEFINED = auto()  # undefined behaviour on some operands, or no end: it must not be speculated
    NESTED = auto()  # whatever the ops in its regions do
    UNKNOWN = READ | WRITE | ALLOCATE | FREE | UNDEFINED


@dataclass(frozen=True)
class Signature:
    """The role of each operand and result. Within one op, each role stands for one type.

    `int`: a signless integer or `index`. `fixed`: a signless integer. `float`, `bool`, `index`,
    and `any`: any type. For results only: `wider` and `narrower`, of the first operand's kind;
    `bits`, another integer or float of its width; `index-cast`, `index` for an integer and the reverse.
    """

    operands: tuple[str, ...]
    results: tuple[str, ...]


@dataclass(frozen=True)
class Option:
    """An attribute with few values, each given as its text."""

    name: str
    values: tuple[str, ...]
    required: bool = False


@dataclass(frozen=True)
class OpDefinition:
    name: str
    signature: Signature | None = None
    """None where the types follow no simple rule."""
    traits: Trait = Trait.NONE
    effects: Effect = Effect.UNKNOWN
    options: tuple[Option, ...] = ()


DEFINITIONS: dict[str, OpDefinition] = {}


def define(
    names: str,
    signature: str | None = None,
    traits: Trait = Trait.NONE,
    effects: Effect = Effect.NONE,
    options: Iterable[Option] = (),
) -> None:
    """Describe ops: `define("my.add my.sub", "int, int -> int")`. `arith.{a,b}` stands for two names."""
    parsed = None
    if signature is not None:
        operands, results = (tuple(side.replace(",", " ").split()) for side in signature.split("->"))
        parsed = Signature(operands, results)
    for name in expand_names(names):
        DEFINITIONS[name] = OpDefinition(name, parsed, traits, effects, tuple(options))


def expand_names(names: str) -> list[str]:
    """`arith.{addi,subi} index.add` as three names."""
    groups = (group.rstrip("}").partition("{") for group in names.split())
    return [prefix + suffix for prefix, _, suffixes in groups for suffix in suffixes.split(",")]
