"""One input's way into the ledger: read, match, plan, apply. It goes in whole or not at all, and stops no other."""

import gc
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import lru_cache

from eval_ledger.errors import InputError, UnfinishedError
from eval_ledger.importing.destination import Destination
from eval_ledger.importing.inputs import skipping, unpacking
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.file_state import state_of
from eval_ledger.importing.inputs.open_input import OpenInput
from eval_ledger.importing.inputs.roots import roots_for
from eval_ledger.importing.linked_files import Found, LinkedFiles, Place
from eval_ledger.importing.packs import Pack
from eval_ledger.importing.parallel import forked
from eval_ledger.importing.report import INPUT_FAULTS, FileReport, failure
from eval_ledger.importing.request import Request
from eval_ledger.importing.sameness import appending, apply, match
from eval_ledger.importing.sameness.locate import Located, locate
from eval_ledger.importing.sameness.plan import plan_update
from eval_ledger.store import labels, links, runs, sources
from eval_ledger.store.database import Database
from eval_ledger.store.sources import FileState, Sighting
from eval_ledger.store.writer import Writer

Progress = Callable[[int], None]
"""Called with the number of bytes dealt with so far."""


class FileImport:
    def __init__(self, destination: Destination, request: Request) -> None:
        self.destination, self.request = destination, request
        given = request.transcript_folders()
        self.linked_files = LinkedFiles(given, destination.is_own_file)
        allowed = [*given, *(links.folders(destination.db) if destination.db else ())]
        self._roots = lru_cache(maxsize=16)(lambda folder: roots_for(folder, allowed))

    def read_transcripts(self, file: OpenInput, paths: Iterable[str], most_bytes: int) -> dict[str, Found]:
        return self.linked_files.read_ahead(paths, self._place_of(file.item, file.state), most_bytes)

    def _place_of(self, item: Input, state: FileState) -> Place:
        folder = item.folder() if state.path else None
        return Place(folder, self._roots(folder))

    def take(self, item: Input, progress: Progress) -> list[FileReport]:
        try:
            reports = self._open(item, progress)
        except INPUT_FAULTS as error:
            waits = self.request.patient and isinstance(error, UnfinishedError | FileNotFoundError)
            reports = [failure(item.path, error, waits=waits)]
        if self.destination.is_due():
            self.destination.commit()
            gc.collect(0)
        return reports

    def take_new(self, pack: Pack) -> list[FileReport] | None:
        """All or none. None leaves them to `take`, which finds the run that one of them is, or names the fault."""
        states, new = [one.file.state for one in pack.files], [one for one in pack.files if one.copy]
        if not new and not self.destination.db:
            return [one.report for one in pack.files]
        with suppress(*INPUT_FAULTS), self.destination.writing() as writer:
            if not match.are_all_new(db := writer.db, states, [run.copy for run in pack.encoded.runs]):
                return None
            ids = apply.add_runs(writer, pack.encoded, [one.report for one in new])
            for run_id, run, (file, _, report, transcripts) in zip(ids, pack.encoded.runs, new, strict=True):
                self._note_equal(db, file, report)
                appending.leave_bookmark(db, run_id, file, run.copy, report)
                self._complete(db, file.item, report, file.state, None, transcripts)
            return [one.report for one in pack.files]
        return None

    def _open(self, item: Input, progress: Progress) -> list[FileReport]:
        if item.fault:
            raise InputError(item.fault)
        if not item.named and not os.path.isfile(item.path):
            return [FileReport(item.path, "skipped")]
        state = state_of(item)
        if report := self._untouched(item, state):
            return [report]
        if state.path and self.destination.is_own_file(item.path):
            return [FileReport(item.path, "skipped", why_skipped="it is this ledger" if item.named else None)]
        if not state.path or item.size > unpacking.IN_MEMORY_BYTES:
            self.destination.commit()  # Reading it may take long, and other writers should not wait for that.
        with unpacking.opened(item, is_stream=not state.path) as source:
            source.progress = forked.Relay(progress)
            if not (file := OpenInput(item, state, source)).is_database:
                return [self._import(file)]
        if not item.named:
            return [FileReport(item.path, "skipped", why_skipped="a database is merged only when it is named")]
        if not state.path or item.path.lower().endswith(".gz"):
            raise InputError("a ledger is merged only from a plain file; save or unpack it first")
        from eval_ledger.importing.merging import merge

        return merge(self.destination, item.path, self.request)

    def _untouched(self, item: Input, state: FileState) -> FileReport | None:
        """The report for a file that need not even be opened."""
        db = self.destination.db
        seen = sources.at_path(db, state.path) if db and state.path and state.stamp else None
        if not seen or seen.file.stamp != state.stamp or seen.problems:
            return None
        with self.destination.writing() as writer:
            return self._known(writer.db, item, seen, seen.file) if self._reads_as_before(writer.db, seen) else None

    def _reads_as_before(self, db: Database, seen: Sighting) -> bool:
        """False where reading the same bytes again could change the run, or is asked for."""
        request = self.request
        if seen.stale or request.new or request.dry_run or not runs.exists(db, seen.run_id):
            return False
        given = request.options.given()
        return not given or given.items() <= runs.identity_of(db, seen.run_id).options.items()

    def _import(self, file: OpenInput) -> FileReport:
        item, given, db = file.item, self.request.options, self.destination.db
        if not file.may_hold_results:
            return skipping.skipped(item, file.source)
        # No ledger is made for an input without results, and a large one is parsed before the lock is taken.
        reads_first = not db or not (file.is_small or match.by_file(db, file.state))
        if reads_first and not file.read(given, item.names.arm):
            return skipping.skipped(item, file.source)
        with self.destination.writing() as writer:
            seen = [
                one._replace(grown=bool(one.sighting and file.has_grown_from(one.sighting.file)))
                for one in match.by_file(writer.db, file.state)
            ]
            if seen and (last := seen[0].sighting) and self._reads_as_before(writer.db, last):
                if last.file.digest == file.state.digest and not last.problems:
                    return self._known(writer.db, item, last, file.state)
                if report := appending.append_new_lines(writer, file, seen[0]):
                    self._complete(writer.db, item, report, file.state, last)
                    return report
            if not (located := locate(writer.db, file, seen, given, new=self.request.new)):
                return skipping.skipped(item, file.source)
            if self.request.dry_run:
                from eval_ledger.importing.preview import preview

                return preview(writer, item.path, located)
            report, earlier = self._store(writer, file, located), located.match and located.match.candidate.sighting
            self._complete(writer.db, item, report, file.state, earlier)
            return report

    def _store(self, writer: Writer, file: OpenInput, located: Located) -> FileReport:
        (copy, found), report = located, FileReport(file.item.path)
        if found:
            plan = plan_update(found, copy.identity(), writer.next_id(), may_correct=True)
            run_id = apply.update_run(writer, copy, found, plan, report)
        else:
            self._note_equal(writer.db, file, report)
            with closing(forked.chunks_of(file, copy, writer.db.path)) as chunks:
                run_id = apply.add_run(writer, copy, chunks, report)
        if not found or (plan.appends and plan.adopts):
            appending.leave_bookmark(writer.db, run_id, file, copy, report)
        return report

    def _note_equal(self, db: Database, file: OpenInput, report: FileReport) -> None:
        if not self.request.new and (equal := sources.run_with_digest(db, file.state.digest)):
            report.equals = equal, runs.name_of(db, equal)

    def _known(self, db: Database, item: Input, seen: Sighting, state: FileState) -> FileReport:
        report = FileReport(item.path, "known", seen.run_id)
        self._complete(db, item, report, state, seen)
        return report

    def _complete(
        self,
        db: Database,
        item: Input,
        report: FileReport,
        state: FileState,
        earlier: Sighting | None,
        transcripts: Mapping[str, Found] | None = None,
    ) -> None:
        """Note where the run lies now, copy its transcripts, and give it its name and tags."""
        run_id = report.run_id
        assert run_id is not None
        if not earlier or earlier.stale or (earlier.file, earlier.problems) != (state, report.problems):
            sources.save(db, run_id, state, earlier, problems=report.problems)
        if earlier and earlier.file.path != state.path:
            runs.set_path(db, run_id, os.path.abspath(item.path))
        if wanted := links.of_run(db, run_id):
            self.linked_files.attach(db, run_id, wanted, self._place_of(item, state), report, transcripts or {})
        report.run = labels.name_and_tag(db, run_id, self.request.name, self.request.tags)
