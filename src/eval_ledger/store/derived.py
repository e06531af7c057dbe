"""The rows that are derived from transcripts, behind the views `calls` and `behaviour`.

Invariants: a run in `_derived` has all its rows, and the views are in the file only while every run does. So another
program finds them whole or not at all. The ledger's own readers use temporary views of the same names.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from eval_ledger.store.database import Database

TABLES = ("_calls", "_behaviour")
CALL_COLUMNS = ("outcome_id", "step", "tool", "action", "target", "failed", "error", "streak")
BEHAVIOUR_COLUMNS = (
    *("outcome_id", "turns", "calls", "failed_calls", "repeated_calls", "longest_loop"),
    *("read_calls", "search_calls", "edit_calls", "test_calls", "run_calls", "web_calls", "delegate_calls"),
    *("other_calls", "edited", "ran_tests", "edited_tests", "tested_after_last_edit", "last_test_failed"),
    *("ended_in_loop", "loop"),
)
VIEWS = {"calls": CALL_COLUMNS, "behaviour": BEHAVIOUR_COLUMNS}
_KEYS = {"_calls": "outcome_id, step", "_behaviour": "outcome_id", "_derived": "run_id"}


def forget(db: Database, run_id: int, outcome_ids: Iterable[int] = ()) -> None:
    """Call whenever a run gains outcomes, and name those that have changed or gone."""
    db.execute("DELETE FROM _derived WHERE run_id = ?", [run_id])
    withdraw_views(db)
    if rows := [(id_,) for id_ in outcome_ids]:
        derived = "SELECT 1 FROM _behaviour WHERE outcome_id BETWEEN ? AND ? LIMIT 1"
        for table in TABLES if db.value(derived, min(rows) + max(rows)) else ():
            db.connection.executemany(f"DELETE FROM {table} WHERE outcome_id = ?", rows)


def withdraw_views(db: Database) -> None:
    # A user may have taken one of the names while it was free.
    ours = "SELECT name FROM main.sqlite_master WHERE name IN ('calls', 'behaviour') AND sql GLOB '* FROM _' || name"
    for name in db.column(ours):
        db.execute(f"DROP VIEW main.{name}")


def pending_runs(db: Database, reader: str, among: str = "1") -> list[tuple[int, str]]:
    """The id and format of each run that meets the condition and lacks rows from this version of the reader."""
    done = "SELECT run_id FROM _derived WHERE (SELECT reader FROM _derived_by) = ?"
    return db.execute(
        f"SELECT id, format FROM runs WHERE {among} AND id NOT IN ({done}) ORDER BY id", [reader]
    ).fetchall()


def pending_outcomes(db: Database, reader: str, run_id: int, also: str) -> list[int]:
    """Those with a transcript, or that meet `also`, which lack rows."""
    return db.column(
        "SELECT id FROM outcomes WHERE run_id = ?"
        f" AND ({also} OR EXISTS (SELECT 1 FROM transcripts t WHERE t.outcome_id = outcomes.id))"
        " AND NOT EXISTS (SELECT 1 FROM _behaviour b, _derived_by d WHERE b.outcome_id = outcomes.id AND d.reader = ?)",
        [run_id, reader],
    )


def adopt_reader(db: Database, reader: str) -> None:
    """Drop whatever another version of the reader derived."""
    if db.value("SELECT reader FROM _derived_by") != reader:
        if not is_shadowed(db):
            withdraw_views(db)
        for table in (*_KEYS, "_derived_by"):
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO _derived_by VALUES (?)", [reader])


def save(db: Database, behaviour: Sequence[Any], failed_checks: str | None, calls: Iterable[Sequence[Any]]) -> None:
    """`behaviour` and each call are rows of the views."""
    row = (*behaviour, failed_checks)
    db.execute(f"REPLACE INTO _behaviour VALUES ({','.join('?' * len(row))})", row)
    db.connection.executemany(f"REPLACE INTO _calls VALUES ({','.join('?' * len(CALL_COLUMNS))})", calls)


def finish_run(db: Database, run_id: int) -> None:
    db.execute("REPLACE INTO _derived SELECT id FROM runs WHERE id = ?", [run_id])


def create_views(db: Database, schema: str) -> None:
    for name, columns in VIEWS.items():
        db.execute(f"CREATE VIEW IF NOT EXISTS {schema}.{name} AS SELECT {', '.join(columns)} FROM _{name}")


def has_views(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM main.sqlite_master WHERE name = 'behaviour'"))


def is_shadowed(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM temp.sqlite_master WHERE name = '_derived'"))


def shadow(db: Database) -> None:
    """Give this connection copies of its own to add to. A temporary table hides the stored one of the same name."""
    if not is_shadowed(db):
        for table, key in (*_KEYS.items(), ("_derived_by", "reader")):
            db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}")
            db.execute(f"CREATE UNIQUE INDEX temp.{table}_key ON {table} ({key})")


@contextmanager
def temporary_writes(db: Database) -> Iterator[None]:
    """Let a reading connection write its temporary tables. `query.guarded` restores the guard on users' SQL."""
    db.connection.set_authorizer(None)
    only_reads = db.value("PRAGMA query_only")
    db.execute("PRAGMA query_only = OFF")
    try:
        yield
    finally:
        db.execute(f"PRAGMA query_only = {only_reads:d}")
