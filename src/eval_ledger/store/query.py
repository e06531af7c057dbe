"""Running the user's SQL: read-only, streamed, and with errors that help."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from eval_ledger.errors import LedgerError
from eval_ledger.store import faults
from eval_ledger.store.database import Database, Parameters
from eval_ledger.store.functions import add_functions
from eval_ledger.store.read_only import permission

_TOKENS = r"""'(?:[^']|'')*'|`(?:[^`]|``)*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*)\""""
_NAMED_COUNT = r"""\b(?:sum|count)\s*\((?:[^()]|\([^()]*\))*\)\s*(?:filter\s*\([^()]*\)\s*)?(?:as\s+)?["`]?(\w+)"""
_OWN_JSON_COLUMNS = frozenset(
    {"meta", "body", "types", "more_fields", "pass_at_k", "pass_hat_k", "cases_at_k", "mean_scores"}
)
CHUNK = 200

Nest = Callable[[Sequence[Any]], list[Any]]


class QueryError(LedgerError):
    pass


class UnknownColumnError(QueryError):
    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


class Result(NamedTuple):
    columns: list[str]
    chunks: Iterator[list[tuple[Any, ...]]]
    json_columns: frozenset[str] = frozenset()
    """Columns named after a field that has only ever held lists and objects."""
    boolean_columns: frozenset[str] = frozenset()

    def names(self) -> list[str]:
        """The columns' names made distinct. A join can repeat one, and an object would keep only the last."""
        names: dict[str, None] = {}
        for column in self.columns:
            name, copy = column, 1
            while name in names or (copy > 1 and name in self.columns):
                name = f"{column}_{(copy := copy + 1)}"
            names[name] = None
        return list(names)

    def typed(self, rows: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        """Rows with booleans as booleans."""
        columns = zip(self.columns, zip(*rows, strict=True), strict=True)
        return zip(*(_booleans(own) if name in self.boolean_columns else own for name, own in columns), strict=True)

    def objects(self, nest: Nest) -> Iterator[list[dict[str, Any]]]:
        """Each chunk as objects, with booleans as booleans, and each JSON column passed through `nest`."""
        make = _object_maker(len(self.columns))(*self.names())
        changes = [
            (at, _booleans if column in self.boolean_columns else nest)
            for at, column in enumerate(self.columns)
            if column in self.boolean_columns or column in self.json_columns
        ]
        for rows in filter(None, self.chunks):
            columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
            for at, change in changes:
                columns[at] = change(columns[at])
            yield list(map(make, *columns))


@lru_cache(maxsize=16)
def _object_maker(size: int) -> Callable[..., Callable[..., dict[str, Any]]]:
    """Takes the keys, and then the values. A dict display is twice as quick as `dict(zip())`.

    The source that is compiled holds only numbered names, and never a key or a value.
    """
    keys, values = ([f"{letter}{n}" for n in range(size)] for letter in "kv")
    pairs = ",".join(map("{}:{}".format, keys, values))
    maker: Callable[..., Any] = eval(f"lambda {','.join(keys)}: lambda {','.join(values)}: {{{pairs}}}")
    return maker


def _booleans(column: Sequence[Any]) -> list[Any]:
    return [value == 1 if type(value) is int and 0 <= value <= 1 else value for value in column]


def run_query(db: Database, sql: str, parameters: Parameters = (), chunk: int = CHUNK) -> Result:
    nested, booleans = _typed_columns(db)
    with guarded(db, sql, parameters) as read:
        cursor = db.execute(sql, parameters)
    # `arms.passed` and `sum(passed) AS passed` are counts, though they share a boolean field's name.
    booleans -= {column for table, column in read if table != "outcomes"}
    booleans -= set(re.findall(_NAMED_COUNT, sql, re.IGNORECASE))
    if cursor.description is None:
        raise QueryError("there is no statement to run; try: select * from runs")

    def chunks() -> Iterator[list[tuple[Any, ...]]]:
        with faults.explained(db.path), _statement_errors(db, sql):
            while rows := cursor.fetchmany(chunk):
                yield rows

    return Result([column[0] for column in cursor.description], chunks(), nested, booleans)


def _typed_columns(db: Database) -> tuple[frozenset[str], frozenset[str]]:
    nested, booleans = set(_OWN_JSON_COLUMNS), set()
    for column, listed in db.execute("SELECT column_name, types FROM fields WHERE column_name NOTNULL"):
        types = set(listed.strip('[]"').split('","')) - {"null"}
        if types == {"boolean"}:
            booleans.add(column)
        if types and types <= {"array", "object"}:
            nested.add(column)
        elif types:
            nested.discard(column)
    return frozenset(nested), frozenset(booleans)


@contextmanager
def guarded(db: Database, sql: str, parameters: Parameters = ()) -> Iterator[set[tuple[str, str]]]:
    """For running SQL that holds the user's text. From here on, the connection can only read.

    Yields a set that fills with each table and column that the SQL reads.
    """
    read: set[tuple[str, str]] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and first and second:
            read.add((first, second))
        return permission(action, first, second)

    add_functions(db)
    db.connection.set_authorizer(authorize)
    with _statement_errors(db, sql):
        # SQLite reads an unknown "name" as text, which would give a wrong answer without a word.
        if '"' in sql and not sql.lstrip().lower().startswith("explain"):
            db.execute("EXPLAIN " + re.sub(_TOKENS, _backticked, sql, flags=re.DOTALL), parameters).close()
        yield read


def _backticked(token: re.Match[str]) -> str:
    return token[0] if token[1] is None else "`" + token[1].replace('""', '"').replace("`", "``") + "`"


@contextmanager
def _statement_errors(db: Database, sql: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if faults.is_fault(error) and faults.primary_code(error) != sqlite3.SQLITE_READONLY:
            raise
        message = _helpful(db, sql, str(error))
        if column := re.match("no such column: (.*)", str(error), re.DOTALL):
            raise UnknownColumnError(message, column[1].strip('"')) from None
        raise QueryError(message) from None
    except (ValueError, OverflowError) as error:
        raise QueryError(f"bad SQL: {error}") from None


def _helpful(db: Database, sql: str, message: str) -> str:
    if re.search("not authorized|authorization denied|readonly|within a transaction|may not be modified", message):
        return "queries can only read; to change the ledger use import, tag, note or rm"
    if message == "user-defined function raised exception":  # Only `regexp` can.
        return "the pattern given to regexp is not a regular expression"
    if found := re.match(r"You did not supply a value for binding parameter :?(.*)\.", message):
        return f"the query needs a value for :{found[1]}; pass it with -p {found[1]} VALUE"
    if not (found := re.match(r"no such (column|table): (.*)", message, re.DOTALL)):
        return f"bad SQL: {message}"
    name = found[2].rpartition(".")[2].strip('"')
    hint = nearest(name, _names(db, found[1], sql))
    if found[1] == "column" and f'"{name}"' in sql:
        return f"{message}{hint or '.'} Text goes in single quotes"
    return message + (hint or "; 'ledger schema' lists them")


def _names(db: Database, kind: str, sql: str) -> list[str]:
    tables = db.column("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB '_*'")
    if kind == "table":
        return tables
    used = [table for table in tables if table in sql.lower()] or tables
    return [name for table in used for name in db.column("SELECT name FROM pragma_table_info(?)", [table])]


def nearest(name: str, known: list[str], most: int = 1) -> str:
    """A clause that suggests the closest names, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, n=most) or [other for other in known if name.lower() in other]
    return f"; did you mean {' or '.join(close[:most])}?" if close else ""


def literal(text: str) -> str:
    """Text as SQL, for a statement that has no parameters."""
    quoted = "'" + re.sub("[\ud800-\udfff]", "\ufffd", text).replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "'||char(0)||'") + ")" if "\0" in text else quoted
