"""Reading outcomes and extras back, equal to what went in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any

from eval_ledger import exact_json, limits
from eval_ledger.exact_json import Json
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.run import Extra
from eval_ledger.store.catalog import Catalog
from eval_ledger.store.database import Database
from eval_ledger.store.ordering import stored_order
from eval_ledger.store.schema import MORE_FIELDS, OUTCOME_COLUMNS, READ_COLUMNS, quoted
from eval_ledger.store.shapes import EVIDENCE, PART, TRANSCRIPT, Shape, from_column
from eval_ledger.store.sql_values import sql_values

EXACT_BODY = "CAST(coalesce(_exact, body) AS BLOB)"

_ATTRIBUTES = [name.lstrip("_") for name in READ_COLUMNS]
_meaning = attrgetter(*(name for name in _ATTRIBUTES if name != "trial"))

_LONG_TRANSCRIPT = 8 * limits.MB


@dataclass(slots=True)
class Stored:
    id: int
    run_id: int
    outcome: Outcome
    transcript_source: str | None = None
    """The file that the transcript was copied from."""

    def columns(self) -> dict[str, Any]:
        return {"id": self.id, "run_id": self.run_id} | {name: getattr(self.outcome, name) for name in OUTCOME_COLUMNS}

    def reads_as(self, outcome: Outcome, *, trial_too: bool) -> bool:
        """Whether all that a reader works out would be the same for that outcome."""
        if trial_too and self.outcome.trial != outcome.trial:
            return False
        ours, theirs = _meaning(self.outcome), _meaning(outcome)
        beside = (self.outcome.scores, self.outcome.evidence) == (outcome.scores or None, outcome.evidence or None)
        return beside and (ours == theirs or list(ours) == sql_values(theirs))


class OutcomeReader:
    """With `transcripts=False`, fields that are stored apart are left out, which is much quicker.

    `parts` limits which bulky fields are read beside the transcript.
    """

    def __init__(self, db: Database, *, transcripts: bool = True, parts: Sequence[str] | None = None) -> None:
        self._db, self._with_transcripts, self._parts = db, transcripts, parts
        columns = {field.name: field.column for field in Catalog(db).fields.values() if field.column}
        fixed = ("id", "run_id", *READ_COLUMNS, MORE_FIELDS, "_shape", "_exact")
        self._select = ",".join(map(quoted, (*fixed, *columns.values())))
        self._position = {name: at for at, name in enumerate(columns, len(fixed))}
        self._shape = lru_cache(maxsize=256)(self._load_shape)

    def of_run(self, run_id: int, after: int = 0) -> Iterator[Stored]:
        """In the order of the run's file. `after` leaves out the ids up to it."""
        yield from self.by_ids(first := [id_ for id_ in stored_order(self._db, run_id) if id_ > after])
        for page in self._db.pages_of_run("outcomes", self._select, run_id, after=max(first, default=after)):
            yield from map(self._rebuild, page)

    def by_ids(self, ids: Iterable[int]) -> Iterator[Stored]:
        for id_ in ids:
            rows = self._db.execute(f"SELECT {self._select} FROM outcomes WHERE id = ?", [id_]).fetchall()
            yield from map(self._rebuild, rows)

    def _load_shape(self, shape_id: int) -> Shape:
        return Shape.from_json(self._db.value("SELECT body FROM _shapes WHERE id = ?", [shape_id]))

    def _rebuild(self, row: Sequence[Any]) -> Stored:
        end = 2 + len(READ_COLUMNS)
        more, shape_id, exact = row[end : end + 3]
        shape = self._shape(shape_id)
        outcome = Outcome({}, envelope=shape.envelope, **dict(zip(_ATTRIBUTES, row[2:end], strict=True)))
        stored = Stored(row[0], row[1], outcome)
        if self._with_transcripts:
            self._load_transcript(stored)
            outcome.scores = (
                dict(self._db.execute("SELECT name, value FROM scores WHERE outcome_id = ?", [stored.id])) or None
            )
        beside = (_parsed(more) if more else {}) | (_parsed(exact) if exact else {})
        fields, transcript_field, parts = outcome.fields, "", []
        for name, kind in shape.fields:
            if kind == TRANSCRIPT:
                transcript_field = name
                if self._with_transcripts:
                    fields[name] = outcome.transcript or []
            elif kind == PART:
                parts.append(name)
                if self._with_transcripts and (self._parts is None or name in self._parts):
                    fields[name] = self._part(stored.id, name)
            elif kind == EVIDENCE:
                outcome.evidence = (outcome.evidence or {}) | {name: self._part(stored.id, name)}
            elif name in beside:
                fields[name] = beside[name]
            else:
                fields[name] = from_column(kind, row[self._position[name]])
        if transcript_field or parts:
            outcome.apart = (transcript_field, *parts)
        return stored

    def _load_transcript(self, stored: Stored) -> None:
        is_long = f"_exact ISNULL AND length(CAST(body AS BLOB)) > {_LONG_TRANSCRIPT}"
        sql = (
            f"SELECT source, CASE WHEN {is_long} THEN NULL ELSE {EXACT_BODY} END FROM transcripts WHERE outcome_id = ?"
        )
        for source, body in self._db.execute(sql, [stored.id]):
            stored.transcript_source = source
            stored.outcome.transcript = exact_json.loads(body) if body else self._long_transcript(stored.id)

    def _long_transcript(self, outcome_id: int) -> Json:
        """Entry by entry, since one long parse stops every other thread. SQLite leaves only objects exact."""
        entries, of_outcome = [], f"WHERE outcome_id = {outcome_id:d}"
        for kind, entry in self._db.execute(
            f"SELECT type, CAST(value AS BLOB) FROM transcripts, json_each(body) {of_outcome}"
        ):
            if kind != "object":
                return exact_json.loads(self._db.value(f"SELECT {EXACT_BODY} FROM transcripts {of_outcome}"))
            entries.append(exact_json.loads(entry))
        return entries

    def _part(self, outcome_id: int, field: str) -> Json:
        sql = f"SELECT {EXACT_BODY} FROM transcript_parts WHERE outcome_id = ? AND field = ?"
        body = self._db.value(sql, [outcome_id, field])
        return body and exact_json.loads(body)


def _parsed(text: str) -> Json:
    return exact_json.loads(text.encode())


def extras_of_run(db: Database, run_id: int, only_reason: str | None = None) -> Iterator[Extra]:
    for page in db.pages_of_run("extras", f"id, reason, trace_id, {EXACT_BODY}", run_id):
        for _, reason, trace_id, body in page:
            if only_reason in (None, reason):
                yield Extra(reason, exact_json.loads(body), trace_id)


def run_meta(db: Database, run_id: int) -> dict[str, Any]:
    meta: dict[str, Any] = _parsed(db.value("SELECT coalesce(_exact, meta) FROM runs WHERE id = ?", [run_id]))
    return meta
