"""JSON values as SQLite holds them. Where it cannot hold one exactly, the exact JSON is kept beside it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from eval_ledger import exact_json
from eval_ledger.exact_json import Json

TranscriptRow = tuple[bytes, str | None, int]
"""`body` as UTF-8, which SQL casts to text so that it need not be decoded and encoded again; `_exact`; `_split`."""


def json_row(value: Json) -> tuple[str, str | None]:
    """A value for a `body` column, and one for the `_exact` beside it."""
    strict, exact = utf8_row(value)
    return strict.decode(), exact


def utf8_row(value: Json) -> tuple[bytes, str | None]:
    strict, exact = exact_json.strict(value)
    return strict, exact.decode() if exact and exact != strict else None


def transcript_row(entries: list[Json]) -> TranscriptRow:
    from eval_ledger.transcripts import splits_text  # Commands that only read come here too, and need no dialect.

    return *utf8_row(entries), int(splits_text(entries))


def sql_value(value: Json) -> tuple[Any, bool]:
    """The nearest value that SQL holds, and whether the shape can restore the original from it."""
    if isinstance(value, str):
        text = exact_json.clean_text(value)
        # SQL's functions stop reading at a NUL, so an exact copy marks such a row for search.
        return text, text == value and "\0" not in text
    if isinstance(value, list | dict):
        text, exact = json_row(value)
        return text, exact is None
    if isinstance(value, float):
        return (None if math.isnan(value) else float(value)), math.isfinite(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return (float(value) if abs(value) < 10**308 else math.inf if value > 0 else -math.inf), False
    return value, True


def fit_sql(scalars: Sequence[Any]) -> bool:
    try:
        return bool(orjson.dumps(scalars, option=orjson.OPT_STRICT_INTEGER))
    except orjson.JSONEncodeError:
        return False


def quickly_bound(values: Sequence[Any]) -> list[Any]:
    """SQLite stores NaN as NULL, and Python's sqlite3 binds a float several times faster than it binds None."""
    null = math.nan
    return [null if value is None else value for value in values]


def sql_values(scalars: Iterable[Json]) -> list[Any]:
    values = list(scalars)
    return values if fit_sql(values) else [sql_value(value)[0] for value in values]
