"""Plug-ins, installed as pip would install them, with the manual's own example."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest
from builders import write_lines
from conftest import ROOT, Cli

PAGE = (ROOT / "docs" / "plugins.md").read_text("utf-8")
EXAMPLE = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
DECLARED = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])["project"]["entry-points"]
TAP = "TAP version 13\nok 1 - search\nnot ok 2 - refund\n"
SAID = [{"who": "user", "said": "find the zebra"}, {"who": "assistant", "said": "there"}]


@pytest.fixture
def install(tmp_path):
    """Returns the environment in which the package is installed."""

    def installed(module="ledger_tap", code=EXAMPLE, groups=DECLARED):
        (info := tmp_path / "site" / f"{module}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        lines = (f"[{group}]\n{name} = {value}\n" for group, named in groups.items() for name, value in named.items())
        (info / "entry_points.txt").write_text("".join(lines))
        (info.parent / f"{module}.py").write_text(code)
        return os.environ | {"PYTHONPATH": str(info.parent)}

    return installed


@pytest.fixture
def results(tmp_path):
    (folder := tmp_path / "results").mkdir()
    (folder / "atlas.tap").write_text(TAP)
    write_lines(folder / "rows.jsonl", [{"case": "a", "passed": True, "transcript": SAID}])
    return folder


def reader(code):
    start = "from eval_ledger.plugins import *\n"
    return "faulty", start + code, {"eval_ledger.readers": {"faulty": "faulty:READER"}}


def test_the_example_works_and_its_runs_outlast_it(ledger, tmp_path, install, results):
    env = install()
    ledger.process("import", results, env=env)
    assert ledger.sql("SELECT format, arm, passed, scored FROM arms JOIN runs ON id = run_id ORDER BY id") == [
        ("tap", "atlas", 1, 2),
        ("rows", "rows", 1, 1),
    ]
    (hit,) = json.loads(ledger.process("search", "zebra", "--format", "json", env=env).out)
    assert "user" in hit.values()

    assert "refund" in ledger("show", "atlas").out and "refund" in ledger("show", "atlas", "refund").out
    assert ledger("export", "atlas").out == '{"line":"ok 1 - search"}\n{"line":"not ok 2 - refund"}\n'
    other = Cli(tmp_path / "other.db")
    other("import", ledger.db)
    other("import", ledger.db)
    ledger.process("import", other.db, env=env)
    for sql in ("SELECT id, format FROM runs", "SELECT run_id, arm, case_id, status, score FROM outcomes"):
        assert other.sql(sql) == ledger.sql(sql) and len(ledger.sql(sql)) in (2, 3)


def test_the_second_process_has_plug_ins_that_only_the_first_was_told_of(tmp_path, install):
    site = install(code=EXAMPLE + "\nprint('loaded')")["PYTHONPATH"]
    (folder := tmp_path / "many").mkdir()
    for n in range(12):
        (folder / f"{n}.tap").write_text(TAP)
    script = f"""
import os, sys
sys.path.insert(0, {site!r})
from eval_ledger import Ledger
from eval_ledger.importing import groups
from eval_ledger.importing.parallel import turns, worker
os.sched_getaffinity, turns._WORTH_A_PROCESS, groups._GROUP_BYTES = lambda pid: [0, 1], 0, 52_000
turn, second = worker.Worker.finished_turn, []
worker.Worker.finished_turn = lambda self: second.extend(reports := turn(self)) or reports
print(Ledger({str(tmp_path / "l.db")!r}).import_paths({str(folder)!r}).outcomes, sum(one.outcomes for one in second))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["loaded", "24", "12"], done.stderr


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import nonesuch", "ModuleNotFoundError"),
        ("raise SystemExit(9)", "SystemExit: 9"),
        ("READER = 1", "it is no Reader"),
        ("READER = Reader('rows', print)", "another format is called rows"),
        ("READER = Reader('f', lambda source, options: 1 / 0)", "ZeroDivisionError"),
        ("READER = Reader('f', lambda source, options: Run([]))", "items is a function"),
    ],
)
def test_a_plug_in_that_fails_is_named_and_stops_nothing_else(ledger, install, results, code, said):
    install()
    err = ledger.process("import", results, env=install(*reader(code))).err
    assert err.count("the plug-in faulty failed") == 1 and said in err
    assert ledger.sql("SELECT format FROM runs") == [("tap",), ("rows",)]


@pytest.mark.parametrize(
    ("run", "said"),
    [
        ("Run(lambda: (Outcome({}, 'case', 'a', None, str(1 / n)) for n in (1, 0)))", "ZeroDivisionError"),
        ("Run(lambda: [Outcome({}, 'case', 'a', None, 'x', 'good')])", "a status must be"),
        ("Run(lambda: [Outcome({'a': {1}}, 'case', 'a', None, 'x')])", "not JSON serializable"),
        ("Run(lambda once=iter([]): once)", "start afresh"),
        ("nonesuch", "NameError"),
    ],
)
def test_a_reader_that_fails_on_its_file_costs_that_file(ledger, install, results, run, said):
    env = install(*reader(f"READER = Reader('f', lambda source, options: {run}, suffixes=('.tap',))"))
    err = ledger.process("import", results, env=env, code=1).err
    assert "atlas.tap: the plug-in faulty failed" in err and said in err
    assert ledger.sql("SELECT case_id FROM outcomes") == [("a",)]


def test_a_skipped_file_beside_a_plug_in_that_did_not_load_is_no_success(ledger, install, results):
    assert "error: the plug-in tap failed" in ledger.process("import", results, env=install(code="1 +"), code=1).err


def test_a_dialect_that_fails_is_named_above_the_entries(ledger, install, results):
    ledger("import", results)
    env = install(code=EXAMPLE + "\nSaid.read = lambda self, entries, timeline: timeline.say('user', 'half') + 1")
    shown = ledger.process("show", "rows", "a", "--format", "json", env=env).out
    assert "the plug-in said failed (TypeError" in shown and "zebra" in shown and '"half"' not in shown


def test_without_plug_ins_nothing_is_loaded_for_them(ledger, results):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ledger("import", results)
    loaded = ledger.process("import", "--new", results / "rows.jsonl", env=env).err
    assert "eval_ledger.entry_points" in loaded
    assert not re.search(r"importlib\.metadata|formats\.plugged|formats\.tables|xml_tree", loaded)


def test_a_dialect_says_that_its_words_span_entries(ledger, tmp_path, install):
    code = """
from eval_ledger.plugins import Usage
NAME = "pieces"
proves = fits = lambda entry: "piece" in entry
splits_text = lambda entries: True
def read(entries, timeline):
    timeline.say("assistant", "".join(entry["piece"] for entry in entries))
    return Usage()
"""
    env = install("pieces", code, {"eval_ledger.dialects": {"pieces": "pieces"}})
    row = {"case": "a", "passed": True, "transcript": [{"piece": "a zeb"}, {"piece": "ra"}]}
    ledger.process("import", write_lines(tmp_path / "rows.jsonl", [row]), env=env)
    assert len(json.loads(ledger.process("search", "zebra", "--format", "json", env=env).out)) == 1
