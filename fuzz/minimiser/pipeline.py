"""A pass pipeline as a list of steps, whether it is spelt as flags or as `--pass-pipeline`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

_TEXTUAL = "--pass-pipeline="


@dataclass(frozen=True)
class Step:
    """One pass, or one other flag of the tool."""

    name: str
    options: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    """The ops within which a pass of a textual pipeline runs, outermost first; empty for a flag."""


Pipeline = tuple[Step, ...]


def steps_of(flags: Sequence[str]) -> Pipeline:
    words = iter(flags)
    steps: list[Step] = []
    for word in words:
        name, equals, value = word.partition("=")
        if name.lstrip("-") == "pass-pipeline":
            steps += _textual_steps(value if equals else next(words, ""), ())
        else:
            steps.append(Step(name, _parts(value, " ")))
    return tuple(steps)


def _textual_steps(text: str, anchors: tuple[str, ...]) -> Iterator[Step]:
    for part in _parts(text, ","):
        if nest := re.fullmatch(r"([\w.]+)\s*\((.*)\)", part, re.DOTALL):
            yield from _textual_steps(nest[2], (*anchors, nest[1]))
        else:
            name, _, options = part.removesuffix("}").partition("{")
            yield Step(name.strip(), _parts(options, " "), anchors)


def _parts(text: str, separator: str) -> tuple[str, ...]:
    """Splits `text` outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""(?s)"[^"]*"|'[^']*'|.""", text):
        depth += (token in "({[") - (token in ")}]")
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return tuple(part.strip() for part in parts if part.strip())


def flags_of(steps: Pipeline) -> tuple[str, ...]:
    flags = [f"{s.name}={' '.join(s.options)}" if s.options else s.name for s in steps if not s.anchors]
    if textual := [step for step in steps if step.anchors]:
        flags.append(f"{_TEXTUAL}{textual[0].anchors[0]}({','.join(map(_nested_text, textual))})")
    return tuple(flags)


def _nested_text(step: Step) -> str:
    text = f"{step.name}{{{' '.join(step.options)}}}" if step.options else step.name
    for anchor in reversed(step.anchors[1:]):
        text = f"{anchor}({text})"
    return text


def shorter_pipelines(steps: Pipeline) -> Iterator[Pipeline]:
    """Less half of the steps, then less one step, then less a step's options, or one of them."""
    middle = len(steps) // 2
    if middle > 1:
        yield from (steps[:middle], steps[middle:])
    if len(steps) > 1:
        yield from (steps[:index] + steps[index + 1 :] for index in reversed(range(len(steps))))
    for index, step in enumerate(steps):
        fewer = [step.options[:i] + step.options[i + 1 :] for i in range(len(step.options))]
        for options in dict.fromkeys([(), *fewer] if fewer else []):
            yield (*steps[:index], replace(step, options=options), *steps[index + 1 :])
