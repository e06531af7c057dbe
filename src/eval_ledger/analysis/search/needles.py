"""What stored JSON must hold for the text that users see of it to match a pattern.

Invariant: no match in the producer's text is ruled out. Quotes and accents are spelt differently in JSON, and again
in JSON inside JSON, but a run of ASCII letters and digits is always spelt the same.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, takewhile
from typing import NamedTuple

from stringzilla import contains, find

from eval_ledger.analysis.search.patterns import required_texts

_READERS_WORDS = (
    " shell bash tool test reasoning not disclosed no reason given command path action file change binary kb mb "
)
"""What the transcript readers write for an entry that does not say it, so that the stored JSON may lack it."""
_READERS_KEYS = " command path action"
"""Those that may follow a tool's name, where the producer wrote other words after it."""
_MOST_WORDS = 3
_MOST_LETTERS = 4
_LONGEST_WORD = 64
_MOST_TRIES = 50
_RAREST_FIRST = "qzjxkvbywg9876543210fpmuhdclrsnioate"
_ENDS_A_VALUE = r"[^a-z0-9 \\]|\\+[^n\\]"
"""Readers put a space between two values, as between a tool and its arguments, but never in place of a line end."""


class _Anchored(NamedTuple):
    """A pattern, and the bytes with which it begins. StringZilla finds those ten times as fast as `re` does."""

    start: bytes
    pattern: re.Pattern[bytes]

    def is_in(self, data: bytes) -> bool:
        at = 0
        for _ in range(_MOST_TRIES if self.start else 0):
            if (at := find(data, self.start, at)) < 0:
                return False
            if self.pattern.match(data, at):
                return True
            at += 1
        return self.pattern.search(data, at) is not None


class Needles:
    """SQLite looks for the words, which is quick and frees the GIL. `may_hold` then looks closer."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        alternatives = required_texts(pattern)
        self.words = list(map(_words, alternatives))
        """Of each alternative, the longest few."""
        closer = zip(_phrases(alternatives), map(_foreign_words, alternatives), strict=True)
        self._phrases = list(dict.fromkeys((*phrases, *words) for phrases, words in closer))
        letters = _letters(alternatives[0]) if len(alternatives) == 1 else []
        self._letters = [([form.encode() for form in forms], _escaped(forms)) for forms in letters]
        self.looks_closer = bool(letters) or any(self._phrases)

    def may_hold(self, data: bytes | None) -> bool:
        if not data:
            return False
        for forms, escaped in self._letters:
            for form in forms:
                if contains(data, form):
                    break
            else:
                if not (contains(data, escaped.start) and escaped.is_in(data)):
                    return False
        if not all(self._phrases):
            return True
        lower = data.lower()
        return any(all(phrase.is_in(lower) for phrase in phrases) for phrases in self._phrases)


def _escaped(forms: set[str]) -> _Anchored:
    """JSON inside JSON may spell a letter as an escape, whose hex digits have either case."""
    codes = sorted({json.dumps(form)[3:7] for form in forms if not form.isascii()})
    shared = takewhile(lambda digits: len(set(digits)) == 1 and digits[0].isdigit(), zip(*codes, strict=True))
    start = "".join(digits[0] for digits in shared)
    return _Anchored(rf"\u{start}".encode(), re.compile(rf"\\u(?i:{'|'.join(codes)})".encode()))


def _stored_words(text: str) -> Iterator[re.Match[str]]:
    """Those that cannot be a reader's. One at an end of the text may be a part of a longer word."""
    for word in re.finditer("[A-Za-z0-9]+", text):
        if " " * (word.start() > 0) + word[0].lower() + " " * (word.end() < len(text)) not in _READERS_WORDS:
            yield word


def _words(texts: Sequence[str]) -> list[str]:
    found = {word[0].lower()[:_LONGEST_WORD] for text in texts for word in _stored_words(text)}
    return list(map(_from_rarest, sorted(found, key=lambda word: (len(word), word), reverse=True)[:_MOST_WORDS]))


def _from_rarest(word: str) -> str:
    """SQLite stops at each place where the first letter stands. It finds "xpired" twice as fast as "expired"."""
    return word[min(range(max(1, len(word) - 4)), key=lambda at: _RAREST_FIRST.index(word[at])) :]


def _phrases(alternatives: Sequence[Sequence[str]]) -> Iterator[list[_Anchored]]:
    """For two words with a space between: the first is stored before the second, or else at the end of a value.

    Alternatives that begin alike share a pattern, so that one pass serves them all.
    """
    each = list(map(_pairs, alternatives))
    seconds = defaultdict(list)
    for first, second in chain(*each):
        seconds[first].append(second)
    for pairs in each:
        firsts = sorted(dict(pairs), key=len, reverse=True)[:_MOST_WORDS]
        sources = {first: f"{first}(?: (?:{'|'.join(seconds[first])})|{_ENDS_A_VALUE})" for first in firsts}
        yield [_Anchored(first.encode(), re.compile(source.encode())) for first, source in sources.items()]


def _pairs(texts: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (first[0].lower(), second[1].lower())
        for text in texts
        for first in _stored_words(text)
        if (second := re.match(" ([A-Za-z0-9]+)", text[first.end() :])) and second[0].lower() not in _READERS_KEYS
    ]


def _foreign_words(texts: Sequence[str]) -> list[_Anchored]:
    """The first word that is not all ASCII, with each letter in any form, plain or as an escape."""

    def spelt(letter: str) -> str:
        forms = _forms(letter)
        escapes = (json.dumps(form)[1:-1].replace("\\", r"\\+") for form in forms)
        return f"(?:{'|'.join(sorted({*forms, *(escape.lower() for escape in escapes)}))})"

    words = [word for text in texts for word in re.findall(r"[^\W_]+", text) if not word.isascii()]
    letters = ((it.lower() if it.isascii() else spelt(it) for it in word[:_LONGEST_WORD]) for word in words[:1])
    return [_Anchored(b"", re.compile("".join(word).encode())) for word in letters]


def _letters(texts: Sequence[str]) -> list[set[str]]:
    """The forms of a few of the characters that are not ASCII."""
    # Half a surrogate pair is no guide, since a column holds U+FFFD in its place.
    letters = list(dict.fromkeys(re.findall("[^\x00-\x7f\ud800-\udfff]", "".join(texts))))
    return list(map(_forms, letters[:_MOST_LETTERS]))


def _forms(letter: str) -> set[str]:
    return {letter, *(re.findall(re.escape(letter), _every_letter(), re.I) if letter.lower() != letter.upper() else ())}


@cache
def _every_letter() -> str:
    """The parts of Unicode in which letters have cases. `upper` and `lower` miss some forms, such as a final sigma."""
    parts = ((0, 0x2E00), (0xA640, 0xAC00), (0xFB00, 0x11900), (0x16E40, 0x16F00), (0x1E900, 0x1E944))
    return "".join(map(chr, chain.from_iterable(range(*part) for part in parts)))
