import json
import shutil
from pathlib import Path

import pytest

from corpus.finding import Finding, load_finding
from corpus.folder import read_folder, read_results
from corpus.store import open_store
from ircore import InputError
from tests.findings import reproducer, write_campaign

STORED = Path(__file__).with_name("format-1")


def test_a_finding_is_read_as_it_was_written(tmp_path):
    written = reproducer(text="é \udcff \x00", before="// \udcff\n", after=None)
    (folder,) = write_campaign(tmp_path, [written])
    assert load_finding(folder).reproducer == written
    assert sorted(file.name for file in folder.iterdir()) == ["before.mlir", "finding.json", "original.mlir"]


def test_the_record_has_the_keys_that_scripts_rely_on(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    record = json.loads((folder / "finding.json").read_text())
    expected = {
        "format": 1,
        "kind": "miscompile",
        "tool": "mlir-opt-22",
        "passes": ["--cse"],
        "rewrite": None,
    }
    assert record.items() >= (expected | {"hits": 5, "seed": 7}).items()
    assert record["command"] == "irfuzz check before.mlir --tool mlir-opt-22 --passes=--cse"
    assert record["versions"] and record["witness"]["inputs"]


def test_a_stored_folder_of_format_1_opens():
    contents = read_results(STORED)
    assert not contents.damaged
    assert {finding.reproducer.kind for finding in contents.findings} == {"miscompile", "notification"}
    assert all(finding.id == finding.folder.name for finding in contents.findings)
    assert [run.tally.programs for run in contents.runs] == [100, 100]


def edit(**changes):
    def damage(folder):
        record = folder / "finding.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | changes))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "finding.json").write_text('{"format": 1, "ki'), "not JSON"),
        (lambda folder: (folder / "finding.json").write_bytes(b"\xff\x00"), "not JSON"),
        (lambda folder: (folder / "finding.json").write_text("[]"), "format"),
        (lambda folder: (folder / "finding.json").unlink(), "finding.json: No such file"),
        (lambda folder: (folder / "before.mlir").unlink(), "before.mlir: No such file"),
        (lambda folder: (folder / "before.mlir").write_text(""), "empty"),
        (edit(format=2), "format 2"),
        (edit(hits="many"), "'hits'"),
        (edit(hits=True), "'hits'"),
        (edit(kind="other"), "'kind'"),
        (edit(passes="--cse"), "'passes'"),
        (edit(witness={}), "lacks"),
        (edit(seconds=float("nan")), "'seconds'"),
    ],
)
def test_a_damaged_finding_is_named_and_the_others_are_read(tmp_path, damage, cause):
    broken, intact = write_campaign(tmp_path, [reproducer("--cse"), reproducer("--sccp")])
    damage(broken)
    contents = read_folder(tmp_path)
    assert [finding.folder for finding in contents.findings] == [intact]
    assert cause in contents.damaged[broken]


def test_finding_it_again_sets_a_damaged_folder_aside(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    (folder / "finding.json").write_text("my notes")
    with open_store(tmp_path) as store:
        store.add_finding(Finding(folder, reproducer(), 1, 0))
    assert load_finding(folder).hits == 1
    assert [file.read_text() for file in tmp_path.glob("damaged/*/finding.json")] == ["my notes"]


def test_a_finding_deleted_during_a_run_comes_back_whole(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    finding = load_finding(folder)
    shutil.rmtree(folder)
    with open_store(tmp_path) as store:
        store.update_finding(finding)
    assert load_finding(folder) == finding


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    with open_store(tmp_path), pytest.raises(InputError, match="in use"), open_store(tmp_path):
        pass
    with open_store(tmp_path):
        pass


def test_what_a_kill_left_half_written_is_no_finding_and_is_cleared(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    leftover = folder.rename(tmp_path / ".irfuzz-partial-0")
    assert not read_folder(tmp_path).findings
    with open_store(tmp_path):
        assert not leftover.exists()


def test_one_finding_and_a_folder_of_findings_are_read_too(tmp_path):
    (folder,) = write_campaign(tmp_path, [reproducer()])
    for path in (folder, folder.parent):
        assert [finding.folder for finding in read_results(path).findings] == [folder]


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="no campaign"):
        read_results(tmp_path)
