"""A broken rule."""

from ircore import Operation
from oracles.outcome import Problem


class Invalid(Exception):
    """`rule` is free of names and numbers, so that it tells one fault from another; `found` has those."""

    def __init__(self, op: Operation, rule: str, found: str = "", oracle: str = "verifier") -> None:
        super().__init__(f"'{op.name}': {rule}" + (f" ({found})" if found else ""))
        self.op, self.rule, self.oracle = op, rule, oracle

    def problem(self) -> Problem:
        return Problem("invalid-ir", self.oracle, str(self), self.rule)
