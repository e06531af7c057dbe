"""A user's regular expression, with a time limit.

`re` has none, and while it backtracks in one thread it stops every other, the TUI's included. `regex` does neither.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, repeat
from typing import Any, cast

from eval_ledger.errors import UsageError

FLAGS = re.IGNORECASE | re.MULTILINE
SECONDS = 5
"""For one text."""
_MOST_ALTERNATIVES = 16
_LIKE_ASCII = "\u0130\u0131\u017f"
"""These match i or s in any letter case, though `lower` does not make them so."""


def compiled(pattern: str) -> re.Pattern[str]:
    """Only `search` and `finditer` may be called."""
    import regex

    try:
        # The scan that rules texts out parses the pattern as `re` does, so `re` must accept it too.
        return cast("re.Pattern[str]", _Limited(re.compile(pattern, FLAGS), regex.compile(pattern, FLAGS)))
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise UsageError(f"'{pattern}' is not a regular expression: {error}") from None


def literal(text: str) -> re.Pattern[str]:
    """Its ASCII letters match only ASCII ones, not ı or the Kelvin sign, as in the scan."""
    runs = (("".join(chars), plain) for plain, chars in groupby(text, key=str.isascii))
    return re.compile("".join(f"(?a:{re.escape(run)})" if plain else re.escape(run) for run, plain in runs), FLAGS)


def required_texts(pattern: re.Pattern[str]) -> list[list[str]]:
    """Every match holds all the literal texts of one of these lists."""
    return [list(filter(None, way)) for way in _ways(pattern)]


def _ways(pattern: re.Pattern[str]) -> list[list[str]]:
    """The first text of each is empty unless the match begins with it. Only `re`'s private parser can tell."""
    parser: Any = re._parser  # type: ignore[attr-defined]

    def spelt(nodes: Any) -> list[list[str]]:
        """Each way through the nodes, as the texts between the parts that are not literal."""
        ways = [[""]]
        for kind, value in nodes:
            parts = [["", ""]]
            if kind is parser.LITERAL:
                parts = [[chr(value)]]
            elif kind is parser.SUBPATTERN:
                parts = spelt(value[-1])
            elif kind is parser.BRANCH:
                parts = [way for branch in value[1] for way in spelt(branch)]
            if len(ways) * len(parts) > _MOST_ALTERNATIVES:
                parts = [["", ""]]
            ways = [[*way[:-1], way[-1] + part[0], *part[1:]] for way in ways for part in parts]
        return ways

    return spelt(parser.parse(pattern.pattern, pattern.flags))


class _Limited:
    def __init__(self, plain: re.Pattern[str], limited: Any) -> None:
        self.pattern, self.flags, self._limited = plain.pattern, plain.flags, limited
        self._required = [[text.lower() for text in texts if text.isascii()] for texts in required_texts(plain)]
        if "[:" in plain.pattern:  # `regex` reads [[:digit:]] as one class, where `re` sees a literal bracket.
            self._required = [[]]
        starts = [way[0].lower() if way[0].isascii() else "" for way in _ways(plain)]
        self._starts = starts if all(starts) else []

    def _start(self, text: str) -> int | None:
        """No match begins earlier, or at all. Looking for plain texts is many times quicker than matching."""
        if not all(self._required) or (not text.isascii() and any(map(text.__contains__, _LIKE_ASCII))):
            return 0
        lower = text.lower()
        if not any(map(all, map(map, repeat(lower.__contains__), self._required))):
            return None
        return min((at for at in map(lower.find, self._starts) if at >= 0), default=0)

    def search(self, text: str) -> Any:
        if (start := self._start(text)) is None:
            return None
        try:
            return self._limited.search(text, start, concurrent=True, timeout=SECONDS)
        except TimeoutError:
            raise UsageError(
                f"'{self.pattern}' ran for over {SECONDS} seconds on one text, and was stopped. A repeat inside a"
                " repeat, as in (a|aa)+, can take for ever; simplify it"
            ) from None

    def finditer(self, text: str, *span: int) -> Iterator[Any]:
        """For highlights, which can do without the rest."""
        with suppress(TimeoutError):
            yield from self._limited.finditer(text, *span, timeout=SECONDS / 10)
