"""Facts about cases, such as a repository or a difficulty. They go by case id, so they hold for every run."""

from collections.abc import Collection, Mapping

import orjson

from eval_ledger import limits
from eval_ledger.errors import InputError
from eval_ledger.exact_json import Json
from eval_ledger.store import results_view
from eval_ledger.store.database import Database
from eval_ledger.store.schema import folded, quoted
from eval_ledger.store.sql_values import sql_values

Facts = Mapping[str, Mapping[str, Json]]
"""By case id, each fact under its column's name."""


def save(db: Database, facts: Facts) -> None:
    """Add facts, in place of earlier ones of the same case and name."""
    _add_columns(db, dict.fromkeys(name for of_case in facts.values() for name in of_case))
    db.connection.executemany("INSERT OR IGNORE INTO case_info (case_id) VALUES (?)", ((case,) for case in facts))
    for case, of_case in facts.items():
        if of_case:
            assignments = ", ".join(f"{quoted(name)} = ?" for name in of_case)
            db.execute(f"UPDATE case_info SET {assignments} WHERE case_id = ?", [*sql_values(of_case.values()), case])


def _add_columns(db: Database, names: Collection[str]) -> None:
    taken = set(map(folded, db.columns_of("case_info")))
    new = [name for name in names if folded(name) not in taken]
    if len(taken) + len(new) - 1 > limits.CASE_FACTS:
        raise InputError(f"case information has a limit of {limits.CASE_FACTS} columns; leave some out")
    for name in new:
        db.execute(f"ALTER TABLE case_info ADD COLUMN {quoted(name)}")
    if new:
        results_view.refresh(db)


def load(db: Database) -> Facts:
    return {
        row.pop("case_id"): {name: value for name, value in row.items() if value is not None}
        for row in db.rows("SELECT * FROM case_info")
    }


def count_known(db: Database, cases: Collection[str]) -> int:
    """How many of these cases have an outcome."""
    sql = "SELECT count(DISTINCT case_id) FROM outcomes WHERE case_id IN (SELECT value FROM json_each(?))"
    return int(db.value(sql, [orjson.dumps(list(cases)).decode()]))
