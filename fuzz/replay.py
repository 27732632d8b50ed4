"""Does a saved finding still fail?

A finding may come from anyone, so what its file names is run only if it is harmless or the user names it too.
"""

import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus.finding import Finding
from corpus.folder import Contents
from corpus.history import Replayed
from corpus.store import open_store
from fuzz.inputs import check_effort, read_plugins
from fuzz.minimiser.failure import guided
from fuzz.settings import Settings
from fuzz.targets.select import make_target
from fuzz.targets.target import Target
from fuzz.tools.reading import Chunk, Reader
from fuzz.tools.tool import Tool
from ircore import InputError
from oracles.effort import Effort
from oracles.judge import judge

_PLAIN_TOOL = re.compile(r"\w[\w+.-]*-opt(-\d[\d.]*)?")
_PLAIN_REWRITE = re.compile(r"[\w-]+(:[\w-]+)?")
# Flags that load code, read more flags from a file, or name a path to read or write.
_UNSAFE_FLAG = re.compile(
    r"plugin|/|^@|^--?o(=|$)|reproducer|-to$|\b(output|dir|file|filename|paths?|toolkit|to)="
)


def _trusted_target(finding: Finding, settings: Settings) -> Target:
    """The finding's target, in the user's `--tool` if there is one."""
    tool, passes, rewrite = finding.reproducer.tool, finding.reproducer.passes, finding.reproducer.rewrite
    if (
        tool
        and not settings.tool
        and not (_PLAIN_TOOL.fullmatch(tool) and (shutil.which(tool) or "").startswith("/"))
    ):
        raise InputError(
            f"its tool is not a plain *-opt name on the PATH; to run it, add --tool {shlex.quote(tool)}"
        )
    if rewrite and not _PLAIN_REWRITE.fullmatch(rewrite):
        rewrite = _as_the_user_names_it(rewrite, settings)
    named = {word for pipeline in settings.pipelines for word in pipeline}
    if any(_UNSAFE_FLAG.search(word) for word in set(passes) - named):
        flag = shlex.quote(f"--passes={shlex.join(passes)}")
        raise InputError(f"its flags name a file or a plugin; to run them, add {flag}")
    return make_target(tool and (settings.tool or tool), passes, rewrite)


def _as_the_user_names_it(rewrite: str, settings: Settings) -> str:
    """The path of a `file.py:function` depends on where the campaign ran, so the user's may differ."""
    if rewrite in settings.rewrite:
        return rewrite
    alike = [named for named in settings.rewrite if Path(named).name == Path(rewrite).name]
    if len(alike) != 1:
        raise InputError(f"its rewrite is a Python file; to run it, add --rewrite {shlex.quote(rewrite)}")
    return alike[0]


def replay_all(contents: Contents, settings: Settings, index_bits: int | None = None) -> list[Replayed]:
    """Notes in a campaign's folder which findings are fixed, for its reports.

    Each is judged at the width of `index` that it was found with, unless `index_bits` is given.
    """
    read_plugins(settings)
    if settings.tool:
        Tool(settings.tool)
    findings = (replace(each, index_bits=index_bits or each.index_bits) for each in contents.findings)
    replays = [replay(finding, settings, check_effort(settings)) for finding in findings]
    for replayed in replays:
        replayed.update(contents.fixed)
    if contents.runs:
        # The answers stand even if the folder is read-only, or a campaign has it.
        with suppress(InputError, OSError), open_store(contents.path) as store:
            store.save_fixed(contents.fixed)
    return replays


def replay(finding: Finding, settings: Settings, effort: Effort) -> Replayed:
    try:
        target = _trusted_target(finding, settings)
        with TemporaryDirectory() as scratch:  # a worker may have no copy of the finding's folder
            file = Path(scratch, "before.mlir")
            file.write_text(finding.reproducer.before, "utf-8", "surrogateescape")
            chunks = Reader(settings.parser, target.tool).read(file)
        return _judged(finding, target, chunks, replace(effort, index_bits=finding.index_bits))
    except InputError as error:
        return Replayed(
            finding.id, finding.folder, "unknown", re.sub(r"\S*/(?=before\.mlir)", "", str(error))
        )


def _judged(finding: Finding, target: Target, chunks: list[Chunk], effort: Effort) -> Replayed:
    for chunk in chunks:
        if chunk.error:
            raise InputError(str(chunk.error))
    programs = [chunk.module for chunk in chunks if chunk.module]
    outcomes = target.apply(programs)
    if not programs or any(outcome.rejected for outcome in outcomes):
        raise InputError(f"{target.tool} does not accept the reproducer")
    effort = guided(effort, finding.reproducer.problem)
    judgements = [judge(program, outcome, effort) for program, outcome in zip(programs, outcomes)]
    for judgement in judgements:
        if problem := judgement.problem:
            return Replayed(finding.id, finding.folder, "fails", f"{problem.kind}: {problem.message}")
    for judgement in judgements:
        if finding.reproducer.kind == "miscompile" and judgement.changed and judgement.unsupported:
            raise InputError(f"{judgement.unsupported} has no meaning here; is a --plugin missing?")
    build = f"{target.tool} {Tool(target.tool).version}" if target.tool else str(target.rewrite)
    return Replayed(finding.id, finding.folder, "fixed", build)
