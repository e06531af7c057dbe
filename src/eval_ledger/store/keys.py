"""The keys under which a run's other copies are found. They are stored, so their layout is part of the format.

A run may have several, of three kinds: its own, which other ledgers keep when they merge it; its producer's id; and,
for a timed run, its content. A content key is a digest of the header and then a short digest of each first outcome,
so that of a file and a run that it extends, one key starts with the other. A content key only proposes a run: the
records are compared in full before anything is called known.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile
from operator import eq

from xxhash import xxh32_digest

from eval_ledger.exact_json import Json, canonical, digest
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.timing import timing
from eval_ledger.store.database import Database

OWN, PRODUCER, CONTENT = b"u", b"p", b"c"
_HEADER_BYTES = 17
_SHORT = 16
_LONG = 10_000
SHOW_TIMES_WITHIN = 1016
"""A run is bare if none of its first outcomes, this many, is timed."""

Outcomes = Callable[[], Iterable[Outcome]]


def new_own() -> bytes:
    return OWN + os.urandom(16)


def of_producer(format_name: str, producer_id: str) -> bytes:
    return PRODUCER + digest([format_name, producer_id])


def of_content(header: Json, outcomes: Iterable[Outcome], *, dated: bool) -> bytes | None:
    """None for a run of bare verdicts, which its content does not identify. `dated` says that the header has a time."""
    stream = iter(outcomes)
    first = list(islice(stream, _SHORT))
    timed = dated or any(map(timing, first)) or any(map(timing, islice(stream, SHOW_TIMES_WITHIN - _SHORT)))
    return CONTENT + digest(header) + _trail(first) if timed else None


def lengthened(db: Database, key: bytes, outcomes: Outcomes, run_id: int | None = None) -> bytes:
    """The content key, made longer if a run other than `run_id` begins alike, so that the two need no comparing."""
    if any(other != run_id for other in related(db, key)):
        return key[:_HEADER_BYTES] + _trail(islice(outcomes(), _LONG))
    return key


def _trail(outcomes: Iterable[Outcome]) -> bytes:
    return b"".join([xxh32_digest(canonical(outcome.record())) for outcome in outcomes])


def related(db: Database, key: bytes) -> Iterator[int]:
    """The runs with a key that starts with this one, and then those with a key that this one starts with."""
    after = key + b"\xff" * 64
    yield from db.column("SELECT run_id FROM _keys WHERE key >= ? AND key < ? LIMIT 20", [key, after])
    for shorter in _beginnings(db, key):
        yield from runs_with(db, shorter)


def _beginnings(db: Database, key: bytes) -> Iterator[bytes]:
    """The stored keys that this one starts with, longest first. Each step passes over all the keys that branch off."""
    start = key[:-1]
    while len(start) >= _HEADER_BYTES:
        before: bytes = db.value("SELECT max(key) FROM _keys WHERE key <= ?", [start]) or b""
        if before and start.startswith(before):
            yield before
            before = before[:-1]
        start = start[: sum(takewhile(bool, map(eq, start, before)))]


def runs_with(db: Database, key: bytes) -> list[int]:
    return db.column("SELECT run_id FROM _keys WHERE key = ? ORDER BY run_id DESC", [key])


def add(db: Database, run_id: int, keys: Iterable[bytes]) -> None:
    db.connection.executemany("INSERT OR IGNORE INTO _keys VALUES (?, ?)", [(key, run_id) for key in keys])


def drop_outgrown(db: Database, run_id: int, key: bytes) -> None:
    """Forget the keys that the run had while it was shorter, which this one now stands for."""
    outgrown = [(shorter, run_id) for shorter in _beginnings(db, key)]
    db.connection.executemany("DELETE FROM _keys WHERE key = ? AND run_id = ?", outgrown)


def by_run(db: Database) -> dict[int, list[bytes]]:
    found: dict[int, list[bytes]] = {}
    for key, run_id in db.execute("SELECT key, run_id FROM _keys"):
        found.setdefault(run_id, []).append(key)
    return found
