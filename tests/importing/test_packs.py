"""Small files are read and stored together. That must give the ledger that importing them one by one gives."""

import os
import random
import shutil

import pytest
from builders import ab_report, arm, case, completion, eval_core, write_json, write_lines
from conftest import Cli

from eval_ledger import Ledger, limits
from eval_ledger.importing import groups
from eval_ledger.importing.sameness import apply
from eval_ledger.store import run_tally

UNLIKE = {"imported_at", "tagged_at", "applied_at", "stamp", "_files.id", "outcomes._exact"}
"""Most depend on the clock. `_exact` may repeat a value that `more_fields` holds exactly, so exports are compared."""


def contents(ledger):
    held = {}
    for (table,) in ledger.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
        names = [name for (name,) in ledger.sql(f"SELECT name FROM pragma_table_info('{table}')")]
        columns = ",".join(f"`{name}`" for name in names if UNLIKE.isdisjoint([name, f"{table}.{name}"]))
        without_random = " WHERE substr(key, 1, 1) != CAST('u' AS BLOB)" if table == "_keys" else ""
        held[table] = [names, *ledger.sql(f"SELECT {columns} FROM {table}{without_random} ORDER BY {columns}")]
    held["exports"] = [ledger("export", run_id).out for (run_id,) in ledger.sql("SELECT id FROM runs")]
    return held


def write_one(dice, folder, n):
    path, size = folder / f"{n:02}.json", dice.choice([1, 3, 8, 30])
    more = {f"field{dice.randrange(12)}": dice.choice([n, "a", [n], None, True, float("nan"), 2**70])}
    match dice.choice(["cases", "cases", "ab", "calls", "grades", "bare", "bare", "other"]):
        case "cases":
            cases = [case(f"c{i}", dice.random() < 0.7, tokens=n, **more) for i in range(size)]
            cases[-1] |= dice.choice([{}, {"passed": "maybe"}, {"transcript": [{"role": "user", "content": "hi"}]}])
            write_json(path, eval_core(cases, when=f"2026-07-01 09:{n:02}:00"))
        case "ab":
            write_lines(folder / f"{n:02}-chat.jsonl", [{"role": "user", "content": f"task {n}"}])
            pair = arm(wall_ms=n + 1, transcript_path=f"{n:02}-chat.jsonl"), arm(False, transcript_path="gone.jsonl")
            write_json(path, ab_report([pair] * size, stats={"paired_tasks": dice.choice([size, 99])}))
        case "calls":
            calls = [completion(trace_id=f"{n}-{i}", root_model=dice.choice("mn"), **more) for i in range(size)]
            write_lines(path.with_suffix(".jsonl"), [*calls, {"event": "stop"}])
        case "grades":
            rows = [{"case": f"c{i % 4}", "score": dice.random(), "scores": {"style": i}} | more for i in range(size)]
            write_lines(path.with_suffix(".jsonl"), rows)
        case "bare":
            path.with_suffix(".csv").write_text("case,passed\na,true\nb,false\n")
        case _:
            path.with_suffix(".png").write_bytes(b"\x89PNG")


@pytest.fixture
def stored_together(monkeypatch):
    sizes, add_runs = [], apply.add_runs
    monkeypatch.setattr(apply, "add_runs", lambda *given: sizes.append(len(ids := add_runs(*given))) or ids)
    return sizes


@pytest.mark.parametrize("seed", range(6))
def test_files_together_give_the_ledger_of_one_by_one(ledger, tmp_path, monkeypatch, stored_together, seed):
    monkeypatch.setattr(limits, "ROWS_AT_ONCE", 20)
    monkeypatch.setattr(limits, "COLUMNS", 25)
    monkeypatch.setattr(run_tally, "LONG_RUN", 25)
    monkeypatch.setattr(groups, "_PACK_BYTES", 70_000)
    dice, folder = random.Random(seed), tmp_path / "results"
    folder.mkdir()
    for n in range(40):
        write_one(dice, folder, n)
    for make in (shutil.copy, os.link, os.symlink):
        original = dice.choice(sorted(folder.glob("??.*")))
        make(original, original.with_stem(f"{dice.choice([original.stem, '99'])}_{make.__name__}"))
    (folder / "20-cut.json").write_text('{"model": "m", "report": {"outc')

    alone = Cli(tmp_path / "alone.db")
    for path in sorted(folder.iterdir()):
        Ledger(alone.db).import_paths(path, tags=["t"])
    assert not stored_together
    Ledger(ledger.db).import_paths(folder, tags=["t"])
    assert sum(stored_together) > 10 and max(stored_together) > 3
    expected = contents(alone)
    for table, rows in contents(ledger).items():
        assert rows == expected[table], table


def test_each_new_column_is_told_with_the_file_that_brought_it(ledger, tmp_path, stored_together):
    for n, field in enumerate(["first", "first", "second"]):
        write_json(tmp_path / "results" / f"{n}.json", eval_core([case(**{field: n})]))
    report = Ledger(ledger.db).import_paths(tmp_path / "results")
    assert stored_together == [3]
    assert [[field.name for field in file.new_fields][-1:] for file in report.files] == [["first"], [], ["second"]]


def test_a_value_that_cannot_be_stored_costs_only_its_own_file(ledger, tmp_path):
    deep = []
    for _ in range(limits.NESTING + 10):
        deep = [deep]
    for n, value in enumerate([1, deep, 3]):
        write_json(tmp_path / "results" / f"{n}.json", eval_core([case(tokens=n, value=value)]), indent=None)
    assert "1.json: a value is nested more than" in ledger("import", tmp_path / "results", code=1).err
    assert ledger.sql("SELECT value FROM outcomes") == [(1,), (3,)]


def test_a_folder_without_results_makes_no_ledger(ledger, tmp_path):
    for n in range(3):
        write_json(tmp_path / "results" / f"{n}.json", {"setting": n})
    ledger("import", tmp_path / "results", code=1)
    assert not ledger.db.exists()
