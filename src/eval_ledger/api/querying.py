"""Reading rows: by SQL, or as the original records."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Unpack

import orjson

from eval_ledger import exact_json
from eval_ledger.access.opening import opened
from eval_ledger.analysis.scope import Narrowing, Scope
from eval_ledger.api.ledger_file import LedgerFile
from eval_ledger.records.outcome import Status

_CHUNK = 60
"""So few rows do not start the program's garbage collector, which would take a tenth of the time."""


class Querying(LedgerFile):
    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[dict[str, Any]]:
        """Run read-only SQL. JSON columns come back as lists and dicts, and booleans as booleans."""
        return list(self.stream(sql, parameters))

    def stream(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[dict[str, Any]]:
        """As `query`, a row at a time."""
        from eval_ledger.analysis.sql.running import run_query

        with opened(self.path) as db:
            yield from chain.from_iterable(run_query(db, sql, parameters, _CHUNK).objects(_nested))

    def outcomes(
        self, run: str | int, *, status: Status | None = None, **scope: Unpack[Narrowing]
    ) -> list[dict[str, Any]]:
        """As `ledger show RUN --format json`: the ledger's own columns of each outcome of RUN or RUN:ARM."""
        from eval_ledger.analysis import selectors
        from eval_ledger.analysis.runs import outcomes

        with opened(self.path) as db:
            chosen, arm = selectors.select_arm(db, str(run))
            result = outcomes.selected_rows(db, outcomes.Selection(chosen.id, arm, status, scope=Scope(**scope)))
            return list(chain.from_iterable(result.objects(_nested)))

    def schema(self) -> dict[str, list[str]]:
        """Each table that a query can read, with its columns."""
        from eval_ledger.analysis.sql import structure

        with opened(self.path) as db:
            return structure.tables(db)

    def fields(self) -> list[str]:
        """The names that `where` and `by` know."""
        from eval_ledger.analysis.scope.fields import Fields

        with opened(self.path) as db:
            return Fields(db).names()

    def export(self, run: str | int, **scope: Unpack[Narrowing]) -> Iterator[dict[str, Any]]:
        """The run's original records, exactly."""
        from eval_ledger.analysis import selectors
        from eval_ledger.analysis.runs import outcomes

        with opened(self.path) as db:
            yield from outcomes.records(db, selectors.select_run(db, run).id, Scope(**scope))


def _nested(column: Sequence[Any]) -> list[Any]:
    """An alias can put anything under a JSON column's name, and that stays as it is."""
    with suppress(TypeError, ValueError):  # Nearly always, one look shows that orjson reads them all exactly.
        texts = list(filter(None, column))
        short = not exact_json.may_hold_long_integer(" ".join(texts).encode())
        if short and {text[0] for text in texts} <= {"[", "{"}:
            return [text and orjson.loads(text) for text in column]
    return list(map(_parsed, column))


def _parsed(value: Any) -> Any:
    with suppress(ValueError):
        if type(value) is str and value[:1] in ("[", "{"):
            return exact_json.loads(value.encode())
    return value
