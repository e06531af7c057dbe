"""What an import did, in a few lines."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from eval_ledger.analysis.selectors import listed
from eval_ledger.formats.reader import Reading
from eval_ledger.formats.source import TABLE_SUFFIXES
from eval_ledger.importing.inputs.roots import folders_to_allow
from eval_ledger.importing.report import FileReport, ImportReport, Preview
from eval_ledger.output.text import counted
from eval_ledger.records.outcome import STATUSES

_Item = TypeVar("_Item")
_NAMED = 10
_ONE_BY_ONE = 3
_TRANSCRIPTS = "a transcript is copied with the result that names it"


def _some(items: Sequence[_Item], what: str, most: int = _NAMED, said: Callable[[_Item], str] = str) -> Iterator[str]:
    yield from map(said, items[:most])
    if len(items) > most:
        yield f"… and {len(items) - most:,} more {what}"


def _written(file: FileReport) -> str:
    run, outcomes = f"run {file.run_id} ({file.run})", counted(file.outcomes, "outcome")
    also = f", and added {outcomes}" if file.outcomes else ""
    equal = "; it equals run {} ({}), and is kept as another execution".format(*file.equals) if file.equals else ""
    return {
        "added": f"new {run} with {outcomes}{equal}",
        "extended": f"extended {run} by {outcomes}",
        "updated": f"replaced {counted(file.replaced, 'outcome')} of {run}{also}; the old are in extras",
        "corrected": f"corrected {run} with the new options{also}",
        "known": f"already known as {run}",
    }[file.action]


def _foreseen(file: FileReport, preview: Preview) -> Iterator[str]:
    run, outcomes = f"run {file.run_id} ({file.run})", counted(file.outcomes, "outcome")
    change = {
        "added": f"would be a new run ({file.run}) with {outcomes}",
        "extended": f"would extend {run} by {outcomes}",
        "updated": f"would replace {counted(file.replaced, 'outcome')} of {run}, and add {file.outcomes:,}",
        "corrected": f"would correct {run}",
        "known": f"is already known as {run}",
    }[file.action]
    yield f"{file.path}: {change}"
    yield f"  read as {preview.format}" + (f": {preview.reading}" if preview.reading else "")
    counts = {arm: (f"{n[s]:,} {s}" for s in STATUSES if n[s]) for arm, n in preview.arms.items()}
    yield from (f"  {line}" for line in _some([f"{arm}: {', '.join(n)}" for arm, n in counts.items()], "arms"))


def _runs(files: Sequence[FileReport]) -> Iterator[str]:
    placed = [file for file in files if file.run_id and not file.preview]
    known = [file for file in placed if file.action == "known"]
    for what, some in (("runs", [file for file in placed if file.action != "known"]), ("known", known)):
        yield from _some(some, what, said=lambda file: f"{file.path}: {_written(file)}")


def _case_info(files: Sequence[FileReport]) -> Iterator[str]:
    for file in files:
        if facts := file.facts:
            known = (
                f"{facts.known_cases:,} of them are in the ledger"
                if facts.known_cases
                else "it matches no case in the ledger, so check its ids against 'ledger cases --ids'"
            )
            yield f"{file.path}: {listed(facts.names, 20)} for {counted(facts.cases, 'case')}; {known}"


def _by_reason(files: Sequence[FileReport], why: Callable[[FileReport], str]) -> Iterator[tuple[str, str]]:
    """Each skipped file's path and reason, with those that may hold results first. Many of one reason are one entry.

    Tables and XML stay apart, since a user who put one there expects it to be read.
    """
    groups = defaultdict(list)
    for file in sorted(files, key=lambda file: not (file.advice and file.advice.plausible)):
        if file.why_skipped:
            apart = file.path.lower().endswith((*TABLE_SUFFIXES, ".xml")) and file.path
            groups[why(file), apart].append(file.path)
    for (reason, _), paths in groups.items():
        if len(paths) > _ONE_BY_ONE:
            paths = [f"{paths[0]} and {counted(len(paths) - 1, 'other file')}"]
        yield from ((path, reason) for path in paths)


def _skipped(files: Sequence[FileReport]) -> Iterator[str]:
    def why(file: FileReport) -> str:
        advice = f"; try {file.advice.options}" if file.advice and file.advice.plausible else ""
        return f"{file.why_skipped}{advice}"

    yield from _some([f"{path}: skipped: {reason}" for path, reason in _by_reason(files, why)], "skipped")
    if transcripts := sum(file.is_transcript for file in files):
        yield f"{counted(transcripts, 'transcript file')} skipped; {_TRANSCRIPTS}"


def _nothing_recognised(files: Sequence[FileReport]) -> Iterator[str]:
    named = list(_by_reason(files, lambda file: f"{file.why_skipped}{f'; {file.advice}' if file.advice else ''}"))
    yield from _some([f"error: {path}: {reason}" for path, reason in named], "skipped")
    if transcripts := [file.path for file in files if file.is_transcript]:
        found = f"{counted(len(transcripts), 'transcript file')} ({listed(transcripts, 1)})"
        yield f"error: no results, but {found}; {_TRANSCRIPTS}"
    elif not named:
        yield f"error: no results were found among {counted(len(files), 'file')}; see 'ledger import --help'"


def _readings(files: Sequence[FileReport]) -> Iterator[str]:
    """A dry run has said each file's already."""
    alike = defaultdict(list)
    for file in files:
        for remark in file.remarks:
            if isinstance(remark, Reading) and not file.preview:
                alike[remark.alike].append((file.path, remark.text))
    for text, ((path, own), *others) in alike.items():
        yield f"note: {path} and {counted(len(others), 'other file')}: {text}" if others else f"note: {path}: {own}"


def _remarks(file: FileReport, *, problems: bool) -> Iterator[str]:
    shown = [one.text for one in file.remarks if one.problem == problems and not isinstance(one, Reading)]
    yield from (f"{'error' if problems else 'note'}: {file.path}: {text}" for text in shown)
    if problems and file.problems > len(shown):
        yield f"error: {file.path}: and {counted(file.problems - len(shown), 'more problem')}"


def _transcripts(files: Sequence[FileReport]) -> Iterator[str]:
    if copied := sum(file.transcripts for file in files):
        yield f"{counted(copied, 'transcript')} copied"
    if joined := sum(file.joined for file in files):
        yield f"{counted(joined, 'transcript')} joined by case id"
    if declined := [path for file in files for path in file.declined_transcripts]:
        reports = [file.path for file in files if file.declined_transcripts]
        again = reports if len(reports) <= _NAMED else [os.path.commonpath(map(os.path.abspath, reports))]
        allow = (word for folder in folders_to_allow(declined) for word in ("--transcripts", folder))
        yield (
            f"{counted(len(declined), 'transcript')} not copied ({listed(declined, 2)}): a result may come from "
            "anyone, so its paths are not followed there. "
            f"If you trust it: ledger import {shlex.join([*again, *allow])}"
        )


def _missing(files: Sequence[FileReport]) -> Iterator[str]:
    if missing := [path for file in files for path in file.missing_transcripts]:
        yield (
            f"{counted(len(missing), 'transcript')} missing ({listed(missing, 2)}); "
            "import again to attach any that turn up, with --transcripts DIR if they moved"
        )


def _columns(files: Sequence[FileReport]) -> Iterator[str]:
    new = [field for file in files for field in file.new_fields]
    if named := [f.column if f.column == f.name else f"{f.column} (for '{f.name}')" for f in new if f.column]:
        yield f"new columns: {listed(named, 150)}"
    if homeless := len(new) - len(named):
        yield f"{counted(homeless, 'field')} past the limit on columns went into the JSON column more_fields"


def summary(report: ImportReport) -> str:
    parts = [f"{counted(report.count('added'), 'run')} and {counted(report.outcomes, 'outcome')} added"]
    parts += [
        f"{n:,} {action}" for action in ("extended", "updated", "corrected", "waiting") if (n := report.count(action))
    ]
    columns = sum(bool(field.column) for file in report.files for field in file.new_fields)
    parts += [
        f"{report.count('known'):,} already known",
        f"{report.count('skipped'):,} skipped",
        counted(columns, "new column"),
    ]
    return ", ".join([*parts, counted(report.problems, "problem")])


def lines(report: ImportReport, mask: Callable[[str], str]) -> Iterator[str]:
    """`mask` is for the lines that quote a file. The others hold names from this disk, and a command that must work."""
    files = report.files
    yield from (mask(f"{'error' if report.count('skipped') else 'note'}: {fault}") for fault in report.plugin_faults)
    if report.recognised_nothing:
        yield from map(mask, _nothing_recognised(files))
        return
    yield from (mask(line) for file in files if file.preview for line in _foreseen(file, file.preview))
    yield from chain(_runs(files), _case_info(files), map(mask, _skipped(files)), _columns(files), _transcripts(files))
    notes = [*_readings(files), *(line for file in files for line in _remarks(file, problems=False))]
    errors = (line for file in files for line in _remarks(file, problems=True))
    yield from map(mask, chain(_missing(files), _some(notes, "notes", 50), errors))
    if report.dry_run:
        yield f"dry run: nothing was written; {counted(report.problems, 'problem')}"
    elif len(files) > 1 or not report.count("failed", "described"):
        yield summary(report)
