"""Joining transcripts to outcomes by case id, for agents that keep them apart from whatever grades their work.

Invariant: where a file could as well be another run's, arm's or trial's, it is not joined.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from eval_ledger.errors import InputError
from eval_ledger.formats.harnesses import signs
from eval_ledger.importing.file_import import FileImport
from eval_ledger.importing.inputs import case_transcripts
from eval_ledger.importing.inputs.case_transcripts import Candidate, Index
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.roots import roots_for
from eval_ledger.importing.linked_files import Found
from eval_ledger.importing.report import FileReport
from eval_ledger.records.run import Remark
from eval_ledger.store import links, runs
from eval_ledger.store.database import Database
from eval_ledger.store.links import Link
from eval_ledger.store.sql_values import TranscriptRow, transcript_row


def join_transcripts(files: FileImport, inputs: Sequence[Input], reports: list[FileReport]) -> None:
    """The files that are joined leave `reports`, where they stood as skipped."""
    db, given = files.destination.db, files.request.transcript_folders()
    placed = {report.run_id: report for report in reversed(reports) if report.run_id}
    if not db or files.request.dry_run:
        return
    graders = runs.of_formats(db, placed, signs.WITHOUT_TRANSCRIPTS)
    if not given and not graders:
        return
    folders = {item.path: item.folder() for item in inputs}
    runs_in = Counter(folders.get(report.path) for report in placed.values())
    elsewhere, joined = case_transcripts.below(given), set()
    for run_id, report in placed.items():
        folder = folders.get(report.path)
        if folder and run_id in graders and (near := case_transcripts.near(folder)):
            shared = runs_in[folder] > 1 or links.has_neighbour(db, run_id, os.path.abspath(folder))
            joined |= _join(files, run_id, report, folder, _chosen(db, run_id, near, report, shared=shared))
        if elsewhere:
            joined |= _join(
                files, run_id, report, folder, _chosen(db, run_id, elsewhere, report, shared=len(placed) > 1)
            )
    if joined:
        reports[:] = [one for one in reports if one.action != "skipped" or os.path.realpath(one.path) not in joined]


def _chosen(db: Database, run_id: int, index: Index, report: FileReport, *, shared: bool) -> dict[int, Candidate]:
    """By outcome. Where several runs, arms or files could be meant, a folder must bear the run's or the arm's name."""
    outcomes = [row for row in links.cases_of_run(db, run_id) if row[1] in index]
    arms_at, trials = Counter(case for _, case, _, _ in outcomes), Counter(row[1:3] for row in outcomes)
    chosen, unclear = {}, 0
    for outcome_id, case, arm, has_transcript in outcomes:
        if has_transcript:
            continue
        found = [one for one in index[case] if one.is_certain] or index[case]
        if shared or len(found) > 1 or arms_at[case] > 1:
            names = {arm, arm.replace("/", "__"), *([report.run] if arms_at[case] == 1 else [])}
            found = [one for one in found if not names.isdisjoint(one.path.split(os.sep))]
        if len(found) == 1 and trials[case, arm] == 1:
            chosen[outcome_id] = found[0]
        else:
            unclear += 1
    if unclear:
        fix = "import the run alone, with --transcripts and its own folder"
        report.remark(
            Remark(f"no transcript was joined to {unclear:,} of its outcomes, as none is clearly theirs; {fix}")
        )
    return chosen


def _join(
    files: FileImport, run_id: int, report: FileReport, folder: str | None, chosen: dict[int, Candidate]
) -> set[str]:
    """Returns the files that the run now holds."""
    with files.destination.writing() as writer:
        roots = roots_for(folder, [*files.request.transcript_folders(), *links.folders(writer.db)])

        def copies() -> Iterator[tuple[Link, TranscriptRow]]:
            for outcome_id, candidate in chosen.items():
                try:
                    if roots.admits(path := os.path.realpath(candidate.path)):
                        found = _read(files, path, candidate.line_start)
                        yield Link(outcome_id, path, found.files, found.size), found.row
                    else:
                        report.declined_transcripts.append(path)
                except InputError as why:
                    if candidate.is_certain:
                        report.remark(Remark(f"transcript {candidate.path} was not copied: {why}"))

        report.joined += links.save(writer.db, run_id, copies())
        return {link.files for link in links.of_run(writer.db, run_id) if link.files}


def _read(files: FileImport, path: str, line_start: int | None) -> Found:
    if line_start is None:
        return files.linked_files.read(path)
    row = transcript_row(case_transcripts.history(path, line_start))
    return Found(path, os.path.getsize(path), row)
