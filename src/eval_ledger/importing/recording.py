"""Recording outcomes from a running harness. Each is committed before `add` returns."""

import json
import os
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any, Self

import orjson

from eval_ledger import exact_json
from eval_ledger.access.opening import connect
from eval_ledger.errors import LedgerError, RecordError
from eval_ledger.formats.options import Options
from eval_ledger.importing.recorded_run import Description, Labels, RecordedRun
from eval_ledger.records.typed import TypedRecord
from eval_ledger.store import faults, keys
from eval_ledger.store.labels import tag_name
from eval_ledger.store.writer import Writer

_SUMMARY_SHARE = 0.05
"""How much of the time may go into updating the run's stored figures."""


class Recorder:
    """One run being recorded. Threads and forked processes may share it. It appears with its first outcome."""

    def __init__(
        self, ledger: str, name: str, labels: Labels, options: Options, meta: Mapping[str, Any], tags: list[str]
    ) -> None:
        self._ledger = ledger
        self._about = Description(name, labels, options, _as_json(meta), list(map(tag_name, tags)), keys.new_own())
        self._run: RecordedRun | None = None
        self._summarise_at = 0.0
        self._lock, self._closed = Lock(), False
        with faults.explained(ledger):
            self._writer: Writer | None = Writer(connect(ledger, create=True))
        _OPEN.add(self)

    @property
    def run_id(self) -> int | None:
        return self._about.run_id

    def add(
        self,
        record: TypedRecord | Mapping[str, Any],
        *,
        case: str | None = None,
        arm: str | None = None,
        model: str | None = None,
    ) -> int:
        """Store one outcome and return its id. Repeating a case under the same arm makes another trial."""
        fields = _as_json(record.to_dict() if isinstance(record, TypedRecord) else record)
        if case is not None:
            fields.setdefault("task_id", case)
        with self._lock, faults.explained(self._ledger):
            if self._closed:
                raise LedgerError(f"the run {self._about.name} is closed")
            with self._writing() as run:
                outcome_id = run.add(fields, Labels(None if case is None else str(case), arm, model))
            if (started := time.monotonic()) >= self._summarise_at:
                with self._writing() as run:
                    run.summarise()
                self._summarise_at = started + (time.monotonic() - started) / _SUMMARY_SHARE
        return outcome_id

    @contextmanager
    def _writing(self) -> Iterator[RecordedRun]:
        writer = self._writer = self._writer or Writer(connect(self._ledger, write=True))
        run = self._run = self._run or RecordedRun(writer, self._about)
        run.use(writer)
        try:
            with writer.db.transaction():
                yield run
        except RecordError:
            raise
        except BaseException:
            writer.forget()
            self._run = None
            raise
        self._about.run_id = run.run_id or self._about.run_id

    def close(self) -> None:
        with self._lock, faults.explained(self._ledger):
            if not self._closed:
                self._closed = True
                try:
                    with self._writing() as run:
                        run.summarise()
                    assert self._writer
                    self._writer.db.sync()
                finally:
                    self._disconnect()

    def _disconnect(self) -> None:
        if self._writer:
            self._writer.db.close()
        self._writer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_OPEN: "weakref.WeakSet[Recorder]" = weakref.WeakSet()
_FORKING = Lock()
_paused: list[Recorder] = []


def _before_fork() -> None:
    """A child would believe that it holds its parent's locks on the ledger, and could damage it. So none are held."""
    _FORKING.acquire()
    for recorder in list(_OPEN):
        recorder._lock.acquire()
        _paused.append(recorder)
        recorder._disconnect()


def _after_fork() -> None:
    while _paused:
        _paused.pop()._lock.release()
    _FORKING.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)


def _as_json(record: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that holds only what JSON can, exactly as an import of the same record would see it."""
    with suppress(orjson.JSONEncodeError):  # orjson is quicker, but changes NaN and takes dates.
        if type(record) is dict and (quick := orjson.loads(orjson.dumps(record))) == record:
            return dict(quick)
    try:
        return dict(exact_json.loads(json.dumps(dict(record), default=_plain).encode()))
    except (TypeError, ValueError, RecursionError) as error:
        raise RecordError(f"the outcome is not JSON: {error}") from None


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, which graders often return."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
