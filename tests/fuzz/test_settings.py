from pathlib import Path

import pytest

from fuzz.settings import Settings, load_settings, parse_duration
from ircore import InputError
from tests.commands import irfuzz


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("90s", 90), ("1.5m", 90), ("8h", 28800), ("1h30m", 5400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0s", "-5s", "10x", "m", "1h 30m", "nan", "5ms"])
def test_what_is_no_duration(text):
    with pytest.raises(InputError, match="duration"):
        parse_duration(text)


@pytest.mark.parametrize(("file", "header"), [("irfuzz.toml", ""), ("pyproject.toml", "[tool.irfuzz]\n")])
def test_flags_stand_above_the_file(file, header):
    Path(file).write_text(f'{header}seed = 5\njobs = 3\npasses = "--cse"\nno-minimise = true\nfrom = "t"\n')
    expected = Settings(seed=0, jobs=3, passes=("--cse",), minimise=False, from_="t")
    assert load_settings(seed=0, jobs=None, passes=None) == expected


def test_a_rewrite_flag_replaces_the_passes_of_the_file():
    Path("irfuzz.toml").write_text('tool = "my-opt"\npasses = ["--cse"]')
    assert load_settings(rewrite=["cse"]) == Settings(tool="my-opt", rewrite=("cse",))


def test_irfuzz_toml_wins_and_a_strangers_pyproject_is_not_read():
    Path("pyproject.toml").write_text("not [ toml")
    assert load_settings() == Settings()
    Path("pyproject.toml").write_text("[tool.irfuzz]\nseed = 1")
    Path("irfuzz.toml").write_text("jobs = 2")
    assert load_settings() == Settings(jobs=2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("progams = 5", ["irfuzz.toml", "did you mean 'programs'"]),
        ('jobs = "two"', ["irfuzz.toml", "'jobs'"]),
        ("jobs = 0", ["irfuzz.toml", "jobs must be"]),
        ('time = "soon"', ["irfuzz.toml", "duration"]),
        ("seed = ", ["irfuzz.toml", "Invalid value"]),
        ('rewrite = ["split-blok"]', ["did you mean 'split-block'"]),
        ('tool = "x"\npasses = "\'--cse"', ["closing quotation"]),
    ],
)
def test_a_bad_setting_is_one_message_and_nothing_is_written(content, words):
    Path("irfuzz.toml").write_text(content)
    irfuzz("run").assert_refused(*words)
    assert not Path("irfuzz-out").exists()
