"""Finding, in stored JSON, the outcomes whose visible text could match a pattern."""

import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from eval_ledger.access.opening import opened
from eval_ledger.analysis.search.needles import Needles
from eval_ledger.analysis.sql.running import may_read_derived
from eval_ledger.errors import LedgerError
from eval_ledger.store import query
from eval_ledger.store.catalog import Catalog
from eval_ledger.store.database import Database
from eval_ledger.store.functions import add_functions
from eval_ledger.store.shapes import EVIDENCE, Shape

Candidate = tuple[int, bool]
"""An outcome's id, and whether the match could be in its transcript."""


def _evidence_fields(db: Database) -> list[str]:
    shapes = map(Shape.from_json, db.column("SELECT body FROM _shapes WHERE instr(body, ?)", [f'"{EVIDENCE}"']))
    return sorted({name for shape in shapes for name, kind in shape.fields if kind == EVIDENCE})


class Scan:
    """The test for candidates, which any number of connections can run."""

    def __init__(self, db: Database, pattern: re.Pattern[str], condition: str, attached: Sequence[str]) -> None:
        """`condition` says which outcomes may be candidates at all. `attached` are the fields of attachments."""
        self._catalog, self._attached = Catalog(db), attached
        self._condition, self._evidence = condition, _evidence_fields(db)
        self._needles, self._sql = Needles(pattern), cache(self._statement)

    def _test(self, column: str, *, in_part: bool = False) -> str:
        """`in_part` is for a text that may hold only a part of the match."""
        each = (
            (" OR " if in_part else " AND ").join(f"{column} LIKE '%{word}%'" for word in words) or "1"
            for words in self._needles.words
        )
        closer = f" AND may_hold(CAST({column} AS BLOB))" if self._needles.looks_closer and not in_part else ""
        return f"(({' OR '.join(each)}){closer})"

    def _statement(self, fields: tuple[str, ...]) -> str:
        columns = ["cause", *(sql for sql in map(self._catalog.sql, fields) if sql != "NULL")]
        if not any(self._needles.words):  # Each test is then a call to Python.
            columns = [f"printf('{' '.join(['%s'] * len(columns))}', {', '.join(columns)})"]
        # One turn can join text from the transcript and from its attachments, so there any word will do.
        attached = (
            "SELECT 1 FROM transcript_parts p WHERE p.outcome_id = outcomes.id"
            f" AND p.field IN ({', '.join(map(query.literal, self._attached))})"
            f" AND {self._test('p.body', in_part=True)}"
        )
        in_attached = f"EXISTS ({attached})" if self._attached else "0"
        in_transcript = (
            "EXISTS (SELECT 1 FROM transcripts t WHERE t.outcome_id = outcomes.id"
            f" AND (t._split OR t._exact NOTNULL OR {self._test('t.body')} OR {in_attached}))"
        )
        tests = [
            # LIKE stops reading at a NUL. A row whose text holds one has an exact copy, and is always read.
            "outcomes._exact NOTNULL",
            "outcomes.id IN (SELECT outcome_id FROM labels UNION ALL SELECT outcome_id FROM notes)",
            *map(self._test, columns),
        ]
        if self._evidence:
            tests.append(
                "EXISTS (SELECT 1 FROM transcript_parts e WHERE e.outcome_id = outcomes.id"
                f" AND e.field IN ({', '.join(map(query.literal, self._evidence))})"
                f" AND (e._exact NOTNULL OR {self._test('e.body')}))"
            )
        place = f"CASE WHEN {in_transcript} THEN 1 WHEN {' OR '.join(tests)} THEN 0 END"
        # The limit keeps SQLite from merging the two queries, which would run the tests twice.
        tested = f"SELECT id, {place} AS _place FROM outcomes WHERE run_id = ? AND {self._condition} ORDER BY id"
        return f"SELECT id, _place FROM ({tested} LIMIT -1) WHERE _place NOTNULL"

    def candidates(self, db: Database, run_id: int, fields: tuple[str, ...]) -> Iterator[Candidate]:
        return db.execute(self._sql(fields), [run_id])

    def over(self, db: Database, runs: Sequence[tuple[int, tuple[str, ...]]]) -> Iterator[Iterable[Candidate]]:
        """Each run's candidates, in order. A second thread works from the far end, since SQLite frees the GIL."""
        db.connection.create_function("may_hold", 1, self._needles.may_hold)
        unclaimed, ahead = deque(enumerate(runs)), dict[int, list[Candidate]]()

        def work_backwards() -> None:
            # Whatever it fails to do, the first thread does, and reports any fault.
            with suppress(IndexError, LedgerError), opened(db.path) as own:
                add_functions(own)
                own.connection.create_function("may_hold", 1, self._needles.may_hold)
                while True:
                    at, run = unclaimed.pop()
                    ahead[at] = list(self.candidates(own, *run))

        second = threading.Thread(target=work_backwards, daemon=True)
        # Without words, every test is Python and holds the GIL. Derived rows may be this connection's alone.
        if len(runs) > 1 and any(self._needles.words) and not may_read_derived(self._condition):
            second.start()
        try:
            for at, run in enumerate(runs):
                try:
                    unclaimed.popleft()
                except IndexError:
                    second.join()
                yield ahead.pop(at) if at in ahead else self.candidates(db, *run)
        finally:
            unclaimed.clear()
