"""The files that each run came from: where they lay, which files they were, and what they held."""

import os
from collections.abc import Collection
from typing import Any, NamedTuple

from eval_ledger.store.database import Database

_LATEST_FIRST = "ORDER BY modified DESC, id DESC"
_NAMES_AT_ONCE = 500


class FileState(NamedTuple):
    """One file, or a job's folder, as an import found it."""

    path: str | None
    """With links resolved. None for a pipe."""
    file_id: str | None
    """Stays the same when the file is renamed or written to, and is never that of another file."""
    modified: float
    stamp: str | None
    """Equal only while the file is untouched. None where that cannot be told."""
    digest: str = ""
    size: int | None = None
    """Of the bytes that `digest` covers. None for a run of several files."""


class Sighting(NamedTuple):
    """A run, seen in a file."""

    id: int
    run_id: int
    file: FileState
    problems: int
    """How many reading it gave. Each import names them again."""
    stale: bool
    """An earlier version read it, so the next import reads it again."""


def _sightings(db: Database, clause: str, *parameters: Any) -> list[Sighting]:
    sql = f"SELECT id, run_id, problems, stale, path, file_id, modified, stamp, digest, size FROM _files WHERE {clause}"
    return [
        Sighting(id_, run_id, FileState(path and os.fsdecode(path), *state), problems, bool(stale))
        for id_, run_id, problems, stale, path, *state in db.execute(sql, parameters).fetchall()
    ]


def at_path(db: Database, path: str) -> Sighting | None:
    """What the path held when it was last imported, unless that file has been seen elsewhere since."""
    return next(iter(_sightings(db, "path = ? AND current", os.fsencode(path))), None)


def of_file(db: Database, file_id: str) -> list[Sighting]:
    """The latest sighting of the file, wherever it lay."""
    return _sightings(db, f"file_id = ? {_LATEST_FIRST} LIMIT 1", file_id)


def of_same_file(db: Database, file: FileState) -> list[Sighting]:
    """Every sighting of a file that another ledger saw, the latest first. Format 1 knew a file only by its path."""
    path = os.fsencode(file.path or "")
    by_path = "name = ?2 AND path = ?3 AND (file_id ISNULL OR ?1 ISNULL)"
    return _sightings(db, f"file_id = ?1 OR ({by_path}) {_LATEST_FIRST}", file.file_id, os.path.basename(path), path)


def of_format_1(db: Database, file: FileState) -> list[Sighting]:
    """Format 1 took equal bytes for one run. That stands where it read both files, or where their times are equal."""
    both, one = "stale AND ?1 ISNULL", "modified = ?3 AND (stale OR ?1 ISNULL)"
    clause = f"digest = ?2 AND (({both}) OR ({one}))"
    return _sightings(db, clause, file.file_id, file.digest, file.modified) if file.path else []


def of_copies(db: Database, file: FileState) -> list[Sighting]:
    """The files with equal bytes and an equal time."""
    return _sightings(db, "digest = ? AND modified = ? AND current", file.digest, file.modified)


def run_with_digest(db: Database, digest: str) -> int | None:
    run_id: int | None = db.value("SELECT run_id FROM _files WHERE digest = ? LIMIT 1", [digest])
    return run_id


def by_run(db: Database) -> dict[int, list[Sighting]]:
    found: dict[int, list[Sighting]] = {}
    for sighting in _sightings(db, "1 ORDER BY id"):
        found.setdefault(sighting.run_id, []).append(sighting)
    return found


def paths_named(db: Database, names: Collection[str]) -> dict[str, bool]:
    """Where files of these names have lain, and whether `at_path` finds one there."""
    found, encoded = dict[str, bool](), list(map(os.fsencode, names))
    for start in range(0, len(encoded), _NAMES_AT_ONCE):
        some = encoded[start : start + _NAMES_AT_ONCE]
        sql = f"SELECT path, max(current) FROM _files WHERE name IN ({','.join('?' * len(some))}) GROUP BY 1"
        found |= {os.fsdecode(path): bool(current) for path, current in db.execute(sql, some)}
    return found


def save(db: Database, run_id: int, file: FileState, earlier: Sighting | None, *, problems: int) -> None:
    """Note that the file holds the run now, in place of the sighting by which it was recognised."""
    if earlier:
        db.execute("DELETE FROM _files WHERE id = ?", [earlier.id])
    if file.path:
        db.execute("UPDATE _files SET current = 0 WHERE path = ? AND current", [os.fsencode(file.path)])
    _insert(db, Sighting(0, run_id, file, problems, stale=False), current=bool(file.path))


def adopt(db: Database, run_id: int, theirs: Sighting) -> None:
    """Keep another ledger's sighting. Its path may be on another machine, so only the file's id counts."""
    sql = "SELECT 1 FROM _files WHERE digest = ? AND modified = ? AND run_id = ?"
    if not db.value(sql, [theirs.file.digest, theirs.file.modified, run_id]):
        _insert(db, theirs._replace(run_id=run_id), current=False)


def _insert(db: Database, seen: Sighting, *, current: bool) -> None:
    path = seen.file.path and os.fsencode(seen.file.path)
    db.execute(
        "INSERT INTO _files (run_id, problems, stale, current, name, path, file_id, modified, stamp, digest, size)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [seen.run_id, seen.problems, seen.stale, current, path and os.path.basename(path), path, *seen.file[1:]],
    )


def formats_of(db: Database, path: str, modified: float) -> list[str]:
    """The formats of the runs last seen at this path, or elsewhere in a file of this name and time."""
    here = "SELECT run_id FROM _files WHERE path = ? AND current"
    moved = "SELECT run_id FROM _files WHERE name = ? AND modified = ?"
    parameters = [os.fsencode(path), os.fsencode(os.path.basename(path)), modified]
    return db.column(f"SELECT format FROM runs WHERE id IN ({here} UNION {moved})", parameters)
