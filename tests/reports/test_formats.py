import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from oracles.outcome import Step, Witness
from reports.evidence import MAX_STEPS, witness_traces
from reports.text import share
from tests.commands import irfuzz
from tests.findings import BEFORE, reproducer, write_campaign

FORMATS = ["terminal", "json", "junit", "markdown", "html"]
HOSTILE = (
    "[bold red]x[/] [/nope] :smile: </td><script>a()</script> ]]> ``` `|` \x1b[2J\x07\x00\r\x9b\u202e\udcff"
)


@pytest.fixture
def campaign(tmp_path):
    flags = ["--cse", "--inline", "--mem2reg", "--math-expand-ops"]
    write_campaign(tmp_path, [reproducer(flag) for flag in flags], known=[1], fixed=[2], lossy=[3])
    return tmp_path


@pytest.fixture
def hostile(tmp_path):
    ir = f"// {HOSTILE}\n```\n<img src=x>\n{BEFORE}"
    made = reproducer(text=HOSTILE, before=ir, after=ir + HOSTILE, passes=(f"--{HOSTILE}",), tool=HOSTILE)
    write_campaign(tmp_path, [made])
    return tmp_path


def report(folder, format):
    ended = irfuzz("report", folder, "--format", format)
    assert ended.code == 0, ended.err
    return ended


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_json_sorts_findings_into_new_known_and_fixed(campaign):
    data = report(campaign, "json").json
    statuses = {finding["passes"][0]: finding["status"] for finding in data["findings"]}
    assert statuses == {"--cse": "new", "--inline": "known", "--mem2reg": "fixed", "--math-expand-ops": "new"}
    assert [len(data[status]) for status in ("new", "known", "fixed")] == [2, 1, 1]
    assert data["programs"] == 1500
    assert data["passes"]["--cse"].items() >= {"changed": 400, "proved": 100, "findings": 1}.items()


def test_the_terminal_report_has_each_part_and_fits_80_columns(campaign, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = report(campaign, "terminal").out
    assert "2 new, 1 known, 1 fixed" in out
    assert re.search(r"--cse +1,000 +40% +25% +1\n", out)
    assert re.search(r"my\.op +3\n", out)
    assert re.search(r"- +%0 = arith.muli.*\n +\+ +%0 = arith.addi", out)
    assert "Findings over time" in out and "\x1b" not in out
    assert all(
        len(line) <= 80 or line.startswith(("  saved in", "  there, run")) for line in out.splitlines()
    )


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_it_declines(campaign, monkeypatch, variables, coloured):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in ({"FORCE_COLOR": "1", "TERM": "xterm"} | variables).items():
        monkeypatch.setenv(name, value)
    assert bool(re.search(r"\x1b\[(\d;)*3\dm", report(campaign, "terminal").out)) is coloured


@pytest.mark.parametrize("format", ["terminal", "junit", "markdown", "html"])
def test_lossy_passes_are_kept_apart(campaign, format):
    others, lossy = report(campaign, format).out.split("Lossy on purpose", 1)
    assert "miscompile-cse" in others
    assert "miscompile-math-expand" in lossy and "miscompile-math-expand" not in others


def test_junit_fails_only_new_findings(campaign):
    root = ElementTree.fromstring(report(campaign, "junit").out)
    assert root.attrib.items() >= {"tests": "5", "failures": "2", "skipped": "1", "errors": "0"}.items()
    assert BEFORE in root.find(".//failure").text


def test_markdown_of_one_finding_is_a_bug_report(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    out = report(folder, "markdown").out
    fences = [token.content for token in MarkdownIt().parse(out) if token.type == "fence"]
    assert fences[:2] == [BEFORE, "mlir-opt-22 before.mlir --cse\n"]
    assert "22.1.8" in out and "irfuzz report" not in out


def test_the_page_is_self_contained_with_a_plot_and_a_diff(campaign):
    page = Page(report(campaign, "html").out)
    assert page.tags.count("circle") == 4
    assert {("class", "removed"), ("class", "added")} <= set(page.attributes)
    ids = {value for name, value in page.attributes if name == "id"}
    assert {value[1:] for name, value in page.attributes if name in ("href", "src")} == ids


@pytest.mark.parametrize("format", FORMATS)
def test_no_control_character_gets_through(hostile, format):
    out = report(hostile, format).out
    assert "[bold red]x[/] [/nope] :smile:" in out
    assert all(character.isprintable() for character in out.replace("\n", ""))


def test_hostile_text_makes_no_element(hostile):
    for html in (report(hostile, "html").out, MarkdownIt().render(report(hostile, "markdown").out)):
        page = Page(html)
        assert not {"script", "img"} & set(page.tags)
        assert "<script>a()</script>" in page.text and "<img src=x>" in page.text
    failure = ElementTree.fromstring(report(hostile, "junit").out).find(".//failure")
    assert "</td><script>" in failure.get("message")
    assert report(hostile, "json").json["findings"][0]["message"] == HOSTILE


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_finding_is_named_beside_the_others(tmp_path, format):
    broken, intact = write_campaign(tmp_path, [reproducer("--cse"), reproducer("--sccp")])
    (broken / "finding.json").write_text("{")
    out = report(tmp_path, format).out
    assert broken.name in out and intact.name in out


@pytest.mark.parametrize("format", FORMATS)
def test_a_campaign_without_findings_has_a_report(tmp_path, format):
    write_campaign(tmp_path, [])
    assert "--sccp" in report(tmp_path, format).out


def test_a_long_trace_is_cut_around_the_place_where_the_sides_part():
    steps = [Step(line, "arith.addi", ["1"], parts=line == 500) for line in range(1000)]
    ((_, shown),) = witness_traces(Witness("f", [], "1", "2", "", "value", before_steps=steps))
    assert steps[500] in shown
    assert shown[0] + MAX_STEPS + shown[-1] == 1000


def test_a_share_never_rounds_to_none_or_all():
    assert [share(part, 1000) for part in (0, 1, 500, 999, 1000)] == ["0%", "<1%", "50%", ">99%", "100%"]


def test_a_long_listing_is_cut_except_in_its_own_report(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer(before="// filler\n" * 1000 + BEFORE)])
    for format in ("markdown", "junit"):
        out = report(tmp_path, format).out
        assert out.count("// filler") == 200 and "more lines" in out
    assert report(folder, "markdown").out.count("// filler") == 1000


@pytest.mark.parametrize("format", ["terminal", "junit", "markdown", "html"])
def test_a_run_that_changed_nothing_does_not_look_clean(tmp_path, format):
    write_campaign(tmp_path, [])
    (run,) = tmp_path.glob("runs/*.json")
    run.write_text(re.sub(r'"changed": \d+', '"changed": 0', run.read_text()))
    assert "the target changed none" in report(tmp_path, format).out
