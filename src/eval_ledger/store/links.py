"""The transcript files that outcomes name, whether copied or still wanted, and the folders that they may come from."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from eval_ledger import exact_json
from eval_ledger.exact_json import Json, clean_text
from eval_ledger.store import derived
from eval_ledger.store.database import Database
from eval_ledger.store.reading import EXACT_BODY
from eval_ledger.store.sql_values import TranscriptRow


class Link(NamedTuple):
    """Where a transcript is spread over several files, a line end stands between their paths."""

    outcome_id: int
    path: str
    """As the result has it."""
    files: str | None = None
    """What was copied; None while nothing is."""
    size: int | None = None
    """How large those files were when they were last looked at."""


def of_run(db: Database, run_id: int) -> list[Link]:
    sql = "SELECT outcome_id, path, files, size FROM _linked_files WHERE run_id = ?"
    return list(map(Link._make, db.execute(sql, [run_id])))


def want(db: Database, wanted: list[tuple[int, int, str]]) -> None:
    """Note the files to copy, by run and outcome, for the outcomes that hold no transcript of their own."""
    db.connection.executemany(
        "INSERT INTO _linked_files (run_id, outcome_id, path) SELECT ?, ?, ?"
        " WHERE NOT EXISTS (SELECT 1 FROM transcripts WHERE outcome_id = ?2 AND source ISNULL)"
        " ON CONFLICT (run_id, outcome_id) DO UPDATE SET path = ?3, size = NULL WHERE path != ?3",
        [(run_id, id_, clean_text(path)) for run_id, id_, path in wanted],
    )


def save(db: Database, run_id: int, found: Iterable[tuple[Link, TranscriptRow | None]]) -> int:
    """Note what was found for each link, and store its transcript if there is a new one. Returns how many were."""
    stored, noted = [], []
    for link, row in found:
        files = clean_text(link.files or "")
        noted.append((run_id, link.outcome_id, link.path, files, link.size))
        if row:
            stored.append(link.outcome_id)
            db.execute(
                "REPLACE INTO transcripts (outcome_id, source, body, _exact, _split)"
                " VALUES (?, ?, CAST(? AS TEXT), ?, ?)",
                [link.outcome_id, files.partition("\n")[0], *row],
            )
    if noted:
        db.connection.executemany("REPLACE INTO _linked_files VALUES (?, ?, ?, ?, ?)", noted)
    if stored:
        derived.forget(db, run_id, stored)
    return len(stored)


def copied_entries(db: Database, outcome_id: int) -> list[Json]:
    body = db.value(f"SELECT {EXACT_BODY} FROM transcripts WHERE outcome_id = ?", [outcome_id])
    return list(exact_json.loads(body)) if body else []


def folders(db: Database) -> list[str]:
    return list(map(os.fsdecode, db.column("SELECT path FROM _transcript_folders")))


def remember_folders(db: Database, paths: Iterable[str]) -> None:
    db.connection.executemany(
        "INSERT OR IGNORE INTO _transcript_folders VALUES (?)", [(os.fsencode(path),) for path in paths]
    )


def cases_of_run(db: Database, run_id: int) -> list[tuple[int, str, str, bool]]:
    """Each outcome's id, case and arm, and whether it has a transcript."""
    held = "EXISTS (SELECT 1 FROM transcripts WHERE outcome_id = outcomes.id)"
    return db.execute(f"SELECT id, case_id, arm, {held} FROM outcomes WHERE run_id = ?", [run_id]).fetchall()


def has_neighbour(db: Database, run_id: int, folder: str) -> bool:
    """Whether a run from another file of this folder has transcripts from files."""
    start = clean_text(os.path.join(folder, ""))
    sql = (
        "SELECT 1 FROM runs WHERE substr(path, 1, length(:start)) = :start"
        " AND NOT instr(substr(path, length(:start) + 1), :sep) AND path != (SELECT path FROM runs WHERE id = :run)"
        " AND EXISTS (SELECT 1 FROM _linked_files WHERE run_id = runs.id)"
    )
    return bool(db.execute(sql, {"start": start, "sep": os.sep, "run": run_id}).fetchone())
