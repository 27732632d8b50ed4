"""Makes a target from the fields that the command line gives and a finding stores."""

from collections.abc import Sequence

from fuzz.targets.target import Target
from ircore import InputError


def make_target(tool: str | None, passes: Sequence[str] = (), rewrite: str | None = None) -> Target:
    """An unknown tool, flag or rewrite is an InputError. Only the kind that is asked for is imported."""
    if tool is not None and rewrite is not None:
        from fuzz.targets.hooks import hook_target

        return hook_target(tool, rewrite)
    if tool is not None:
        from fuzz.targets.passes import PassTarget

        target = PassTarget(tool, tuple(passes))
        target.check()
        return target
    if passes or rewrite is None:
        raise InputError("--passes needs --tool" if passes else "name a target with --tool or --rewrite")
    from fuzz.targets.rewrite import RewriteTarget

    return RewriteTarget(rewrite)
