"""Valid, terminating, nested programs that provoke rewrites."""

from fuzz.generator.chance import Chance
from fuzz.generator.deck import statement_names
from fuzz.generator.families import FAMILIES, draw_palette, general_family
from fuzz.generator.options import ALL_TYPES, Options
from fuzz.generator.program import build_program
from fuzz.generator.statements.registry import main_op
from ircore import Operation

__all__ = ["Options", "covered_ops", "covered_types", "generate"]

PROGRAMS_PER_PALETTE = 8


def generate(options: Options, seed: int, count: int, focus: str | None = None) -> list[Operation]:
    """`count` modules whose symbols all differ. `focus` names a family, such as a built-in rewrite's;
    any other focus gets the general mixture."""
    chance, programs = Chance(str(seed)), list[Operation]()
    while len(programs) < count:
        palette = draw_palette(chance, options, focus if focus in FAMILIES else general_family(chance))
        for _ in range(min(PROGRAMS_PER_PALETTE, 1 + count // 64, count - len(programs))):
            programs.append(build_program(chance, palette, f"f{len(programs)}"))
    return programs


def covered_ops() -> list[str]:
    """The ops that `Options.ops` can ask for."""
    return sorted({main_op(name) for name in statement_names() if "." in name})


def covered_types() -> list[str]:
    return [*map(str, ALL_TYPES), "tensor<...>", "vector<...>", "memref<...>"]
