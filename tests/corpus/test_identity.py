import re

from corpus.identity import Fingerprint


def test_an_id_stays_what_saved_findings_have():
    fingerprint = Fingerprint("miscompile", "canonicalize", "value", ("arith.index_cast",))
    assert fingerprint.id == "miscompile-canonicalize-889fb989"


def test_an_id_is_a_short_plain_name_whatever_the_culprit():
    assert re.fullmatch(r"[a-z0-9-]{1,70}", Fingerprint("crash", "../ü x/" + "Rewrite.py:f " * 30).id)


def test_an_id_ignores_the_members_of_a_class_but_not_a_pair():
    def id_of(feature):
        return Fingerprint("miscompile", "pass", "value", (feature,)).id

    assert id_of("a|b|c") == id_of("a|c|d|e")
    assert id_of("a|b") != id_of("c|d")
