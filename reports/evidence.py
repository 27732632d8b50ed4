"""The parts of a problem that every format shows."""

from oracles.outcome import Problem, Step, Witness

MAX_STEPS = 16


def detail_title(problem: Problem) -> str:
    return {"notification": "event timeline", "crash": "stack"}.get(problem.kind, "evidence")


def witness_facts(witness: Witness) -> list[tuple[str, str]]:
    """Labels and values: the inputs, then what each side does."""
    facts = [(f"argument {index}", value) for index, value in enumerate(witness.inputs)]
    facts = facts or [("arguments", "none")]
    facts += witness.environment.items()
    facts += [("before", witness.before), ("after", witness.after)]
    if witness.needs_poison:
        facts.append(("note", "no input without poison was found to show this"))
    return facts


def witness_traces(witness: Witness) -> list[tuple[str, list[Step | int]]]:
    """Each side's steps around the place where the sides part. A number stands for steps left out."""
    sides = [("before", witness.before_steps), ("after", witness.after_steps)]
    return [(side, _abridged(steps)) for side, steps in sides if steps]


def _abridged(steps: list[Step]) -> list[Step | int]:
    parting = next((index for index, step in enumerate(steps) if step.parts), len(steps))
    start = max(0, min(parting - MAX_STEPS // 2, len(steps) - MAX_STEPS))
    shown: list[Step | int] = [start, *steps[start : start + MAX_STEPS]]
    shown.append(max(0, len(steps) - start - MAX_STEPS))
    return [entry for entry in shown if entry != 0]
