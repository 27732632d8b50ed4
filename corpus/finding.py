"""One finding as a folder of plain files."""

import json
import os
import shlex
from dataclasses import asdict, dataclass, field
from pathlib import Path

from corpus.records import FORMAT, decode, read_record
from corpus.reproducer import Reproducer
from oracles.outcome import Problem

RECORD = "finding.json"
_OPTIONAL = ("after", "staged")


@dataclass
class Finding:
    folder: Path
    reproducer: Reproducer
    hits: int
    seed: int
    versions: dict[str, str] = field(default_factory=dict)
    seconds: float = 0
    """How long the campaign had run, over all its runs, when this was first found."""
    lossy: bool = False
    """The pass gives up precision on purpose."""
    index_bits: int = 64
    plugins: tuple[str, ...] = ()
    directory: str = ""
    """Where the campaign ran. The paths of a tool, a rewrite and plugins start there."""

    @property
    def id(self) -> str:
        return self.reproducer.id

    @property
    def target(self) -> str:
        return describe_target(self.reproducer.tool, self.reproducer.passes, self.reproducer.rewrite)

    @property
    def command(self) -> str:
        """Reproduces the finding, when run in its folder."""
        tool, passes, rewrite = self.reproducer.tool, self.reproducer.passes, self.reproducer.rewrite
        tool = tool and (self._located(tool) if "/" in tool else tool)
        rewrite = rewrite and (self._located(rewrite) if ".py:" in rewrite else rewrite)
        words = ["irfuzz", "check", "before.mlir", *(["--tool", tool] if tool else [])]
        words += [word for plugin in self.plugins for word in ("--plugin", self._located(plugin))]
        words += ["--rewrite", rewrite] if rewrite else [f"--passes={shlex.join(passes)}"]
        return shlex.join(words + (["--index-bits", str(self.index_bits)] if self.index_bits != 64 else []))

    def _located(self, path: str) -> str:
        return os.path.join(self.directory, path)

    def record(self) -> dict[str, object]:
        reproducer = self.reproducer
        return {
            "format": FORMAT,
            "id": self.id,
            "kind": reproducer.kind,
            "tool": reproducer.tool,
            "passes": reproducer.passes,
            "rewrite": reproducer.rewrite,
            "hits": self.hits,
            "seed": self.seed,
            "versions": self.versions,
            "command": self.command,
            "seconds": round(self.seconds, 1),
            "lossy": self.lossy,
            "index_bits": self.index_bits,
            "plugins": self.plugins,
            "directory": self.directory,
            "unstable": reproducer.unstable,
            "ops": reproducer.ops,
            **asdict(reproducer.problem),
            "fingerprint": asdict(reproducer.fingerprint),
        }

    def files(self) -> dict[str, str]:
        texts = {name: getattr(self.reproducer, name) for name in ("before", "original", *_OPTIONAL)}
        programs = {f"{name}.mlir": text for name, text in texts.items() if text is not None}
        return programs | {RECORD: json.dumps(self.record(), indent=2) + "\n"}


def load_finding(folder: Path) -> Finding:
    """Raises OSError or ValueError for a damaged folder."""
    record = read_record(folder / RECORD)
    names = ["before", "original", *(name for name in _OPTIONAL if (folder / f"{name}.mlir").exists())]
    texts = {name: (folder / f"{name}.mlir").read_text("utf-8", "surrogateescape") for name in names}
    if not texts["before"].strip():
        raise ValueError("before.mlir is empty")
    reproducer = decode(Reproducer, record | {"problem": decode(Problem, record), "after": None} | texts)
    return decode(Finding, record | {"folder": folder, "reproducer": reproducer})


def describe_target(tool: str | None, passes: tuple[str, ...], rewrite: str | None) -> str:
    return " ".join(word for word in (tool and Path(tool).name, *passes, rewrite) if word)
