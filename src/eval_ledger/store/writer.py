"""Writing a run's outcomes, transcripts and extras, inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from xxhash import xxh3_128_digest

from eval_ledger import exact_json
from eval_ledger.records.run import Extra
from eval_ledger.store import derived, links
from eval_ledger.store.batch import Batch, Column
from eval_ledger.store.catalog import Catalog, Field
from eval_ledger.store.database import Database
from eval_ledger.store.schema import MORE_FIELDS, quoted
from eval_ledger.store.shapes import Shape
from eval_ledger.store.sql_values import json_row, quickly_bound

_ROWS_PER_STATEMENT = 25
_OFTEN_THE_SAME = frozenset({"run_id", "kind", "arm", "model", "suite", "trial"})
_MOST_PARAMETERS = 32766


class Share(NamedTuple):
    """The rows of a batch that belong to one run."""

    run_id: int
    rows: slice
    exempt: frozenset[str]


class Writer:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._version: int | None = None
        self._shape_ids: dict[Shape, int] = {}
        self._underived_run: int | None = None
        """A run known to have no derived rows. Only another connection could give it some."""

    def forget(self) -> None:
        """Call after a rollback, which may have taken back columns and shapes."""
        self._version = None

    def _refresh(self) -> None:
        if (version := self.db.version()) != self._version or len(self._shape_ids) > 1000:
            self._version, self._catalog, self._shape_ids = version, Catalog(self.db), {}
            self._underived_run = None

    def next_id(self) -> int:
        return int(self.db.value("SELECT coalesce(max(id), 0) + 1 FROM outcomes"))

    def add(self, run_id: int, batch: Batch, exempt: frozenset[str], ids: Sequence[int] | None = None) -> list[Field]:
        """Store the outcomes, under the given ids or new ones. Returns the fields that they brought."""
        self._refresh()
        if run_id != self._underived_run:
            derived.forget(self.db, run_id)
            self._underived_run = run_id
        new_fields = self._catalog.admit(batch.types, run_id, exempt)
        self._store([run_id] * batch.count, batch, ids)
        return new_fields

    def add_shared(self, batch: Batch, shares: Sequence[Share]) -> list[list[Field]]:
        """The same for the outcomes of several runs, all of which are new."""
        self._refresh()
        derived.withdraw_views(self.db)
        catalog = self._catalog
        if batch.types.keys() <= catalog.fields.keys():
            new_fields = [catalog.admit(batch.types, shares[0].run_id, shares[0].exempt)] * len(shares)
        else:
            new_fields = [catalog.admit(batch.types_of(rows), run_id, exempt) for run_id, rows, exempt in shares]
        run_ids: list[int] = []
        for run_id, rows, _ in shares:
            run_ids += [run_id] * (rows.stop - rows.start)
        self._store(run_ids, batch, None)
        return new_fields

    def _store(self, run_ids: list[int], batch: Batch, ids: Sequence[int] | None) -> None:
        count = batch.count
        # SQLite gives the same ids by itself, and more quickly.
        given = {"id": list(ids)} if ids else {}
        ids = ids or range(first := self.next_id(), first + count)
        shape_ids = [self._shape_id(shape) for shape in batch.shapes]
        columns: dict[str, Column] = {
            **given,
            "run_id": run_ids,
            "_shape": list(map(shape_ids.__getitem__, batch.shape_of_row)),
            **batch.ledger,
        }
        homeless = set()
        for name in batch.types:
            if column := self._catalog.fields[name].column:
                columns[column] = batch.field(name)
            else:
                homeless.add(name)
        if homeless:
            columns[MORE_FIELDS] = batch.more_fields(homeless)
        if exact := batch.exact:
            columns["_exact"] = [
                exact_json.dumps(exact[row]).decode() if row in exact else None for row in range(count)
            ]
        self._insert(columns)
        # A corrected outcome may have kept a copied transcript, which gives way to its own.
        self._add_transcripts(run_ids, batch, ids, "REPLACE" if given else "INSERT OR FAIL")

    def _add_transcripts(self, run_ids: list[int], batch: Batch, ids: Sequence[int], verb: str) -> None:
        for target, rows in (
            ("transcripts (outcome_id, body, _exact, _split) VALUES (?, CAST(? AS TEXT), ?, ?)", batch.transcripts),
            ("transcript_parts (outcome_id, field, body, _exact) VALUES (?, ?, CAST(? AS TEXT), ?)", batch.parts),
            ("scores VALUES (?, ?, ?)", batch.scores),
        ):
            if rows:
                self.db.connection.executemany(f"{verb} INTO {target}", [(ids[row[0]], *row[1:]) for row in rows])
        if batch.transcript_paths:
            links.want(self.db, [(run_ids[row], ids[row], path) for row, path in batch.transcript_paths])

    def add_extras(self, run_id: int, extras: Iterable[Extra]) -> None:
        self.db.connection.executemany(
            "INSERT INTO extras (run_id, reason, trace_id, body, _exact) VALUES (?, ?, ?, ?, ?)",
            ((run_id, x.reason, x.trace_id and exact_json.clean_text(x.trace_id), *json_row(x.body)) for x in extras),
        )

    def _shape_id(self, shape: Shape) -> int:
        if shape not in self._shape_ids:
            body = shape.to_json()
            digest = xxh3_128_digest(body.encode())
            self._shape_ids[shape] = self.db.value("SELECT id FROM _shapes WHERE digest = ?", [digest]) or (
                self.db.execute("INSERT INTO _shapes (digest, body) VALUES (?, ?)", [digest, body]).lastrowid or 0
            )
        return self._shape_ids[shape]

    def _insert(self, columns: dict[str, Column]) -> None:
        """Insert many rows with each statement, which spreads its fixed cost. Binding values is most of the rest,
        so an empty column is not named, one of the ledger's own that holds a single value is bound once, and so is a
        list that serves several columns.

        OR FAIL spares each statement a journal of its own; the caller's transaction undoes a failed one.
        """
        same, varying, places = {}, list[Column](), {}
        place_of: dict[int, int] = {}
        count = len(columns["run_id"])
        for name, values in columns.items():
            if name in _OFTEN_THE_SAME and values[0] is not None and values.count(values[0]) == count:
                same[name] = values[0]
            elif id(values) in place_of:
                places[name] = place_of[id(values)]
            elif values[0] is not None or values.count(None) < count:
                varying.append(quickly_bound(values) if None in values else values)
                places[name] = place_of[id(values)] = len(varying)
        width, shared = len(varying), list(same.values())
        flat: list[Any] = [None] * (width * count)
        for at, values in enumerate(varying):
            flat[at::width] = values
        head = _insert_head(tuple(same), tuple(places.items()))
        row = f"({','.join('?' * width)})"
        done = 0
        for rows in (min(_ROWS_PER_STATEMENT, (_MOST_PARAMETERS - len(same)) // width), 1):
            step = rows * width
            if starts := range(done, len(flat) - step + 1, step):
                bound = (shared + flat[at : at + step] for at in starts)
                self.db.connection.executemany(f"{head} (VALUES {','.join([row] * rows)})", bound)
                done = starts[-1] + step


@lru_cache(maxsize=64)
def _insert_head(same: tuple[str, ...], places: tuple[tuple[str, int], ...]) -> str:
    names = ",".join(map(quoted, (*same, *dict(places))))
    chosen = ",".join([*"?" * len(same), *(f"column{place}" for _, place in places)])
    return f"INSERT OR FAIL INTO outcomes ({names}) SELECT {chosen} FROM"
