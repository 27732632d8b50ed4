"""The statements that are written out, as opposed to those that follow from the op table."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from fuzz.generator.builder import Statement
from ircore import Type
from ircore.dialects.definition import expand_names

F = TypeVar("F", bound=Callable[..., object])

WRITTEN: dict[str, Statement] = {}


def statement(
    names: str,
    cost: int = 1,
    nests: bool = False,
    pure: bool = False,
    needs: Callable[[Type], bool] | None = None,
) -> Callable[[F], F]:
    """Register a function of the builder. If it serves several names, it also gets the op's `name`."""

    def register(build: F) -> F:
        expanded = expand_names(names)
        for name in expanded:
            bound = partial(build, name=main_op(name)) if len(expanded) > 1 else build
            WRITTEN[name] = Statement(name, bound, cost, nests, pure, needs)
        return build

    return register


def main_op(statement_name: str) -> str:
    return statement_name.partition("/")[0]
