from ircore.dialects import Trait, define
from oracles.semantics import Evaluation, Int, meaning

define("my.add_saturating", "int, int -> int", Trait.ELEMENTWISE | Trait.COMMUTATIVE)


@meaning("my.add_saturating")
def add_saturating(op: Evaluation, a: Int, b: Int) -> Int:
    total = a + b
    return a.like(-1).when(total.ult(a), total)
