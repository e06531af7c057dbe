"""Copying the transcript files that a result names: finding each, and copying it again once it has grown."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from eval_ledger.errors import InputError
from eval_ledger.exact_json import Json
from eval_ledger.importing.inputs import transcript_file
from eval_ledger.importing.inputs.case_transcripts import files_below
from eval_ledger.importing.inputs.real_paths import RealPaths
from eval_ledger.importing.inputs.roots import Roots
from eval_ledger.importing.report import FileReport
from eval_ledger.records.run import Remark
from eval_ledger.store import links
from eval_ledger.store.database import Database
from eval_ledger.store.links import Link
from eval_ledger.store.sql_values import TranscriptRow, transcript_row

_Tails = Counter[tuple[str, ...]]
_Saved = tuple[Link, TranscriptRow | None]


class Found(NamedTuple):
    files: str
    size: int
    row: TranscriptRow


class Place(NamedTuple):
    """Where a result's paths start from, and where they may lead."""

    folder: str | None
    roots: Roots | None
    """None for a program that records its own outcomes, whose paths are the user's own."""


class LinkedFiles:
    def __init__(self, folders: Sequence[str], is_ledger: Callable[[str], bool]) -> None:
        """`folders` are searched for the files that have moved."""
        self._folders, self._is_ledger = folders, is_ledger
        self._real_paths = RealPaths()

    def read_ahead(self, paths: Iterable[str], place: Place, most_bytes: int) -> dict[str, Found]:
        """Read some of the files before the write lock is taken. `attach` deals with the rest, and with any fault."""
        ahead = {}
        for written in paths:
            files = [self._as_written(path, place.folder) for path in written.split("\n")] if most_bytes > 0 else []
            if files and all(file and _admits(place, file) for file in files):
                with suppress(InputError):
                    ahead[written] = found = self._read(list(filter(None, files)))[0]
                    most_bytes -= found.size
        return ahead

    def attach(
        self,
        db: Database,
        run_id: int,
        wanted: list[Link],
        place: Place,
        report: FileReport,
        ahead: Mapping[str, Found],
    ) -> None:
        report.linked += len(wanted)
        tails = _tails({path for link in wanted for path in link.path.split("\n")} if self._folders else ())

        def found_for(link: Link) -> _Saved | None:
            if link.files:
                return self._again(db, link, place)
            found = ahead.get(link.path) or self._fetch(link.path, place, tails, report)
            return (Link(link.outcome_id, link.path, found.files, found.size), found.row) if found else None

        report.transcripts += links.save(db, run_id, filter(None, map(found_for, wanted)))

    def _fetch(self, written: str, place: Place, tails: _Tails, report: FileReport) -> Found | None:
        try:
            parts = written.split("\n")
            files = list(
                filter(None, (self._as_written(path, place.folder) or self._by_tail(path, tails) for path in parts))
            )
            if not files:
                report.missing_transcripts.append(parts[0])
            elif outside := [file for file in files if not _admits(place, file)]:
                report.declined_transcripts += outside
            else:
                return self._read(files)[0]
        except InputError as why:
            report.remark(Remark(f"transcript {written} was not copied: {why}"))
        return None

    def _again(self, db: Database, link: Link, place: Place) -> _Saved | None:
        """The copy stands, without a word, where the file is gone or has become another transcript."""
        files = (link.files or "").split("\n")
        with suppress(OSError, InputError):
            if link.size is None:
                files = (
                    list(filter(None, (self._as_written(path, place.folder) for path in link.path.split("\n"))))
                    or files
                )
            if sum(map(os.path.getsize, files)) == link.size:
                return None
            files = list(map(os.path.realpath, files))
            if all(_admits(place, file) for file in files):
                found, entries = self._read(files)
                grown = transcript_file.has_grown(links.copied_entries(db, link.outcome_id), entries)
                return link._replace(files=found.files, size=found.size), found.row if grown else None
        return None

    def read(self, path: str) -> Found:
        return self._read([path])[0]

    def _read(self, files: list[str]) -> tuple[Found, list[Json]]:
        entries, size = [], 0
        for path in files:
            if self._is_ledger(path):
                raise InputError("it is this ledger")
            data = transcript_file.read_bytes(path)
            entries += transcript_file.entries_of(path, data)
            size += len(data)
        return Found("\n".join(files), size, transcript_row(entries)), entries

    def _as_written(self, written: str, beside: str | None) -> str | None:
        places = [os.path.expanduser(written)] if "\0" not in written else []
        if beside:  # A relative path is likelier to mean the report's folder than wherever the user stands.
            places[:0] = [os.path.join(beside, form) for place in places for form in (place, place.replace("\\", "/"))]
        return next(map(self._real_paths.of, filter(os.path.exists, places)), None)

    def _by_tail(self, written: str, tails: _Tails) -> str | None:
        """`tails` counts the endings of the run's paths. A file that fits two of them may be the other's."""
        parts = _backwards(written)
        by_length = defaultdict(list)
        for path in self._files_by_name.get(parts[0], ()):
            by_length[sum(takewhile(bool, map(eq, parts, _backwards(path))))].append(path)
        length = max(by_length, default=0)
        if not length or tails[parts[:length]] > 1:
            return None
        if len(best := by_length[length]) > 1:
            raise InputError(f"{len(best)} files under --transcripts match it equally well")
        return os.path.realpath(best[0])

    @cached_property
    def _files_by_name(self) -> dict[str, set[str]]:
        files = defaultdict(set)
        for top in self._folders:
            for path in files_below(top):
                files[os.path.basename(path)].add(path)
        return files


def _admits(place: Place, path: str) -> bool:
    return not place.roots or place.roots.admits(path)


def _backwards(path: str) -> tuple[str, ...]:
    return tuple(reversed(re.split(r"[\\/]", path)))


def _tails(paths: Iterable[str]) -> _Tails:
    return Counter(parts[:length] for parts in map(_backwards, paths) for length in range(1, len(parts) + 1))
