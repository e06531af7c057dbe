"""Each arm's figures, worked out when its outcomes are written so that no list of runs has to read outcomes."""

from eval_ledger.store import arm_records
from eval_ledger.store.call_sums import CALL_FIELDS
from eval_ledger.store.catalog import Catalog
from eval_ledger.store.database import Database
from eval_ledger.store.run_tally import CALL_NEEDS, StoredTally, Tally
from eval_ledger.store.tally import NEEDED
from eval_ledger.store.verdicts import Marks

_PAGE = 2000


def tally_of_run(db: Database, run_id: int, condition: str = "1") -> Tally:
    """Of the run's outcomes that meet an SQL condition."""
    _count(db, run_id, tally := Tally(), {name: name for name in NEEDED}, condition)
    return tally


def _count(db: Database, run_id: int, tally: Tally, expressions: dict[str, str], condition: str) -> None:
    names = ("id", *expressions)
    cursor = db.execute(
        f"SELECT id, {','.join(expressions.values())} FROM outcomes WHERE run_id = {run_id:d} AND {condition}"
        " ORDER BY id"
    )
    while page := cursor.fetchmany(_PAGE):
        columns = dict(zip(names, zip(*page, strict=True), strict=True))
        scores = db.execute(
            "SELECT * FROM scores WHERE outcome_id BETWEEN ? AND ?", [page[0][0], page[-1][0]]
        ).fetchall()
        rows = {id_: row for row, id_ in enumerate(columns["id"])} if scores else {}
        tally.add(columns, [(rows[id_], name, value) for id_, name, value in scores if id_ in rows])


def summarise(db: Database, run_id: int) -> None:
    """Store the run's figures, counting all its outcomes."""
    earlier = _case_sets(db, run_id)
    for table in ("arms", "_verdicts", "_portions", "_tallies"):
        db.execute(f"DELETE FROM {table} WHERE run_id = ?", [run_id])
    _bring_up_to_date(db, run_id, StoredTally(db, run_id), earlier)


def extend(db: Database, run_id: int, marks: Marks | None = None) -> None:
    """The same for a run whose only change since is that it gained outcomes. A long one counts just those."""
    if tally := StoredTally.resumed(db, run_id, marks or Marks(db, run_id)):
        _bring_up_to_date(db, run_id, tally, _case_sets(db, run_id))
    else:
        summarise(db, run_id)


def _case_sets(db: Database, run_id: int) -> list[str]:
    return db.column("SELECT DISTINCT case_set FROM arms WHERE run_id = ? AND case_set NOTNULL", [run_id])


def _bring_up_to_date(db: Database, run_id: int, tally: StoredTally, earlier_case_sets: list[str]) -> None:
    field = Catalog(db).sql
    expressions = {name: name for name in CALL_NEEDS} | {name: field(name) for name in CALL_FIELDS}
    _count(db, run_id, tally, expressions, f"id > {tally.after:d}")
    tally.store(_missing(db, run_id))
    db.execute("DELETE FROM _unsummarised WHERE run_id = ?", [run_id])
    for digest in earlier_case_sets:
        db.execute(
            "DELETE FROM _case_sets WHERE digest = :it AND NOT EXISTS (SELECT 1 FROM arms WHERE case_set = :it)",
            {"it": digest},
        )


def _missing(db: Database, run_id: int) -> int:
    return db.value("SELECT missing FROM _identities WHERE run_id = ?", [run_id]) or 0


def postpone(db: Database, run_id: int) -> None:
    """Mark the run's stored figures as behind its outcomes. Readers then work them out afresh."""
    db.execute("INSERT OR IGNORE INTO _unsummarised VALUES (?)", [run_id])


def catch_up(db: Database) -> None:
    for run_id in db.column("SELECT run_id FROM _unsummarised"):
        summarise(db, run_id)


def shadow_unsummarised(db: Database) -> None:
    """Give this connection alone up-to-date figures: a temporary table hides the stored one of the same name."""
    behind = "run_id IN (SELECT run_id FROM _unsummarised)"
    for table, key in (("arms", "run_id, arm"), ("_verdicts", "run_id, arm"), ("_case_sets", "digest")):
        db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}")
        db.execute(f"CREATE UNIQUE INDEX temp.{table}_key ON {table} ({key})")
    for table in ("arms", "_verdicts"):
        db.execute(f"DELETE FROM temp.{table} WHERE {behind}")
    for run_id in db.column("SELECT run_id FROM _unsummarised"):
        for record in tally_of_run(db, run_id).records(_missing(db, run_id)):
            arm_records.save(db, run_id, record)
