"""Gives a failure its fingerprint, and knows a failure that repeats one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from corpus.identity import Fingerprint
from fuzz.minimiser.failure import Failure, Trials, symptom_of
from fuzz.minimiser.pipeline import Step, steps_of
from fuzz.targets.target import Target
from fuzz.triage.features import essential_features, has_features, structures_in
from ircore import Operation
from oracles.outcome import Problem

_DRIVERS = re.compile(r"PassAdaptor|PassManager|PatternApplicator|Greedily|Conversion|Legaliz|walk")
"""A stack that names only code through which every pass runs says nothing of whose fault it is."""
_AFTERMATH = re.compile(r"[vV]erif|Printer")
"""Where freed IR is next touched varies with the program."""
_ON_POISON, _ON_OVERLAP, _TRAP = "on poison", "where arguments overlap", "a division traps"
_NO_TRIP, _LOOPS = ", where a loop takes no trip", ("scf.", "affine.for", "affine.parallel")
_WRONG_TYPE = re.compile(r"op operand _ must be|op requires the same type")
"""The words depend on the op that happens to get the value."""


def fingerprint_of(failure: Failure, trials: Trials) -> Fingerprint:
    """`failure` should be minimal, so that all that is left in it is needed."""
    outline = outline_of(failure.target, failure.problem)
    if failure.problem.witness:
        features = essential_features(failure, trials, hoisted=outline.complaint == _TRAP)
    elif outline.culprit and outline.kind != "hang" and not failure.target.rewrite:
        features = structures_in(failure.program)
    else:
        return outline
    if not any(feature.startswith(_LOOPS) for feature in features):  # its ops tell it apart well enough
        outline = replace(outline, complaint=outline.complaint.removesuffix(_NO_TRIP))
    return replace(outline, features=tuple(sorted(features)))


def rough_fingerprint(target: Target, problem: Problem) -> Fingerprint:
    """For a failure that was not minimised. No program has its feature, so it hides no miscompile."""
    return replace(outline_of(target, problem), features=("not minimised",) if problem.witness else ())


def outline_of(target: Target, problem: Problem) -> Fingerprint:
    """All of a fingerprint that needs no look at the program."""
    steps = (step if problem.witness else replace(step, options=()) for step in steps_of(target.passes))
    culprit = Path(target.rewrite or "").name or " ".join(map(_mode_of, steps))
    if problem.kind == "crash" and _AFTERMATH.search(problem.signature):
        return Fingerprint("crash", culprit, "leaves IR that crashes the verifier or the printer")
    if problem.kind == "crash" and "::" in problem.signature and not _DRIVERS.search(problem.signature):
        culprit = ""
    if problem.witness and target.rewrite:  # one piece of code, whose one fault has many symptoms
        return Fingerprint(problem.kind, culprit, "behaviour changes")
    return Fingerprint(problem.kind, culprit, _complaint_of(problem))


def _complaint_of(problem: Problem) -> str:
    """What the inputs must be like tells faults apart that the program's ops do not."""
    witness, symptom = problem.witness, symptom_of(problem)
    if witness is None:
        return "an operand has the wrong type" if _WRONG_TYPE.search(symptom) else symptom
    if witness.needs_poison:
        return _ON_POISON
    if witness.needs_overlap:
        return _ON_OVERLAP
    if (witness.undefined_in or "").startswith(("arith.", "index.")):
        return _TRAP
    # A wrong bound or index is as likely to end out of bounds as in a wrong value.
    symptom = "poison" if symptom == "poison" else "value"
    return symptom + _NO_TRIP * witness.skips_a_loop


def _mode_of(step: Step) -> str:
    """A switch selects other code; a size, a width or a type does not."""
    switches = (option.removesuffix("=true") for option in step.options if not re.search(r"=.*\d", option))
    return ":".join([step.name.lstrip("-"), *sorted(switches)])


def recognise(
    program: Operation, target: Target, problem: Problem, known: Sequence[Fingerprint]
) -> Fingerprint | None:
    """The known finding that a failure repeats: one that fails alike, and whose features the program has.

    Another bug in that program is missed here, but it still shows in programs without those features.
    """
    outline = outline_of(target, problem)
    # A pass that is wrong on plain inputs is wrong on such as these too.
    is_special = outline.complaint in (_ON_POISON, _ON_OVERLAP)
    alike = [
        one
        for one in known
        if (one.kind, one.culprit) == (outline.kind, outline.culprit)
        and (one.complaint == outline.complaint or (is_special and one.complaint.startswith("value")))
    ]
    alike.sort(key=lambda one: (one.complaint != outline.complaint, -len(one.features), one.features))
    return next((one for one in alike if has_features(program, one.features)), None)
