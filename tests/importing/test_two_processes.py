"""Many files are imported by two processes in turn. That must give the same ledger and the same words as one."""

import os
import shutil

import pytest
from builders import ab_report, arm, case, eval_core, write_json, write_lines

from eval_ledger.importing import groups
from eval_ledger.importing.parallel import turns as taking
from eval_ledger.importing.parallel import worker

TABLES = ("outcomes", "arms", "transcripts", "extras", "fields", "tags", "_verdicts", "_linked_files")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "results"
    for n in range(9):
        cases = [case(f"c{i}", (i + n) % 3 > 0, **{f"field{n}": [i]}) for i in range(20)]
        write_json(folder / f"{n}-run.json", eval_core(cases, when=f"2026-07-0{n + 1} 09:00:00"))
        write_lines(
            folder / f"{n}-chat.jsonl",
            [{"role": "user", "content": f"task {n}"}, {"role": "assistant", "content": "ok"}],
        )
        pairs = [(arm(wall_ms=n, transcript_path=f"{n}-chat.jsonl"), arm(False, transcript_path="gone.jsonl"))]
        write_json(folder / f"{n}-ab.json", ab_report(pairs))
    shutil.copy(folder / "1-run.json", folder / "2-copy.json")
    write_json(folder / "3-longer.json", eval_core([case("a")], "grows"))
    write_json(folder / "4-longer.json", eval_core([case("a"), case("b")], "grows"))
    for n in (5, 6):  # Past the limit on columns, and then a small file with a field that got none.
        write_lines(folder / f"{n}-wide.jsonl", [case(**{f"wide{i}": n for i in range(0 if n == 5 else 140, 150)})])
    (folder / "7-cut.json").write_text('{"model": "m", "report": {"outc')
    return folder


@pytest.fixture
def turns(monkeypatch):
    """Makes any import use two processes, and lists whether the second finished each of its turns."""
    finished, original = [], worker.Worker.finished_turn

    def noted(self):
        finished.append((reports := original(self)) is not None)
        return reports

    monkeypatch.setattr(worker.Worker, "finished_turn", noted)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1}, raising=False)
    monkeypatch.setattr(groups, "_GROUP_BYTES", 24_000)
    return finished


def imported(ledger, folder):
    said = ledger("import", folder, "--tag", "t", code=1).err
    held = {table: ledger.sql(f"select {'run_id, tag' if table == 'tags' else '*'} from {table}") for table in TABLES}
    assert not list(ledger.db.parent.glob("*-wal"))
    ledger.db.unlink()
    return said, held


def test_two_processes_give_the_same_ledger_as_one(ledger, folder, turns, monkeypatch):
    alone = imported(ledger, folder)
    assert turns == [] and "21 runs and 202 outcomes added" in alone[0]
    monkeypatch.setattr(taking, "_WORTH_A_PROCESS", 1)
    assert imported(ledger, folder) == alone
    assert len(turns) > 5 and all(turns)


def test_the_first_process_takes_over_when_the_second_dies(ledger, folder, turns, monkeypatch):
    alone, start_turn = imported(ledger, folder), worker.Worker.start_turn

    def dying(self):
        if len(turns) == 2:
            self._process.kill()
            self._process.wait()
        start_turn(self)

    monkeypatch.setattr(worker.Worker, "start_turn", dying)
    monkeypatch.setattr(taking, "_WORTH_A_PROCESS", 1)
    assert imported(ledger, folder) == alone
    assert turns[:4] == [True, True, False, False]
