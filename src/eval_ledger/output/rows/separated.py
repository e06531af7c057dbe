"""CSV and TSV, exactly as the `csv` module writes them.

That module copies each character twice, by itself. Working on a column at a time takes under half as long.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson

from eval_ledger.output.text import counted

_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@]|[+-](?!\d+(?:\.\d+)?$))")
_QUOTE, _QUOTES = '"', '""'


def separated(
    names: Sequence[str], chunks: Iterable[Sequence[Sequence[Any]]], delimiter: str, remarks: list[str] | None
) -> Iterator[bytes]:
    """With `remarks`, text that a spreadsheet would run as a formula gets an apostrophe in front."""
    end = b"\r\n" if delimiter == "," else b"\n"  # A CR would stay in what `cut` reads of TSV.
    guarded = 0
    for rows in chain([[names]], chunks):
        columns: list[Sequence[str]] = []
        for values in zip(*rows, strict=True):
            if numbers := _numbers(values):
                columns.append(numbers)
                continue
            cells, together = _texts(values)
            if remarks is not None and _may_hold_formula(cells):
                guarded += len(risky := [at for at, value in enumerate(values) if _is_formula(value)])
                cells = list(cells)
                for at in risky:
                    cells[at] = f"'{cells[at]}"
            columns.append(_quoted(cells, together, delimiter))
        if len(columns) == 1:  # A blank line would be read as no row.
            columns = [[cell or '""' for cell in columns[0]]]
        # One wide character would widen the text of all the lines, so each is encoded by itself.
        lines = map(delimiter.join, zip(*columns, strict=True))
        yield end.join([*[line.encode("utf-8", "replace") for line in lines], b""])
    if guarded and remarks is not None:
        cells = counted(guarded, "cell")
        remarks.append(f"{cells} got a leading ' so that no spreadsheet runs it as a formula; --raw turns this off")


def _numbers(values: Sequence[Any]) -> list[str] | None:
    """None unless all are plain numbers or missing. orjson differs from `repr` in exponents and infinities."""
    if type(values[0]) is str:
        return None
    try:
        text = orjson.dumps(values).decode()[1:-1]
    except orjson.JSONEncodeError:
        return None
    if '"' in text or "e" in text or "[" in text or "{" in text or "0.0000" in text:
        return None
    if "n" in text:
        return text.replace("null", "").split(",") if text.count("n") == values.count(None) else None
    return text.split(",")


def _texts(values: Sequence[Any]) -> tuple[Sequence[str], str]:
    """Each as text, and all of those together."""
    try:
        return values, "".join(values)
    except TypeError:
        cells = [value if type(value) is str else "" if value is None else _as_text(value) for value in values]
        return cells, "".join(cells)


def _as_text(value: Any) -> str:
    return value.hex() if type(value) is bytes else str(int(value) if type(value) is bool else value)


def _may_hold_formula(cells: Sequence[str]) -> bool:
    return any(first in "=+-@" or first.isspace() for first in {cell[0] for cell in cells if cell})


def _is_formula(value: Any) -> bool:
    return type(value) is str and _FORMULA.match(value) is not None


def _quoted(cells: Sequence[str], together: str, delimiter: str) -> Sequence[str]:
    if not any(sign in together for sign in ('"', delimiter, "\n", "\r")):
        return cells
    return [
        f'"{cell.replace(_QUOTE, _QUOTES)}"'
        if '"' in cell or delimiter in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in cells
    ]
