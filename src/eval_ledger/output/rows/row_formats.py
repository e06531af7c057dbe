"""Streaming rows in each of the row formats."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import IO, Any

from eval_ledger.output import text
from eval_ledger.store.query import Result

FORMATS = ("table", "json", "jsonl", "csv", "tsv", "markdown", "html")
_BY_SUFFIX = {
    **{f".{name}": name for name in ("json", "jsonl", "csv", "tsv", "markdown", "html", "parquet")},
    **{".ndjson": "jsonl", ".md": "markdown", ".htm": "html", ".txt": "table"},
}
# orjson leaves these raw, though a terminal acts on them and some readers split lines at them.
_RAW_IN_JSON = rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]|\x7f"


def format_of(path: str) -> str | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def result_of(
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Any]],
    nested: Iterable[str] = (),
    *,
    one_by_one: bool = False,
) -> Result:
    """Rows that were worked out in Python, in the form of a query's."""
    values = (tuple(row[name] for name in columns) for row in rows)
    chunks = ([row] for row in values) if one_by_one else iter([list(values)])
    return Result(list(columns), chunks, frozenset(nested))


def write_rows(result: Result, name: str, out: IO[bytes], *, room: int | None = None, raw: bool = False) -> list[str]:
    """Write in the named format, and return what the user should be told. `room` is a terminal's width."""
    remarks: list[str] = []
    chunks = filter(None, result.chunks)
    blocks: Iterable[bytes]
    if name in ("json", "jsonl"):
        blocks = _json_blocks(result, lines=name == "jsonl")
    elif name in ("csv", "tsv"):
        from eval_ledger.output.rows.separated import separated

        blocks = separated(result.columns, chunks, "," if name == "csv" else "\t", None if raw else remarks)
        if room or out.isatty():
            blocks = (text.block(block.decode()).encode() for block in blocks)
    else:
        blocks = (f"{lines}\n".encode(errors="replace") for lines in _tabled(result, chunks, name, room, remarks))
    for block in blocks:
        out.write(block)
        out.flush()
    return remarks


def _tabled(
    result: Result, chunks: Iterator[list[Any]], name: str, room: int | None, remarks: list[str]
) -> Iterator[str]:
    if result.boolean_columns.intersection(result.columns):
        chunks = (list(result.typed(rows)) for rows in chunks)
    if name == "markdown":
        from eval_ledger.output.render.markdown import markdown_lines

        yield from markdown_lines(result.columns, chunks)
        return
    from eval_ledger.output.render import table

    first = next(chunks, [])
    right = table.numeric_columns(result.columns, first)
    layout = table.TextTable(result.columns, table.by_column(result.columns, first), room, right)
    yield layout.line(result.columns)
    yield from ("\n".join(layout.lines(rows)) for rows in chain([first], chunks) if rows)
    if layout.hidden:
        remarks.append(f"{text.counted(len(layout.hidden), 'more column')} did not fit; --format json shows all")


def _json_blocks(result: Result, *, lines: bool) -> Iterator[bytes]:
    import orjson

    def nest(value: Any) -> Any:
        """JSON text as it stands, once it is known to be a list or an object: an alias can put anything here."""
        if type(value) is str and value[:1] in ("[", "{"):
            try:
                parsed = orjson.loads(value)
            except orjson.JSONDecodeError:
                return value
            return parsed if "\n" in value or "\r" in value else orjson.Fragment(value)
        return value

    opening, between = (b"", b"\n") if lines else (b"[", b",\n ")
    for objects in result.objects(lambda column: list(map(nest, column))):
        block = safe_json(between.join(map(orjson.dumps, objects, repeat(_blob))))
        yield block + between if lines else opening + block
        opening = between
    if not lines:
        yield b"[]\n" if opening == b"[" else b"]\n"


def _blob(value: object) -> str:
    if not isinstance(value, bytes):
        raise TypeError
    return value.hex()


def safe_json(data: bytes) -> bytes:
    """The same JSON, with an escape for each character that a terminal would act on."""
    if data.isascii() and b"\x7f" not in data:
        return data
    if not any(start in data for start in (b"\xc2", b"\xe2\x80", b"\xe2\x81", b"\x7f")):
        return data
    return re.sub(_RAW_IN_JSON, lambda raw: b"\\u%04x" % ord(raw[0].decode()), data)
