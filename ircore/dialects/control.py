"""`builtin`, `func`, `cf`, `scf` and `affine`."""

from ircore.attributes import DenseArrayAttr
from ircore.dialects.definition import Effect, Trait, define
from ircore.ir import Operation, Value

_MAY_FAIL = Effect.NESTED | Effect.UNDEFINED  # on a poison condition or bound, or by never ending

define("builtin.module", traits=Trait.ISOLATED | Trait.GRAPH_REGIONS, effects=Effect.UNKNOWN)
define("func.func", traits=Trait.ISOLATED, effects=Effect.UNKNOWN)
define("func.call", effects=Effect.UNKNOWN)
define("func.return cf.br scf.{yield,condition,reduce.return} affine.yield", traits=Trait.TERMINATOR)
define("cf.{cond_br,switch} ub.unreachable", traits=Trait.TERMINATOR, effects=Effect.UNDEFINED)
define("cf.assert", "bool ->", effects=Effect.WRITE | Effect.UNDEFINED)
define("scf.reduce", traits=Trait.TERMINATOR, effects=Effect.NESTED)
define("scf.execute_region", effects=Effect.NESTED)
define("scf.{if,index_switch} affine.if", effects=_MAY_FAIL)
define("scf.{for,while,parallel} affine.{for,parallel}", traits=Trait.LOOP, effects=_MAY_FAIL)
define("affine.{apply,min,max,delinearize_index,linearize_index}")


def successor_operands(branch: Operation) -> list[tuple[Value, ...]]:
    """What a `cf` terminator passes to each of its successors."""
    if branch.name == "cf.br":
        return [branch.operands]
    _, first, rest = branch.operand_groups()
    if branch.name == "cf.cond_br":
        return [first, rest]
    groups = [first]
    for size in branch.require("case_operand_segments", DenseArrayAttr).values:
        groups.append(rest[:size])
        rest = rest[size:]
    return groups
