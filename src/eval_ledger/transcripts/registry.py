"""The dialects, and how a transcript's entries choose one."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from . import plain_text
from .attachments import resolve
from .dialect import Dialect, plugged
from .model import Transcript
from .timeline import Timeline

UNKNOWN = "unknown"
_ENOUGH_TO_TELL = 24


@cache
def dialects() -> tuple[Dialect, ...]:
    """Of two with as much proof, the earlier wins. They load here, since most commands read no transcript."""
    from . import (
        aider,
        atif,
        car,
        chat,
        claude_log,
        claude_stream,
        codex_exec,
        codex_rollout,
        gemini,
        openhands,
        swe_agent,
    )

    streams = (car, claude_log, claude_stream, codex_exec, codex_rollout, gemini)
    return (*plugged(), atif, *streams, openhands, swe_agent, aider, chat)


def recognise(entries: list[Any]) -> str | None:
    """The name of the JSON dialect, or None.

    Import trusts this to keep private files out. So some entry must prove the dialect, and most of the file
    must belong to it: a transcript's line quoted in a log does not make the log a transcript.
    """
    untried = list(dialects())
    for entry in entries:
        for dialect in tuple(untried) if isinstance(entry, dict) else ():
            if dialect.proves(entry):
                if _is_mostly(dialect, entries):
                    return dialect.NAME
                untried.remove(dialect)
    return None


def splits_text(entries: list[Any]) -> bool:
    """Whether a visible word may span entries, so that a scan of the stored JSON could miss it."""
    return any(splits(entries) for splits in _splitters())


@cache
def _splitters() -> list[Callable[[list[Any]], bool]]:
    return [dialect.splits_text for dialect in dialects() if hasattr(dialect, "splits_text")]


def read(entries: list[Any], attachments: Mapping[str, Any] | None = None) -> Transcript:
    """The turns and totals of a stored transcript. Never raises, whatever JSON the entries hold."""
    if attachments and isinstance(attachments, Mapping):
        entries = resolve(entries, attachments)
    if entries and isinstance(entries[0], list):
        from .openhands import unpaired

        entries = unpaired(entries)
    dialect = _likeliest(entries)
    if _is_text(entries, dialect):
        name, reader = plain_text.NAME, plain_text.read
    elif dialect:
        name, reader = dialect.NAME, dialect.read
    else:
        from . import chat

        name, reader = UNKNOWN, chat.read
    timeline = Timeline()
    usage = reader(entries, timeline)
    return Transcript(name, timeline.turns(), *usage)


def _likeliest(entries: list[Any]) -> Dialect | None:
    """The dialect with the most proof in the first stretch of objects that has any."""
    objects = [entry for entry in entries if isinstance(entry, dict)]
    for start in range(0, len(objects), _ENOUGH_TO_TELL):
        stretch = objects[start : start + _ENOUGH_TO_TELL]
        votes = [sum(map(dialect.proves, stretch)) for dialect in dialects()]
        if any(votes):
            return dialects()[votes.index(max(votes))]
    return None


def _is_mostly(dialect: Dialect, entries: list[Any]) -> bool:
    needed = (len(entries) - _blank_lines(entries)) // 2 + 1
    for entry in entries:
        if isinstance(entry, dict) and (dialect.fits(entry) or dialect.proves(entry)) and not (needed := needed - 1):
            return True
    return False


def _is_text(entries: list[Any], dialect: Dialect | None) -> bool:
    """A log stays text when it quotes one event, but a stream survives any noise from standard error."""
    lines = sum(isinstance(entry, str) for entry in entries)
    if dialect is None:
        return lines * 2 >= len(entries)
    return lines == len(entries) - 1 and lines - _blank_lines(entries) > 2


def _blank_lines(entries: list[Any]) -> int:
    return sum(isinstance(entry, str) and not entry.strip() for entry in entries)
