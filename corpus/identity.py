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
    """The blamed passes or rewrite, without options. Empty for a crash that its frames identify."""
    complaint: str = ""
    """A crash's top frames, or what a verifier or another structural oracle objects to."""
    features: tuple[str, ...] = ()
    """What a program needs to provoke it, sorted: `arith.addi`, `nsw`."""

    @property
    def id(self) -> str:
        """A folder's name: readable, then a digest."""
        words = re.findall(r"[a-z0-9]+", f"{self.kind} {self.culprit.rpartition('/')[2]}".lower())
        content = "\n".join((self.kind, self.culprit, self.complaint, *self.features))
        digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()
        return f"{'-'.join(words)[:60].rstrip('-')}-{digest[:8]}"
