"""Bytes to JSON values, with errors that name the place and the fix."""

import codecs
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import stringzilla

from eval_ledger import exact_json, limits
from eval_ledger.errors import InputError, UnfinishedError
from eval_ledger.exact_json import Json

BLOCK = 256 * 1024


@dataclass(slots=True)
class BrokenLine:
    text: str
    why: str
    unfinished: bool
    """The last line, with no line end: its producer may still be writing it."""


def document(data: bytes) -> Json:
    """One JSON value. Several in a row, as `jq` prints them, become a list."""
    try:
        try:
            return exact_json.loads(data)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return list(_values(error.doc))
    except (ValueError, RecursionError) as error:
        if _stops_short(error):
            raise UnfinishedError(f"the JSON is cut off{_place(error)}; import it again once it is complete") from None
        raise InputError(f"not valid JSON{_place(error)}: {_why(error)}; mend it and import it again") from None


def _values(text: str) -> Iterator[Json]:
    at = 0
    while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
        value, at = exact_json.DECODER.raw_decode(text, at)
        yield value


def _stops_short(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError):
        return error.end == len(error.object)
    if not isinstance(error, json.JSONDecodeError):
        return False
    rest = error.doc[error.pos :].strip()
    return error.msg.startswith("Unterminated") or (len(rest) < 9 and not rest.endswith(("}", "]")))


def _place(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f" at line {error.lineno}, column {error.colno}"
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f" at line {line}"
    return ""


def _why(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg[0].lower() + error.msg[1:].removesuffix(" starting at").removesuffix(" at")
    if isinstance(error, UnicodeDecodeError):
        return "the text is not UTF-8"
    if isinstance(error, RecursionError):
        return f"it is {limits.TOO_DEEP}"
    return f"an integer has more than {limits.INTEGER_DIGITS:,} digits, which is the limit"


def line_end(data: bytes) -> bytes:
    """Older Mac programs end their lines in CR alone."""
    return b"\n" if b"\n" in data else b"\r"


def whole_lines(stream: IO[bytes], start: int = 0) -> Iterator[bytes]:
    """The stream as UTF-8, in blocks that end with a line end. Only the last one may lack it."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(start)
    decode = codecs.getincrementaldecoder(encoding)("replace").decode
    pending: list[bytes] = []
    while block := stream.read(BLOCK):
        if not encoding.startswith("utf-8"):
            block = decode(block).encode()
        whole, newline, rest = block.rpartition(line_end(block))
        if newline:
            yield b"".join([*pending, whole, newline])
            pending.clear()
        pending.append(rest)
        if len(pending) * BLOCK > limits.LINE_BYTES:
            raise InputError(f"a line is longer than the limit of {limits.megabytes(limits.LINE_BYTES)}")
    if rest := b"".join(pending):
        yield rest


class Position(NamedTuple):
    """A place between two lines."""

    offset: int = 0
    lines_before: int = 0


START = Position()


def last_line_end(stream: IO[bytes], start: Position) -> Position | None:
    """Counting on from `start`. None for a log whose lines cannot be told by their bytes, or that has only one."""
    if not json.detect_encoding(stream.read(4)).startswith("utf-8"):
        return None
    (end, count), read = start, stream.seek(start.offset)
    while block := stream.read(BLOCK):
        count += stringzilla.count(block, b"\n")
        end = read + at + 1 if (at := block.rfind(b"\n")) >= 0 else end
        read += len(block)
    return Position(end, count) if count else None


def position_after(stream: IO[bytes], line_end: Position, size: int) -> Position | None:
    """Where a pass over the first `size` bytes left off, given their last line end. None if the rest cannot be read."""
    stream.seek(line_end.offset)
    unended, follows = stream.read(size - line_end.offset), stream.read(2)
    if b"\r" in unended.rstrip():
        return None
    try:
        exact_json.loads(unended)
    except (ValueError, RecursionError):
        # That pass left an unfinished line for later, but took one that ends in CR for a broken line.
        return None if unended.strip() and unended.endswith(b"\r") else line_end
    return line_end._replace(offset=size) if follows[:1] == b"\n" or follows in (b"\r", b"\r\n") else None


def lines(
    stream: IO[bytes], progress: Callable[[int], None], start: Position = START
) -> Iterator[tuple[int, Json | BrokenLine]]:
    """Each line that is not blank, with its number."""
    number = start.lines_before
    for block in whole_lines(stream, start.offset):
        short = not exact_json.may_hold_long_integer(block)
        finished = block.endswith(end := line_end(block))
        some = block.split(end)[: -1 if finished else None]
        values = (short and exact_json.loads_each(some)) or []
        yield from enumerate(values, number + 1)
        number += len(values)
        for line in () if values else some:
            number += 1
            try:
                yield number, exact_json.loads(line, short_integers=short)
            except (ValueError, RecursionError) as error:
                if text := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, BrokenLine(text.decode(errors="surrogateescape"), _why(error), not finished)
        progress(stream.tell())
