import math
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from builders import case, completion, write_lines
from formats.format_fixtures import FORMATS, columns, exactly, load

from eval_ledger import ArmOutcome, CaseOutcome, Duration, Ledger, LedgerError, RecordError, RlmCompletion

KILLED = """
import os, signal, sys
from eval_ledger import Ledger
with Ledger(sys.argv[1]).record("nightly") as run:
    for n in range(300):
        run.add({"case": f"c{n}", "passed": n % 3 == 0})
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def api(ledger):
    return Ledger(ledger.db)


def test_import_query_export_and_compare(api):
    report = api.import_paths(FORMATS / "coder-ab.json", FORMATS / "eval-core.json", FORMATS / "gone.json", tags="ci")
    assert (report.ok, report.run_ids, report.outcomes, report.files[2].action) == (False, [1, 2], 9, "failed")
    assert api.query("SELECT passed, latency FROM outcomes WHERE case_id = ?", ["refund"]) == [
        {"passed": True, "latency": {"secs": 1, "nanos": 500000000}}
    ]
    assert list(api.export("eval-core")) == load("eval-core.json")["report"]["outcomes"]
    assert api.compare().paired == 2
    with pytest.raises(LedgerError):
        api.query("DELETE FROM outcomes")


def test_reading_makes_no_ledger(api, ledger):
    with pytest.raises(LedgerError, match="there is no ledger"):
        api.query("SELECT 1")
    assert not ledger.db.exists()


def test_each_outcome_shows_as_it_arrives(api, ledger):
    with api.record("nightly", model="m", suite="s", tags=["ci"], meta={"seed": 1}) as run:
        for count in range(1, 6):
            assert run.add(CaseOutcome("a", count < 3, latency=Duration(2))) == count
            assert api.query("SELECT attempted FROM arms") == [{"attempted": count}]
    assert ledger.sql("SELECT arm, pass_rate, trials, p50_ms, meta, tag FROM arms, runs, tags") == [
        ("m", 0.4, 5, 2000, '{"seed":1}', "ci")
    ]


def test_a_recorded_ab_run_compares(api):
    with api.record("ab") as run:
        for task, control in enumerate([ArmOutcome(False), ArmOutcome.infra("no launch", 1)]):
            run.add(ArmOutcome(True), case=f"t{task}", arm="native")
            run.add(control, case=f"t{task}", arm="codex")
    found = api.compare("ab:codex", "ab:native")
    assert (found.paired, found.candidate_only) == (1, 1)


def test_completions_and_plain_dicts(api, ledger):
    with api.record("calls") as run:
        run.add(RlmCompletion.from_dict(completion()))
    rows = [{"case": "a", "score": score, "trial": trial, "cost": 2} for trial, score in enumerate([1, math.nan])]
    with api.record("graded") as run:
        for row in rows:
            run.add(row)
    assert columns(ledger, "arm, trial, status, compression_ratio, cost") == [
        ("m", 1, "pass", 0.1, None),
        ("graded", 1, "pass", None, 2),
        ("graded", 2, "unscored", None, 2),
    ]
    assert exactly(list(api.export("graded"))) == exactly(rows)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (case(passed="yes"), "'passed' is not true"),
        (case(when=object()), "not JSON"),
        (case(when=date(2026, 7, 1)), "not JSON"),
        (completion(), "another run"),
    ],
)
def test_a_bad_record_is_refused_and_recording_goes_on(api, ledger, record, message):
    with api.record("r") as run:
        run.add(case())
        with pytest.raises(RecordError, match=message):
            run.add(record)
        run.add(case())
    assert columns(ledger, "trial") == [(1,), (2,)]
    with pytest.raises(LedgerError, match="closed"):
        run.add(case())


def test_threads_share_a_recorder_beside_an_import(api, ledger):
    with api.record("r") as run, ThreadPoolExecutor(4) as pool:
        imported = pool.submit(api.import_paths, FORMATS / "eval-core.json")
        list(pool.map(lambda n: run.add({"case": n % 50, "passed": True, f"f{n % 7}": n}), range(200)))
    assert imported.result().ok
    assert ledger.sql("SELECT attempted, cases, trials FROM arms WHERE arm = 'r'") == [(200, 50, 4)]


def test_a_removed_run_takes_no_more_outcomes(api, ledger):
    with api.record("r") as run:
        run.add(case())
        ledger.process("rm", "r", "--yes")
        with pytest.raises(LedgerError, match="was removed"):
            run.add(case())
    assert ledger.sql("SELECT count(*) FROM outcomes") == [(0,)]


def test_a_killed_recorder_keeps_its_outcomes_and_their_figures(ledger):
    assert subprocess.run([sys.executable, "-c", KILLED, ledger.db]).returncode == -signal.SIGKILL
    assert [(row["attempted"], row["passed"]) for row in ledger.json("runs")] == [(300, 100)]
    assert len(ledger.json("cases")) == 300
    ledger("import", FORMATS / "plain.jsonl")
    assert ledger.sql("SELECT attempted, passed FROM arms WHERE run_id = 1") == [(300, 100)]


@pytest.mark.parametrize(
    "rows",
    [
        [{"case": n, "score": score} for n, score in enumerate([5, 1, 4, 1, 3])],
        [{"case": n, "score": score} for n, score in enumerate([1, 0, 1, 4])],
        [{"case": "a", "passed": True, "trial": trial} for trial in (1, 0, 2)],
        [{"case": case, "passed": True} for case in ("1", 1, "1")],
    ],
)
@pytest.mark.parametrize("pass_at", [None, 3])
def test_recording_gives_what_importing_the_same_records_gives(api, ledger, tmp_path, rows, pass_at):
    with api.record("r", pass_at=pass_at) as run:
        for row in rows:
            run.add(row)
    mapped = {"score": "score"} if "score" in rows[0] else {"trial": "trial"} if "trial" in rows[0] else {}
    assert api.import_paths(write_lines(tmp_path / "r.jsonl", rows), map=mapped, pass_at=pass_at).ok
    for table, names in (("outcomes", "case_id, trial, status, score"), ("arms", "scored, passed, cases, trials")):
        recorded, imported = (ledger.sql(f"SELECT arm, {names} FROM {table} WHERE run_id = ?", id_) for id_ in (1, 2))
        assert recorded == imported != []


FORKED = """
import os, sys
from eval_ledger import Ledger
with Ledger(sys.argv[1]).record("nightly") as run:
    if sys.argv[2] == "after":
        run.add({"case": "first", "passed": False})
    for child in range(4):
        if not os.fork():
            for n in range(100):
                run.add({"case": f"c{n}", "passed": True})
            os._exit(0)
    assert [os.wait()[1] for _ in range(4)] == [0] * 4
    if sys.argv[2] == "before":
        run.add({"case": "first", "passed": False})
"""


@pytest.mark.parametrize("when", ["before", "after"])
def test_forked_processes_record_into_one_run(ledger, when):
    subprocess.run([sys.executable, "-c", FORKED, ledger.db, when], check=True, timeout=100)
    assert ledger.sql("SELECT run_id, attempted, passed, cases, trials FROM arms") == [(1, 401, 400, 101, 4)]
    assert ledger.sql("SELECT count(DISTINCT case_id || ' ' || trial) FROM outcomes") == [(401,)]
    assert ledger.sql("PRAGMA integrity_check") == [("ok",)]
