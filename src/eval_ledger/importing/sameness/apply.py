"""Carrying out a plan, inside the caller's transaction. Nothing here decides what to change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice

from eval_ledger.errors import InputError
from eval_ledger.importing.inputs.copies import Chunk, Copy, chunked
from eval_ledger.importing.inputs.encoded_runs import EncodedRuns
from eval_ledger.importing.report import FileReport
from eval_ledger.importing.sameness.known_extras import KnownExtras
from eval_ledger.importing.sameness.match import Match
from eval_ledger.importing.sameness.overlap import REPLACED
from eval_ledger.importing.sameness.plan import Plan
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.run import Extra, Item, Remark
from eval_ledger.store import bookmarks, keys, ordering, removal, runs, summaries
from eval_ledger.store.database import Database
from eval_ledger.store.reading import OutcomeReader, extras_of_run, run_meta
from eval_ledger.store.run_tally import StoredTally
from eval_ledger.store.verdicts import Marks
from eval_ledger.store.writer import Share, Writer

_CANNOT_CORRECT = Remark("the options were not applied: the run comes from a later copy, so give them with that one")


@dataclass
class _Written:
    outcomes: int = 0
    kept_remarks: list[Remark] = field(default_factory=list)


def add_run(writer: Writer, copy: Copy, chunks: Iterable[Chunk], report: FileReport) -> int:
    db = writer.db
    tally = StoredTally(db, run_id := runs.create(db, copy.row))
    _register(db, run_id, copy, _write(writer, run_id, copy, chunks, report, tally=tally), report)
    tally.store(copy.run.missing)
    _date(db, run_id, copy)
    return run_id


def add_runs(writer: Writer, encoded: EncodedRuns, reports: Sequence[FileReport]) -> list[int]:
    """As `add_run` for each, a step at a time."""
    db, copies = writer.db, [run.copy for run in encoded.runs]
    ids = [runs.create(db, copy.row) for copy in copies]
    for batch, parts in encoded.batches:
        shares = [Share(ids[at], rows, copies[at].reader.own_fields) for at, rows in parts]
        for (at, _), new_fields in zip(parts, writer.add_shared(batch, shares), strict=True):
            reports[at].new_fields += new_fields
    for run_id, run, report in zip(ids, encoded.runs, reports, strict=True):
        written = _write(writer, run_id, run.copy, [run.rest], report)
        written.outcomes = run.outcomes
        _register(db, run_id, run.copy, written, report)
    for run_id, run in zip(ids, encoded.runs, strict=True):
        run.tally.save(db, run_id, run.arms)
        _date(db, run_id, run.copy)
    return ids


def _register(db: Database, run_id: int, copy: Copy, written: _Written, report: FileReport) -> None:
    _check(db, run_id, written.outcomes)
    has_own = any(key.startswith(keys.OWN) for key in copy.ids)
    keys.add(db, run_id, filter(None, [*copy.ids, copy.content_key, None if has_own else keys.new_own()]))
    runs.save_identity(db, run_id, copy.identity())
    if written.kept_remarks:
        runs.keep_remarks(db, run_id, written.kept_remarks)
    report.run_id, report.action, report.outcomes = run_id, "added", written.outcomes


def append_to_run(writer: Writer, copy: Copy, run_id: int, marks: Marks, report: FileReport) -> None:
    """`copy` has only what follows all that the run holds, and `marks` are the run's."""
    db = writer.db
    last = runs.last_outcome(db, run_id)
    written = _write(writer, run_id, copy, copy.chunks(), report)
    _check(db, run_id, written.outcomes, after=last)
    runs.update(db, run_id, copy.row)
    runs.save_identity(db, run_id, copy.identity())
    if written.outcomes:
        summaries.extend(db, run_id, marks)
    _date(db, run_id, copy)
    report.run_id, report.outcomes = run_id, written.outcomes
    report.action = "extended" if written.outcomes else "known"


def update_run(writer: Writer, copy: Copy, match: Match, plan: Plan, report: FileReport) -> int:
    """Outcomes keep their ids, and with them their notes and copied transcripts."""
    db, run_id = writer.db, match.candidate.run_id
    # The ids are settled before any is freed, so that no new outcome can take that of a replaced one.
    appended = count(writer.next_id()) if plan.appends else ()
    shared = ordering.ids_of_run(db, run_id)[: plan.shared] if plan.rewrites_shared or plan.order else ()
    ids = chain(shared if plan.rewrites_shared else (), map(plan.writes.__getitem__, sorted(plan.writes)), appended)
    bookmarks.drop(db, run_id)
    _retire(writer, run_id, plan)
    written = _write(writer, run_id, copy, chunked(_planned_items(db, run_id, copy, plan)), report, ids)
    rewritten = plan.shared if plan.rewrites_shared else 0
    holds = plan.holds + (written.outcomes - rewritten if plan.appends else 0)
    _check(db, run_id, holds)
    if plan.order:
        ordering.save(db, run_id, chain(shared, plan.order))
    if plan.label:
        runs.relabel(db, run_id, *plan.label)
    if copy.run.repeats == "trial" and (plan.writes or plan.rewrites_shared):
        ordering.number_trials(db, run_id)
    keys.add(db, run_id, copy.ids)
    if plan.adopts:
        _adopt(writer, copy, match, plan, written.kept_remarks)
    if plan.adopts or written.outcomes:
        summaries.summarise(db, run_id)
        _date(db, run_id, copy)
    if plan.refused_options:
        report.remark(_CANNOT_CORRECT)
    report.run_id, report.action, report.replaced = run_id, plan.action, len(plan.replaced)
    report.outcomes = max(0, holds - match.size)
    return run_id


def _date(db: Database, run_id: int, copy: Copy) -> None:
    if not copy.run.ran_at:
        runs.date_by_outcomes(db, run_id)


def _check(db: Database, run_id: int, planned: int, after: int = 0) -> None:
    if (held := runs.outcome_count(db, run_id, after)) != planned:
        raise InputError(
            f"the run would hold {held:,} outcomes where {planned:,} were planned, so nothing was changed; "
            "keep the file, and report this fault"
        )


def _retire(writer: Writer, run_id: int, plan: Plan) -> None:
    ids = [*plan.replaced, *plan.dropped]
    for stored in OutcomeReader(writer.db).by_ids(ids) if ids else ():
        outcome = stored.outcome
        loses_copy = stored.transcript_source and stored.id not in plan.edited
        beside = {"transcript": loses_copy and outcome.transcript, "evidence": outcome.evidence}
        extras = [Extra(f"replaced {name}", body) for name, body in beside.items() if body]
        writer.add_extras(run_id, [Extra(REPLACED, outcome.record()), *extras])
    if plan.dropped:
        removal.release_notes(writer.db, run_id)
    removal.vacate(writer.db, run_id, (id_ for id_ in ids if id_ not in plan.edited), keep_copies=False)
    removal.vacate(writer.db, run_id, plan.edited, keep_copies=True)


def _planned_items(db: Database, run_id: int, copy: Copy, plan: Plan) -> Iterator[Item]:
    """The outcomes that the plan writes, the extras that the run lacks, and every remark."""
    known, position = KnownExtras(extras_of_run(db, run_id)), count()
    for item in copy.run.items():
        if isinstance(item, Outcome):
            at = next(position)
            if plan.rewrites_shared if at < plan.shared else plan.appends or at in plan.writes:
                yield item
            elif at in plan.superseded:
                yield Extra(REPLACED, item.record())
        elif not (isinstance(item, Extra) and known.take(item)):
            yield item


def _adopt(writer: Writer, copy: Copy, match: Match, plan: Plan, remarks: list[Remark]) -> None:
    db, run_id = writer.db, match.candidate.run_id
    # The totals of a growing file change with every line, and are not worth keeping.
    if match.meta_differs and plan.action in ("updated", "known"):
        writer.add_extras(run_id, [Extra("replaced header", run_meta(db, run_id))])
    runs.update(db, run_id, copy.row)
    runs.save_identity(db, run_id, copy.identity())
    runs.keep_remarks(db, run_id, remarks)
    if copy.content_key:
        key = keys.lengthened(db, copy.content_key, copy.outcomes, run_id)
        keys.drop_outgrown(db, run_id, key)
        keys.add(db, run_id, [key])


def _write(
    writer: Writer,
    run_id: int,
    copy: Copy,
    chunks: Iterable[Chunk],
    report: FileReport,
    ids: Iterator[int] | None = None,
    tally: StoredTally | None = None,
) -> _Written:
    """With `ids`, each outcome takes the place of any that has its id."""
    written = _Written()
    for batch, extras, remarks in chunks:
        if batch:
            if given := list(islice(ids, batch.count)) if ids else None:
                removal.vacate(writer.db, run_id, given, keep_copies=True)
            report.new_fields += writer.add(run_id, batch, copy.reader.own_fields, given)
            written.outcomes += batch.count
            if tally:
                tally.add_batch(batch)
        if extras:
            writer.add_extras(run_id, extras)
        for remark in remarks:
            report.remark(remark)
            written.kept_remarks += [remark] if remark.code else []
    return written
