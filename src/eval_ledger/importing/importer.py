"""Importing inputs in order. Nothing is reported as imported before it is committed."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from eval_ledger.formats import registry
from eval_ledger.importing.destination import Destination
from eval_ledger.importing.file_import import FileImport, Progress
from eval_ledger.importing.groups import in_groups, read_group, write_group
from eval_ledger.importing.inputs import names
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.regrouping import regrouped
from eval_ledger.importing.joining import join_transcripts
from eval_ledger.importing.parallel import turns
from eval_ledger.importing.report import ImportReport
from eval_ledger.importing.request import Request
from eval_ledger.store import faults, sources
from eval_ledger.store.database import Database
from eval_ledger.transcripts import dialect


def import_inputs(
    ledger: str, inputs: Sequence[Input], request: Request, progress: Progress | None = None
) -> ImportReport:
    report, done = ImportReport(dry_run=request.dry_run), 0

    def advance(position: int) -> None:
        if progress:
            progress(done + position)

    with faults.explained(ledger), _collector_paused(), closing(Destination(ledger, request.dry_run)) as destination:
        inputs = regrouped(inputs, destination.db, request.options)
        _recall(inputs, destination.db)
        files = FileImport(destination, request)
        if len(inputs) < 2 or request.dry_run:
            steps = (([item], files.take(item, advance)) for item in inputs)
        elif turns.is_worth_sharing(inputs):
            steps = turns.taking_turns(files, inputs, advance)
        else:
            steps = ((items, write_group(files, read_group(files, items), advance)) for items in in_groups(inputs))
        with closing(steps):
            for items, reports in steps:
                report.files += reports
                if progress:
                    progress(done := done + sum(item.size for item in items))
        join_transcripts(files, inputs, report.files)
        for path in request.case_info:
            from eval_ledger.importing.case_info import import_case_info

            report.files.append(import_case_info(destination, path))
        destination.finish(request.transcript_folders())
    report.plugin_faults = [*registry.plugin_faults(), *dialect.faults()]
    return report


def _recall(inputs: Sequence[Input], db: Database | None) -> None:
    """Mark the inputs that the ledger has seen, and name each. A name depends on those files and on the others."""
    stems: dict[str, str] = {}
    for item in inputs:
        # A file keeps its own name beside a link to it, such as `latest.json`.
        if item.real_path and (item.real_path not in stems or not os.path.islink(item.path)):
            stems[item.real_path] = item.stem
    seen = sources.paths_named(db, set(map(os.path.basename, stems))) if db else {}
    chosen = names.names_for(stems, seen, os.path.realpath(os.curdir))
    for item in inputs:
        item.chosen_names, item.is_seen = chosen.get(path := item.real_path or ""), seen.get(path, False)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsed JSON holds no cycles, yet looking for them in it would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
