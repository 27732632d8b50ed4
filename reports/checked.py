"""What `irfuzz check` has to say of each function."""

from dataclasses import asdict, dataclass, field

from oracles.outcome import FunctionVerdict, Problem, Verdict


@dataclass(frozen=True)
class Checked:
    file: str
    function: FunctionVerdict
    line: int = 1
    """Where the function's chunk starts."""
    target: str | None = None
    problem: Problem | None = None
    """A fault that leaves no output to compare: a crash, invalid IR, wrong notifications."""


@dataclass
class CheckReport:
    functions: list[Checked] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """One message for each input that could not be read."""

    @property
    def verdict(self) -> Verdict:
        """The worst. Input that was not read is not proved."""
        verdicts = {checked.function.verdict for checked in self.functions}
        if self.errors:
            verdicts.add(Verdict.INCONCLUSIVE)
        return max(verdicts, key=list(Verdict).index)

    def to_json(self) -> dict[str, object]:
        functions = [_function_json(checked) for checked in self.functions]
        return {"verdict": self.verdict, "functions": functions, "errors": self.errors}


def _function_json(checked: Checked) -> dict[str, object]:
    function = checked.function
    entry: dict[str, object] = {
        "file": checked.file,
        "line": checked.line,
        "name": function.name,
        "verdict": function.verdict,
        "method": function.method,
        "reason": function.reason,
    }
    if checked.target:
        entry["target"] = checked.target
    if checked.problem:
        entry |= {"kind": checked.problem.kind, "detail": checked.problem.detail}
    if function.witness:
        entry |= asdict(function.witness)
    return entry
