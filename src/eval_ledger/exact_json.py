"""JSON in and out with nothing lost, at orjson's speed wherever orjson is exact.

orjson refuses NaN, Infinity and lone surrogates, and rounds integers past 64 bits; the standard library reads
all of them. Invariant: `dumps(loads(data))` holds the same values as `data`.
"""

import json
import math
import re
import sys
from typing import Any

import orjson
import stringzilla
from xxhash import xxh3_128_digest

from eval_ledger import limits
from eval_ledger.errors import InputError

Json = Any

_DIGITS_AS_ZERO = bytes(48 if 48 <= byte <= 57 else 32 for byte in range(256))
_LONG_INTEGER = re.compile(rb"(?<![\w.\"])\d{19}")
_LOOKED_AT_ONCE = 64 * 1024
_DIGITS_ALWAYS_ALLOWED = sys.int_info.str_digits_check_threshold
_SURROGATE = re.compile("[\ud800-\udfff]")


class NonFinite(float):
    """NaN or an infinity. orjson refuses subclasses of float, where it would silently write null."""


def _real(text: str) -> float:
    value = float(text)
    return value if math.isfinite(value) else NonFinite(value)


def _integer(text: str) -> int:
    """Python limits the digits that `int` reads, and that setting is the host program's. Decimal has no such limit."""
    if len(text) <= _DIGITS_ALWAYS_ALLOWED:
        return int(text)
    if len(text.lstrip("-")) > limits.INTEGER_DIGITS:
        raise ValueError("too many digits")
    from decimal import Decimal

    return int(Decimal(text))


_EXACT: dict[str, Any] = {"parse_constant": NonFinite, "parse_float": _real, "parse_int": _integer}
DECODER = json.JSONDecoder(**_EXACT)


def may_hold_long_integer(data: bytes) -> bool:
    """StringZilla finds a row of digits several times as fast as `bytes` or `re` does."""
    for start in range(0, len(data), _LOOKED_AT_ONCE):
        digits, at = stringzilla.translate(data[start : start + _LOOKED_AT_ONCE + 18], _DIGITS_AS_ZERO), -1
        while (at := stringzilla.find(digits, b"0" * 19, at + 1)) >= 0:
            if _LONG_INTEGER.match(data, start + at):
                return True
    return False


def loads(data: bytes, *, short_integers: bool = False) -> Json:
    """Parse JSON exactly. `short_integers` says that the caller has already ruled out long ones."""
    if short_integers or not may_hold_long_integer(data):
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            pass
    return json.loads(data, **_EXACT)


def overwritten(data: bytes) -> list[tuple[str, Json]]:
    """The keys and values that `loads` drops, since the same object has their key again. It is far slower."""
    lost: list[tuple[str, Json]] = []

    def as_object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        if len(found := dict(pairs)) < len(pairs):
            last = {key: at for at, (key, _) in enumerate(pairs)}
            lost.extend(pair for at, pair in enumerate(pairs) if at < last[pair[0]])
        return found

    json.loads(data, object_pairs_hook=as_object, **_EXACT)
    return lost


def loads_each(lines: list[bytes]) -> list[Json] | None:
    """Many values at once, in which the caller has ruled out long integers. None if any needs more care."""
    try:
        return list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        return None


def dumps(value: Json, *, sort_keys: bool = False) -> bytes:
    """Write what `loads` returned, NaN included."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS if sort_keys else 0)
    except orjson.JSONEncodeError:
        return _standard_json(value, sort_keys).encode()


def _standard_json(value: Json, sort_keys: bool) -> str:
    try:
        return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys)
    except ValueError:  # It holds an integer with more digits than Python writes, so its parts are written one by one.
        if isinstance(value, dict):
            keys = sorted(value) if sort_keys else value
            return "{" + ",".join(f"{json.dumps(key)}:{_standard_json(value[key], sort_keys)}" for key in keys) + "}"
        if isinstance(value, list | tuple):
            return "[" + ",".join(_standard_json(item, sort_keys) for item in value) + "]"
        from decimal import Decimal

        return str(Decimal(value))


def canonical(value: Json) -> bytes:
    """Equal for equal values of equal types, whatever the order of their keys."""
    return dumps(value, sort_keys=True)


def digest(value: Json) -> bytes:
    return xxh3_128_digest(canonical(value))


def strict(value: Json) -> tuple[bytes, bytes | None]:
    """JSON that every parser accepts, and the exact JSON beside it where the two differ."""
    try:
        return orjson.dumps(value), None
    except orjson.JSONEncodeError:
        return dumps(cleaned(value)), dumps(value)


def cleaned(value: Json, depth: int = 0) -> Json:
    """The value with null for NaN and the infinities, and U+FFFD for half a surrogate pair."""
    if depth > limits.NESTING:
        raise InputError(f"a value is {limits.TOO_DEEP}")
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {clean_text(key): cleaned(item, depth + 1) for key, item in value.items()}
    return value


def clean_text(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def as_text(value: Json) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else dumps(value).decode()
