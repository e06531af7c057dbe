"""Outcomes turned into the values that SQLite will hold, a column at a time. Needs no database.

Working by column lets one C call check or convert a thousand values. A value that SQL cannot hold (NaN, a huge
integer, half a surrogate pair) is cleaned in its column, and its exact JSON goes into the row's `_exact`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import is_, itemgetter
from typing import Any, TypeVar

import orjson

from eval_ledger import exact_json, limits
from eval_ledger.exact_json import Json
from eval_ledger.records.outcome import Outcome
from eval_ledger.store.schema import READ_COLUMNS
from eval_ledger.store.shapes import EVIDENCE, PART, TRANSCRIPT, Shape, ShapeKey, from_column
from eval_ledger.store.sql_values import fit_sql, sql_value, sql_values, transcript_row, utf8_row

Column = Sequence[Any]
_LINE_END = orjson.Fragment(b"\n")
_ByRow = TypeVar("_ByRow", bound=tuple[Any, ...])
_ROW = itemgetter(0)
_NESTED = frozenset({"array", "object"})


class Batch:
    def __init__(self, outcomes: list[Outcome]) -> None:
        self.count, self._last_apart = len(outcomes), outcomes[-1].apart
        self.transcript_paths = [
            (row, "\n".join(o.transcript_paths)) for row, o in enumerate(outcomes) if o.transcript_paths
        ]
        self.scores = [
            (row, exact_json.clean_text(name), float(value))
            for row, o in enumerate(outcomes)
            if o.scores
            for name, value in o.scores.items()
        ]
        self._records = [outcome.fields for outcome in outcomes]
        self._fields: dict[str, Column] = {}
        self.exact: defaultdict[int, dict[str, Json]] = defaultdict(dict)
        """By row, the fields whose column holds a cleaned value. Complete once every column has been asked for."""
        self.ledger: dict[str, Column] = dict(zip(READ_COLUMNS, _ledger_columns(outcomes), strict=True))

        index: dict[ShapeKey, int] = {}
        self.shape_of_row = [
            index.setdefault(
                (
                    tuple(f := o.fields),
                    tuple(map(type, f.values())),
                    o.envelope,
                    o.apart,
                    tuple(o.evidence) if o.evidence else None,
                ),
                len(index),
            )
            for o in outcomes
        ]
        self.shapes = [Shape.of(key) for key in index]
        self.types = _types_in(self.shapes)
        """The JSON types of each field that belongs in a column."""
        self._apart = {name for shape in self.shapes for name, kind in shape.fields if kind in (TRANSCRIPT, PART)}

        self.transcripts = [(row, *transcript_row(o.transcript)) for row, o in enumerate(outcomes) if o.transcript]
        self.parts = [
            (row, name, *utf8_row(outcome.fields[name]))
            for row, outcome in enumerate(outcomes if self._apart else ())
            for name in outcome.apart[1:]
            if name in outcome.fields
        ]
        if any(key[-1] for key in index):
            self.parts += [
                (row, name, *utf8_row(value))
                for row, outcome in enumerate(outcomes)
                for name, value in (outcome.evidence or {}).items()
            ]

    def types_of(self, rows: slice) -> dict[str, set[str]]:
        return _types_in(map(self.shapes.__getitem__, dict.fromkeys(self.shape_of_row[rows])))

    def within(self, by_row: list[_ByRow], rows: slice) -> list[_ByRow]:
        """Those of its `scores` or its `transcript_paths` that belong to these rows."""
        start, stop, _ = rows.indices(self.count)
        return by_row[bisect_left(by_row, start, key=_ROW) : bisect_left(by_row, stop, key=_ROW)]

    def row_bytes(self) -> int:
        """About how large an outcome is, judged by what is stored apart and by the last one's other fields."""
        apart = sum([len(row[1]) for row in self.transcripts]) + sum([len(row[2]) for row in self.parts])
        inline = [value for name, value in self._records[-1].items() if name not in self._last_apart]
        return apart // self.count + len(exact_json.dumps(inline))

    def release(self) -> None:
        """Encode every field and let go of the records, so that the next file is parsed into memory that is warm."""
        if len(self.types) <= limits.COLUMNS_PER_RUN:  # Of more, most will get no column.
            self._fields = {name: self.field(name) for name in self.types}
            self._records = []
            self._share_equal_columns()

    def _share_equal_columns(self) -> None:
        """Many of the ledger's columns repeat a field. Such a column is then sent and bound only once."""
        originals = {id(column[-1]): column for column in self._fields.values()}
        for name, column in self.ledger.items():
            original = originals.get(id(column[-1]))
            if original and column[-1] is not None and all(map(is_, column, original)):
                self.ledger[name] = original

    def field(self, name: str) -> Column:
        if name not in self._fields:
            self._fields[name] = self._encode(name)
        return self._fields[name]

    def _encode(self, name: str) -> Column:
        values = list(map(dict.get, self._records, repeat(name)))
        types = self.types[name]
        if name in self._apart:
            kept = [dict(shape.fields).get(name) not in (TRANSCRIPT, PART) for shape in self.shapes]
            values = [value if kept[shape] else None for value, shape in zip(values, self.shape_of_row, strict=True)]
        try:
            if types.isdisjoint(_NESTED) and rb"\u0000" not in orjson.dumps(values, option=orjson.OPT_STRICT_INTEGER):
                return [1 if v is True else 0 if v is False else v for v in values] if "boolean" in types else values
            if types <= _NESTED | {"null"}:
                texts = _each_as_json(values)
                return (
                    [None if value is None else text for value, text in zip(values, texts, strict=True)]
                    if None in values
                    else texts
                )
        except orjson.JSONEncodeError:
            pass
        for row, value in enumerate(values):
            values[row], same = sql_value(value)
            if not same:
                self.exact[row][name] = value
        return values

    def more_fields(self, names: set[str]) -> Column:
        """One JSON object a row, of the fields that have no column."""
        column = []
        for row, record in enumerate(self._records or map(self._restored, range(self.count))):
            more = {name: value for name, value in record.items() if name in names}
            text, same = sql_value(more or None)
            if not same:
                self.exact[row].update(more)
            column.append(text)
        return column

    def _restored(self, row: int) -> dict[str, Json]:
        """A record that was let go of, less what is stored apart."""
        exact = self.exact.get(row, {})
        return {
            name: exact[name] if name in exact else from_column(kind, self._fields[name][row])
            for name, kind in self.shapes[self.shape_of_row[row]].fields
            if kind not in (TRANSCRIPT, PART, EVIDENCE)
        }


def _types_in(shapes: Iterable[Shape]) -> dict[str, set[str]]:
    types = defaultdict(set)
    for shape in shapes:
        for name, kind in shape.fields:
            if kind not in (TRANSCRIPT, PART, EVIDENCE):
                types[name].add(kind)
    return types


def _each_as_json(values: list[Json]) -> list[str]:
    """One call writes them all, with a line end between, which compact JSON itself never holds."""
    spaced = [_LINE_END] * (2 * len(values) - 1)
    spaced[::2] = values
    return orjson.dumps(spaced).decode()[1:-1].split(",\n,")


def _ledger_columns(outcomes: list[Outcome]) -> Iterable[Column]:
    columns = list(zip(*map(Outcome.columns, outcomes), strict=True))
    return columns if fit_sql(columns) else map(sql_values, columns)
