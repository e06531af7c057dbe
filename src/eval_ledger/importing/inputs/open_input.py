"""An opened input, which gives a `Copy` of its run for any options that it is read with."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any, NoReturn

from eval_ledger.errors import InputError
from eval_ledger.formats import registry
from eval_ledger.formats.options import Options
from eval_ledger.formats.reader import PluginError, Reader
from eval_ledger.formats.source import Source
from eval_ledger.importing.inputs import skipping, unpacking
from eval_ledger.importing.inputs.copies import Copy
from eval_ledger.importing.inputs.digests import Digests
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.file_state import file_id
from eval_ledger.importing.inputs.numbering import Earlier, numbered
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.run import Item, Repeats, Rows, Run
from eval_ledger.store import keys
from eval_ledger.store.runs import Identity, RunRow, timestamp
from eval_ledger.store.sources import FileState

_SQLITE_MAGIC = b"SQLite format 3\0"
_SMALL_TABLE_BYTES = unpacking.IN_MEMORY_BYTES // 16
"""A row without its keys is many times as large in memory as in its file."""


class OpenInput:
    def __init__(self, item: Input, state: FileState, source: Source) -> None:
        self.item, self._state, self.source = item, state, source
        self.path = os.path.abspath(item.path) if state.path else item.path
        self.is_database = source.start.startswith(_SQLITE_MAGIC)
        self.may_hold_results = not self.is_database and registry.may_read(source)
        self.is_small = (source.is_json or source.is_xml) and source.size <= unpacking.IN_MEMORY_BYTES
        self.is_small |= source.is_table and not source.is_parquet and source.size <= _SMALL_TABLE_BYTES
        self.is_small &= not item.members or item.size <= unpacking.IN_MEMORY_BYTES
        self._copies: list[tuple[Options, str, Copy | None]] = []

    @cached_property
    def _digests(self) -> Digests:
        return Digests(self.source)

    @cached_property
    def state(self) -> FileState:
        found = self._state
        size = None if self.item.members else self.source.size
        return found._replace(file_id=found.path and file_id(found.path), digest=self._digests.whole, size=size)

    def has_grown_from(self, before: FileState) -> bool:
        """Whether it begins with the very bytes that it held then."""
        size = before.size or 0
        return 0 < size < (self.state.size or 0) and self._digests.of_start(size) == before.digest

    def read_later(
        self, reader: Reader, identity: Identity, rows: Rows, facts: dict[str, Any], earlier: Earlier
    ) -> Copy | None:
        """For a run's log, a copy with only its last rows. None where they cannot be read alone."""
        options = Options(**identity.options)
        run = reader.read(self._source_for(identity.default_arm), options)
        if not run or not run.later or (items := run.later(rows, facts)) is None:
            return None
        run.items = partial(_labelled, lambda: items, options.suite, run.repeats, earlier)
        return self._copy(reader, run, options, identity.default_arm)

    def read(self, options: Options, default_arm: str) -> Copy | None:
        """None where it holds no results."""
        for earlier in self._copies:
            if earlier[:2] == (options, default_arm):
                return earlier[2]
        try:
            found = self._read(options, default_arm)
        except InputError as error:
            if isinstance(error, PluginError) or skipping.is_meant_as_results(self.item, self.source):
                raise
            found = None
        self._copies.append((options, default_arm, found))
        return found

    def release(self) -> None:
        """Keep only the bytes, so that the next file is parsed into warm memory. Its copies lose their items."""
        self.source = replace(self.source)  # It has parsed nothing yet.
        for _, _, found in self._copies:
            if found:
                found.run.items = _released
        self._copies.clear()

    def _source_for(self, default_arm: str) -> Source:
        source = self.source
        if default_arm != source.name:
            (source := copy.copy(source)).name = default_arm  # It shares all that is parsed already.
        return source

    def _read(self, options: Options, default_arm: str) -> Copy | None:
        if not (found := registry.read(self._source_for(default_arm), options)):
            return None
        reader, run = found
        run.items = partial(_labelled, run.items, options.suite, run.repeats)
        if self.is_small:
            run.items = list(run.items()).copy
        result = self._copy(reader, run, options, default_arm)
        if not result.ids or reader.known_by_content:
            result.content_key = keys.of_content(reader.header(run.meta), result.outcomes(), dated=bool(run.ran_at))
        return result

    def _copy(self, reader: Reader, run: Run, options: Options, default_arm: str) -> Copy:
        modified = self._state.modified
        ran_at = timestamp(run.ran_at or datetime.fromtimestamp(modified, UTC))
        row = RunRow(self.item.names.run, reader.name, self.path, ran_at, run.meta)
        ids = [keys.of_producer(reader.name, id_) for id_ in (run.producer_id, *run.other_ids) if id_]
        return Copy(reader, run, row, options, default_arm, modified, ids, None)


def _released() -> NoReturn:
    raise AssertionError("the items of a released input were asked for")


def _labelled(
    read: Callable[[], Iterable[Item]], suite: str | None, repeats: Repeats | None, earlier: Earlier | None = None
) -> Iterable[Item]:
    items = _in_suite(read(), suite) if suite else read()
    return numbered(items, repeats, earlier) if repeats else items


def _in_suite(items: Iterable[Item], suite: str) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Outcome):
            item.suite = suite
        yield item
