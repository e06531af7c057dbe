"""What the ledger keeps of an arm: its rows in `arms` and `_verdicts`, and its set of cases.

Working them out needs no ledger, so an import can do that before it takes the lock.
"""

import shutil
from typing import IO, Any, NamedTuple

import orjson

from eval_ledger import limits
from eval_ledger.store import verdicts
from eval_ledger.store.arm_summary import FIGURES, Times, summary_of
from eval_ledger.store.database import Database
from eval_ledger.store.sql_values import quickly_bound, sql_values
from eval_ledger.store.tally import ArmTally

_COLUMNS = ("run_id", *FIGURES, "_timed", "_questions", "_first_at", "_last_at")
_SAVE = f"REPLACE INTO arms ({','.join(_COLUMNS)}) VALUES ({','.join('?' * len(_COLUMNS))})"


class ArmRecord(NamedTuple):
    arm: str
    figures: list[Any]
    case_set: str | None
    cases: IO[bytes]
    marks: str
    failures: bytes | None


def record_of(tally: ArmTally, missing: int, found: verdicts.Verdicts, times: Times, cases: IO[bytes]) -> ArmRecord:
    """`cases` is an empty stream, which must stay open until the record is saved."""
    tally.totals.missing = missing
    case_set, marks, counts = verdicts.packed(found.blocks, cases)
    row = summary_of(tally.totals, counts, times, case_set).to_row()
    figures = quickly_bound(sql_values([*row.values(), tally.timed, tally.questions, *(tally.span or (None, None))]))
    failures = None if found.failures is None else orjson.dumps(list(found.failures.items()))
    return ArmRecord(tally.totals.arm, figures, case_set, cases, marks, failures)


def save(db: Database, run_id: int, record: ArmRecord) -> None:
    if record.case_set:
        _save_case_set(db, record.case_set, record.cases)
        db.execute("REPLACE INTO _verdicts VALUES (?, ?, ?, ?)", [run_id, record.arm, record.marks, record.failures])
    db.execute(_SAVE, [run_id, *record.figures])


def _save_case_set(db: Database, digest: str, cases: IO[bytes]) -> None:
    """A long one is written piece by piece, so that a million names are never in memory at once."""
    size = cases.tell()
    cases.seek(0)
    if size < limits.MB:
        db.execute("INSERT OR IGNORE INTO _case_sets VALUES (?, ?)", [digest, cases.read()])
    elif not db.value("SELECT 1 FROM _case_sets WHERE digest = ?", [digest]):
        row = db.execute("INSERT INTO _case_sets VALUES (?, zeroblob(?))", [digest, size]).lastrowid or 0
        shadowed = db.value("SELECT 1 FROM sqlite_temp_master WHERE name = '_case_sets'")
        with db.connection.blobopen("_case_sets", "cases", row, name="temp" if shadowed else "main") as blob:
            shutil.copyfileobj(cases, blob)
