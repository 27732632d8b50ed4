"""From a failing program to the content of a finding: confirm, blame, minimise, identify and print."""

from fuzz.triage.fingerprints import recognise
from fuzz.triage.steps import triage

__all__ = ["recognise", "triage"]
