"""Writes a campaign's folder.

Everything is first written under a hidden name and then renamed, so a kill or a full disk at any
moment leaves each file and each finding whole or absent.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from uuid import uuid4

from corpus.finding import RECORD, Finding
from corpus.folder import FAULTS, FINDINGS, FIXED, RUNS
from corpus.history import Fault, Run
from corpus.records import FORMAT
from ircore.errors import InputError

_PARTIAL = ".irfuzz-partial-"


class Store:
    """The one writer of a folder. Get it from `open_store`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        numbers = [int(file.stem) for file in path.glob(f"{RUNS}/*.json") if file.stem.isdecimal()]
        self._run_file = path / RUNS / f"{max(numbers, default=0) + 1:04}.json"

    def folder_for(self, id: str) -> Path:
        return self.path / FINDINGS / id

    def add_finding(self, finding: Finding) -> None:
        with self._partial() as partial:
            partial.mkdir()
            for name, text in finding.files().items():
                _write(partial / name, text)
            if finding.folder.exists():  # it could not be read, but may still hold something of value
                (self.path / "damaged").mkdir(exist_ok=True)
                finding.folder.rename(self.path / "damaged" / f"{finding.id}-{uuid4().hex[:4]}")
            finding.folder.parent.mkdir(exist_ok=True)
            partial.rename(finding.folder)

    def update_finding(self, finding: Finding) -> None:
        if finding.folder.is_dir():
            self._replace(finding.folder / RECORD, finding.record())
        else:
            self.add_finding(finding)

    def save_run(self, run: Run) -> None:
        self._replace(self._run_file, asdict(run))

    def save_fault(self, fault: Fault) -> None:
        self._replace(self.path / FAULTS / f"{fault.id}.json", asdict(fault))

    def save_fixed(self, fixed: dict[str, str]) -> None:
        self._replace(self.path / FIXED, {"fixed": fixed})

    def _replace(self, file: Path, record: dict[str, object]) -> None:
        with self._partial() as partial:
            _write(partial, json.dumps({"format": FORMAT} | record, indent=2) + "\n")
            file.parent.mkdir(exist_ok=True)
            partial.replace(file)

    @contextmanager
    def _partial(self) -> Iterator[Path]:
        partial = self.path / f"{_PARTIAL}{uuid4().hex}"
        try:
            yield partial
        finally:
            _remove(partial)


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Locks the folder. The kernel holds the lock, so it ends with the process however that ends."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is not a folder")
    (path / FINDINGS).mkdir(parents=True, exist_ok=True)
    with (path / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path} is in use by another campaign") from None
        for leftover in path.glob(f"{_PARTIAL}*"):
            _remove(leftover)
        yield Store(path)


def _write(file: Path, text: str) -> None:
    with file.open("w", encoding="utf-8", errors="surrogateescape") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
