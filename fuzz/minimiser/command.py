"""The user's own test: a command that exits with 0 while a file is still interesting."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.tools.process import Finished, run
from ircore import InputError, Operation

_SLOW_SECONDS = 0.25
"""For a quicker test, asking ahead on other cores would add more calls than it saves time."""
_MAX_JOBS = 4
_REPEATS = 2
_CANNOT_RUN = (126, 127)


@dataclass
class CommandTest:
    """A predicate for the shrinker. Each call gets a file of the input's name in a folder of its own."""

    command: str
    file: Path
    timeout: float
    spell: Callable[[Operation], str | None]
    """The text of a program; None if it is not valid."""
    jobs: int = 1
    batched: bool = False
    _runs: list[Finished] = field(default_factory=list)

    def __post_init__(self) -> None:
        try:
            self._words = shlex.split(self.command)
        except ValueError as error:
            raise InputError(f"--test {self.command}: {str(error).lower()}") from None
        if not self._words:
            raise InputError("--test needs a command")

    @property
    def calls(self) -> int:
        return len(self._runs)

    @property
    def timeouts(self) -> int:
        return sum(finished.exceeded == "time" for finished in self._runs)

    def __call__(self, programs: Sequence[Operation]) -> list[bool]:
        if len(programs) == 1:  # in this thread, where Ctrl-C stops it at once
            return [self.accepts(self.spell(programs[0]))]
        pool = ThreadPoolExecutor(self.jobs)
        try:
            return list(pool.map(lambda program: self.accepts(self.spell(program)), programs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def accepts(self, text: str | bytes | None) -> bool:
        return text is not None and self._run(text).code == 0

    def check_input(self, data: bytes, jobs: int | None) -> None:
        """Raises an InputError unless the test reliably accepts `data`; then fits the limits to its speed."""
        start = time.monotonic()
        first = self._run(data)
        seconds = time.monotonic() - start
        if first.exceeded == "time":
            raise InputError(
                f"the test hangs: on {self.file} it timed out after {self.timeout:g} s (--timeout)"
            )
        if first.exceeded:
            raise InputError(f"the test passes the limit on its {first.exceeded} on {self.file}")
        said = "".join(f": {line.strip()[:300]}" for line in first.stderr.strip().splitlines()[-1:])
        if first.code in _CANNOT_RUN:
            raise InputError(f"cannot run the test {self.command}: it exits with {first.code}{said}")
        self.check_steady(data, first.code == 0, str(self.file))
        if first.code != 0:
            raise InputError(
                f"{self.file} does not fail: the test must exit with 0 on an interesting file, "
                f"but exits with {first.code}{said}"
            )
        self.timeout = min(self.timeout, max(10 * seconds, 2))
        self.jobs = jobs or (min(os.cpu_count() or 1, _MAX_JOBS) if seconds > _SLOW_SECONDS else 1)

    def check_steady(self, text: str | bytes, expected: bool, name: str) -> None:
        if any(self.accepts(text) != expected for _ in range(_REPEATS)):
            raise InputError(f"the test is flaky: it gives different answers for {name}")

    def _run(self, text: str | bytes) -> Finished:
        with TemporaryDirectory(prefix="irfuzz-") as folder:
            path = Path(folder, self.file.name if self.file.suffix else "input.mlir")
            path.write_bytes(text.encode(errors="surrogateescape") if isinstance(text, str) else text)
            finished = run([*self._words, str(path)], timeout=self.timeout)
        self._runs.append(Finished(finished.code, "", "", finished.exceeded))
        return finished
