"""What a reproducer needs in order to fail, apart from what merely feeds or observes the fault."""

from collections import Counter
from collections.abc import Iterator

from ircore import Operation
from ircore.dialects import Trait, has_trait
from ircore.dialects.definition import expand_names

_GLUE = frozenset(
    expand_names(
        "arith.{addi,subi,muli,andi,ori,xori,select,cmpi,extsi,extui,trunci,bitcast,addf,mulf,subf,cmpf} "
        "arith.{index_cast,index_castui,minsi,minui,maxsi,maxui} index.{add,sub,mul,casts,castu,cmp} "
        "memref.{alloc,alloca,dealloc,load,store,global,get_global} affine.{load,store} func.call "
        "tensor.{empty,from_elements,splat,extract} vector.{from_elements,broadcast,extract,print}"
    )
)


def all_features(program: Operation) -> set[str]:
    return {op.name for op in program.walk()}


def essential_features(before: Operation, after: Operation | None) -> set[str]:
    ops = list(_working_ops(before))
    left = Counter(map(_form, _working_ops(after))) if after else Counter()
    lost = Counter(map(_form, ops)) - left
    touched = {op.name for op in ops if _form(op) in lost} or {op.name for op in ops}
    return touched - _GLUE or touched


def _working_ops(program: Operation) -> Iterator[Operation]:
    for op in program.walk():
        is_frame = op.name in ("builtin.module", "func.func") or has_trait(op, Trait.TERMINATOR)
        if op.successors or not (is_frame or has_trait(op, Trait.CONSTANT)):
            yield op


def _form(op: Operation) -> object:
    types = tuple(value.type for value in (*op.operands, *op.results))
    return (
        op.name,
        types,
        op.properties.essentials | op.attributes.essentials,
        op.parent_op and op.parent_op.name,
    )
