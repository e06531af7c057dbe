"""A run, and an arm that nothing else labels, takes the nearest name that tells it apart."""

import json
import shutil

import pytest
from builders import write_lines
from formats.format_fixtures import FORMATS


@pytest.fixture
def named(ledger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*paths):
        ledger("import", *(write_lines(tmp_path / path, [{"id": path, "passed": True}] * 2) for path in paths))
        return " ".join(
            f"{run}={arm}" for run, arm in ledger.sql("SELECT name, arm FROM runs JOIN arms ON run_id = id")
        )

    return run


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("gpt/results.json claude/results.json", "gpt=gpt claude=claude"),
        ("gpt/out/results.json", "gpt=gpt"),
        ("results.json a/nightly.jsonl", "results=results nightly=nightly"),
        ("a/logs/scores.json b/logs/scores.json", "a=a b=b"),
        ("a/1/x.json a/2/x.json b/1/x.json", "a/1=a a/2=a b/1=b"),
        ("a/x.json a/y.json b/x.json b/y.json", "a/x=a/x a/y=a/y b/x=b/x b/y=b/y"),
        ("2027-01-01/gpt.json 2027-01-02/gpt.json", "2027-01-01=gpt 2027-01-02=gpt"),
        ("gpt/2027-01-01/results.json", "2027-01-01=gpt"),
        ("nightly.jsonl.tmp", "nightly=nightly"),
    ],
)
def test_names_in_one_import(named, paths, names):
    assert named(*paths.split()) == names


def test_a_later_namesake_gives_way_and_a_known_path_keeps_its_arm(named, ledger, tmp_path):
    named("gpt/scores.jsonl")
    assert named("claude/scores.jsonl") == "scores=scores claude=claude"
    ledger("import", write_lines(tmp_path / "gpt/scores.jsonl", [{"id": "other", "passed": False}] * 2))
    assert ledger.sql("SELECT arm FROM arms WHERE run_id = 3") == [("scores",)]


def test_jobs_of_one_name_go_by_their_parents(ledger, tmp_path):
    for agent in "abc":
        job = shutil.copytree(FORMATS / "harbor-job", tmp_path / agent / "terminal-bench-2-0") / "result.json"
        job.write_text(json.dumps(json.loads(job.read_text()) | {"id": agent}))
    ledger("import", tmp_path)
    assert ledger.sql("SELECT name FROM runs") == [("a",), ("b",), ("c",)]


@pytest.mark.parametrize("link", ["latest.jsonl", "a-link.jsonl"])
def test_a_link_beside_a_file_does_not_name_its_run(ledger, tmp_path, link):
    (tmp_path / link).symlink_to(write_lines(tmp_path / "atlas.jsonl", [{"id": "a", "passed": True}] * 2))
    ledger("import", tmp_path)
    assert ledger.sql("SELECT name, arm FROM runs JOIN arms ON run_id = id") == [("atlas", "atlas")]
