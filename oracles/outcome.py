"""What a target did with a program, and what the oracles make of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from ircore import Operation

Kind = Literal["miscompile", "invalid-ir", "notification", "equivalence", "crash", "hang"]


class Verdict(StrEnum):
    """From best to worst."""

    PROVED = "proved"
    INCONCLUSIVE = "inconclusive"
    REFUTED = "refuted"
    INVALID = "invalid"


@dataclass(frozen=True)
class Step:
    """One op's results as a witness runs."""

    line: int
    op: str
    values: list[str]
    parts: bool = False
    """This is the first step that the other side does not mirror."""


@dataclass(frozen=True)
class Witness:
    """Inputs on which the concrete back end has shown a difference. All plain text, ready to show or save."""

    function: str
    inputs: list[str]
    """One for each argument: `-100 (0x9C)`, `poison`, `[1, 2]`."""
    before: str
    after: str
    """What each side does: its results and effects, or `undefined behaviour`."""
    difference: str
    """One sentence that names the result, element or effect that differs."""
    symptom: Literal["value", "poison", "undefined", "effects", "memory"]
    needs_poison: bool = False
    needs_overlap: bool = False
    """Memref arguments overlap, and no input was found on which they do not."""
    undefined_in: str | None = None
    """The op in which the result has undefined behaviour."""
    skips_a_loop: bool = False
    """The source comes to a counted loop that takes no trip."""
    environment: dict[str, str] = field(default_factory=dict)
    """Other inputs: what external calls return, and which arguments overlap."""
    before_steps: list[Step] = field(default_factory=list)
    after_steps: list[Step] = field(default_factory=list)
    values: tuple[tuple[str, int], ...] = ()
    """The type and bits of each input, then of scalars that the source computes from them."""


@dataclass(frozen=True)
class FunctionVerdict:
    name: str
    verdict: Verdict
    method: str
    """`structure`, `samples`, `enumeration`, `smt`, `induction`, `verifier` or `none`."""
    reason: str = ""
    witness: Witness | None = None
    defined: bool | None = None
    """The source ran without undefined behaviour to a non-poison result on some input; None if not run."""
    unsupported: str | None = None
    """The op or type that has no meaning here."""


@dataclass(frozen=True)
class Problem:
    """Something that the target got wrong."""

    kind: Kind
    oracle: str
    """`dominance`, `verifier`, `notifications`, `semantics`, `equivalence`, `promise` or `process`."""
    message: str
    signature: str = ""
    """What tells this failure from another of its kind, free of names and numbers: a crash's top
    frames, a verifier's complaint, a witness's symptom. The minimiser keeps it."""
    witness: Witness | None = None
    detail: list[str] = field(default_factory=list)
    """Lines of evidence: an event timeline, a stack."""


@dataclass(frozen=True)
class Outcome:
    """A target's answer for one program."""

    after: Operation | None = None
    """The rewritten module. None if the target refused, or left nothing readable."""
    refusal: str | None = None
    """Why the target declined, or a pass reported failure; that is no bug."""
    rejected: bool = False
    """The tool does not accept the input itself, so the program tested nothing."""
    problem: Problem | None = None
    """A fault seen while running: a crash, a hang, invalid output, wrong notifications."""
    after_text: str | None = None
    """The tool's output, kept where `after` could not be read from it."""
    verified: bool = False
    """A real MLIR verifier has accepted `after`."""
    semantic: bool = True
    """False where the rewrite promises no meaning, as for marker ops."""


@dataclass(frozen=True)
class Judgement:
    changed: bool = False
    problem: Problem | None = None
    functions: list[FunctionVerdict] = field(default_factory=list)

    @property
    def defined(self) -> bool:
        return any(function.defined for function in self.functions)

    @property
    def unsupported(self) -> str | None:
        return next((function.unsupported for function in self.functions if function.unsupported), None)

    @property
    def proved(self) -> bool:
        return bool(self.functions) and all(function.verdict is Verdict.PROVED for function in self.functions)
