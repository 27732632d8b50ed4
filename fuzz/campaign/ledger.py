"""The coordinator's account of a run, and when it goes to disk."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from corpus.finding import Finding
from corpus.folder import Contents
from corpus.history import Fault, Replayed, Run, Tally
from corpus.identity import Fingerprint
from corpus.reproducer import Reproducer
from corpus.store import Store
from fuzz.campaign.tasks import Harvest
from fuzz.catalogue import is_lossy
from fuzz.settings import Settings
from reports.standing import Standing

SAVE_SECONDS = 2
"""Between saves of the counts. A new finding or fault is saved at once."""
MAX_UNSUPPORTED_NAMES = 500


class Ledger:
    def __init__(
        self, store: Store, contents: Contents, known: Sequence[Finding], run: Run, settings: Settings
    ) -> None:
        self.standing = Standing(run, contents)
        self._contents, self._run = contents, run
        self._failing, self._faults = self.standing.failing, self.standing.faults
        self._store, self._settings = store, settings
        self._findings = {finding.id: finding for finding in contents.findings}
        self._known = {finding.id: finding for finding in known}
        self._earlier_seconds = sum(earlier.seconds for earlier in contents.runs)
        self._started = self._saved = time.monotonic()
        self._unsaved: dict[object, Callable[[], None]] = {}
        contents.runs.append(run)

    def findings(self) -> list[Finding]:
        """Those of the folder and of `--known`."""
        return list((self._known | self._findings).values())

    def fingerprints(self) -> list[Fingerprint]:
        """Not those of fixed findings: a failure that resembles one of them deserves a closer look."""
        live = (finding for finding in self.findings() if finding.id not in self._contents.fixed)
        return [finding.reproducer.fingerprint for finding in live]

    def add_harvest(self, label: str, harvest: Harvest) -> int:
        """Gives the number of root causes that nobody knew."""
        if harvest.tally != Tally():
            self._run.passes.setdefault(label, Tally()).add(harvest.tally)
        unsupported = self._run.unsupported
        for name, count in harvest.unsupported.items():
            name = name if name in unsupported or len(unsupported) < MAX_UNSUPPORTED_NAMES else "others"
            unsupported[name] = unsupported.get(name, 0) + count
        unseen = [r for r in harvest.reproducers if r.id not in self._findings and r.id not in self._known]
        for reproducer in unseen:
            self._add_finding(reproducer, self._run.versions, self._settings.index_bits or Finding.index_bits)
        for id, hits in harvest.hits.items():
            self._add_hits(id, hits)
        for fault in harvest.faults:
            self.add_fault(fault)
        return len(unseen)

    def add_replay(self, replayed: Replayed) -> None:
        if replayed.id not in self._failing:
            replayed.update(self._contents.fixed)
            self._unsaved["fixed"] = partial(self._store.save_fixed, self._contents.fixed)
        if replayed.status == "fails":
            self._add_hits(replayed.id, 0)

    def add_fault(self, fault: Fault) -> None:
        if fault.id in self._faults:
            self._faults[fault.id].hits += 1
        else:
            self._faults[fault.id] = replace(fault, seed=self._run.seed)
            others = [other for other in self._contents.faults if other.id != fault.id]
            self._contents.faults = [*others, self._faults[fault.id]]
            self._saved = 0
        self._unsaved["fault", fault.id] = partial(self._store.save_fault, self._faults[fault.id])

    def _add_finding(self, reproducer: Reproducer, versions: dict[str, str], index_bits: int) -> None:
        finding = Finding(
            self._store.folder_for(reproducer.id),
            reproducer,
            hits=0,
            seed=self._run.seed,
            versions=versions,
            seconds=self._earlier_seconds + time.monotonic() - self._started,
            lossy=is_lossy(reproducer.passes),
            index_bits=index_bits,
            plugins=self._settings.plugin,
            directory=os.getcwd(),
        )
        self._findings[finding.id] = finding
        self._contents.findings.append(finding)
        self._contents.damaged.pop(finding.folder, None)
        self._unsaved[finding.id] = partial(self._store.add_finding, finding)
        self._saved = 0

    def _add_hits(self, id: str, hits: int) -> None:
        if id not in self._findings:  # one of `--known`, whose reproducer serves again
            known = self._known[id]
            tool = known.reproducer.tool and (self._settings.tool or known.reproducer.tool)
            self._add_finding(replace(known.reproducer, tool=tool), known.versions, known.index_bits)
        finding = self._failing[id] = self._findings[id]
        finding.hits += hits
        self._unsaved.setdefault(id, partial(self._store.update_finding, finding))
        if self._contents.fixed.pop(id, None):
            self._unsaved["fixed"] = partial(self._store.save_fixed, self._contents.fixed)

    def tick(self) -> None:
        self._run.seconds = round(time.monotonic() - self._started, 2)
        if time.monotonic() - self._saved > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """After an OSError, what was not written is still due."""
        self._unsaved["run"] = partial(self._store.save_run, self._run)
        for key, write in list(self._unsaved.items()):
            write()
            del self._unsaved[key]
        self._saved = time.monotonic()
