"""A run's own row, what identifies it, and the files that it came from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from eval_ledger.exact_json import clean_text
from eval_ledger.records.run import Remark
from eval_ledger.store.database import Database
from eval_ledger.store.sql_values import json_row


@dataclass
class RunRow:
    name: str
    format: str
    path: str | None
    ran_at: str
    meta: dict[str, Any]


@dataclass
class Identity:
    """How a run was read, and how new the copy is that it came from."""

    revision: str
    modified: float
    options: dict[str, Any]
    default_arm: str
    """The name that its reader was given, for an arm that nothing else labels."""
    candidate: str | None
    numbered_trials: bool
    """False where import numbers the trials, since the format does not."""
    dated: bool
    """Whether the run has a time of its own, and not only that of its file."""
    missing: int = 0


def timestamp(moment: datetime | None = None, timespec: str = "seconds") -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def create(db: Database, run: RunRow) -> int:
    cursor = db.execute(
        "INSERT INTO runs (name, format, path, ran_at, imported_at, meta, _exact) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            clean_text(run.name),
            run.format,
            run.path and clean_text(run.path),
            run.ran_at,
            timestamp(),
            *json_row(run.meta),
        ],
    )
    return cursor.lastrowid or 0


def update(db: Database, run_id: int, run: RunRow) -> None:
    """Take over a newer copy's description. The run keeps its name."""
    db.execute(
        "UPDATE runs SET format = ?, path = ?, ran_at = ?, meta = ?, _exact = ? WHERE id = ?",
        [run.format, run.path and clean_text(run.path), run.ran_at, *json_row(run.meta), run_id],
    )


def date_by_outcomes(db: Database, run_id: int) -> None:
    """For a run that states no time. Its file's time is a last resort, since a copy or a checkout changes it."""
    if first := db.value("SELECT min(_first_at) FROM arms WHERE run_id = ?", [run_id]):
        db.execute("UPDATE runs SET ran_at = ? WHERE id = ?", [timestamp(datetime.fromtimestamp(first, UTC)), run_id])


def set_path(db: Database, run_id: int, path: str) -> None:
    db.execute("UPDATE runs SET path = ? WHERE id = ?", [clean_text(path), run_id])


def relabel(db: Database, run_id: int, arm: str, suite: str | None) -> None:
    db.execute("UPDATE outcomes SET arm = ?, suite = ? WHERE run_id = ?", [arm, suite, run_id])


def rename(db: Database, run_id: int, name: str) -> None:
    db.execute("UPDATE runs SET name = ? WHERE id = ?", [clean_text(name), run_id])


def exists(db: Database, run_id: int) -> bool:
    return bool(db.value("SELECT 1 FROM runs WHERE id = ?", [run_id]))


def name_of(db: Database, run_id: int) -> str:
    return str(db.value("SELECT name FROM runs WHERE id = ?", [run_id]))


def path_of(db: Database, run_id: int) -> str | None:
    path: str | None = db.value("SELECT path FROM runs WHERE id = ?", [run_id])
    return path


def outcome_count(db: Database, run_id: int, after: int = 0) -> int:
    """`after` leaves out the ids up to it."""
    return int(db.value("SELECT count(*) FROM outcomes WHERE run_id = ? AND id > ?", [run_id, after]))


def last_outcome(db: Database, run_id: int) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM outcomes WHERE run_id = ?", [run_id]))


def save_identity(db: Database, run_id: int, identity: Identity) -> None:
    texts = {name: clean_text(value) for name, value in vars(identity).items() if isinstance(value, str)}
    row = vars(identity) | texts | {"run_id": run_id, "options": json.dumps(identity.options)}
    db.execute(f"REPLACE INTO _identities ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


def identity_of(db: Database, run_id: int) -> Identity:
    (row,) = db.rows("SELECT * FROM _identities WHERE run_id = ?", [run_id])
    del row["run_id"]
    return Identity(**row | {"options": json.loads(row["options"])})


def keep_remarks(db: Database, run_id: int, remarks: Iterable[Remark]) -> None:
    """Put these in place of the remarks that the run kept."""
    db.execute("DELETE FROM remarks WHERE run_id = ?", [run_id])
    db.connection.executemany(
        "INSERT OR IGNORE INTO remarks VALUES (?, ?, ?)",
        [(run_id, remark.code, clean_text(remark.text)) for remark in remarks if remark.code],
    )


def kept_remarks(db: Database, run_id: int) -> list[Remark]:
    rows = db.execute("SELECT remark, code FROM remarks WHERE run_id = ?", [run_id])
    return [Remark(text, code=code) for text, code in rows]


def format_of(db: Database, run_id: int) -> str:
    name: str = db.value("SELECT format FROM runs WHERE id = ?", [run_id])
    return name


def of_formats(db: Database, run_ids: Iterable[int], formats: Iterable[str]) -> set[int]:
    each = "(SELECT value FROM json_each(?))"
    sql = f"SELECT id FROM runs WHERE id IN {each} AND format IN {each}"
    return set(db.column(sql, [json.dumps(list(run_ids)), json.dumps(list(formats))]))
