"""What tells one root cause from another."""

import hashlib
import re
from dataclasses import dataclass

from oracles.outcome import Kind


@dataclass(frozen=True)
class Fingerprint:
    """A root cause, less all that depends on the seed or the build."""

    kind: Kind
    culprit: str
    """The blamed rewrite, or passes with their switches. Empty for a crash that its frames identify."""
    complaint: str = ""
    """A crash's top frames, a miscompile's symptom, or what another oracle objects to."""
    features: tuple[str, ...] = ()
    """What a program needs to provoke it, sorted: `scf.for`, or `a|b` where either op will do."""

    @property
    def id(self) -> str:
        """A folder's name: readable, then a digest."""
        words = re.findall(r"[a-z0-9]+", f"{self.kind} {self.culprit}".lower())
        # Which ops of a whole class will do depends on the reproducer's constants, so the ID leaves that out.
        features = sorted({"any" if feature.count("|") > 1 else feature for feature in self.features})
        content = "\n".join((self.kind, self.culprit, self.complaint, *features))
        digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()
        return f"{'-'.join(words)[:60].rstrip('-')}-{digest[:8]}"
