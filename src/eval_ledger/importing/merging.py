"""Merging another ledger: each of its runs is matched, planned and applied as a file is, so nothing comes in twice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from eval_ledger.access.opening import opened_untouched
from eval_ledger.errors import InputError, LedgerError
from eval_ledger.exact_json import digest
from eval_ledger.formats import registry
from eval_ledger.formats.options import Options
from eval_ledger.importing.destination import Destination
from eval_ledger.importing.inputs.copies import Copy
from eval_ledger.importing.inputs.transcript_file import has_grown
from eval_ledger.importing.preview import preview
from eval_ledger.importing.report import FileReport
from eval_ledger.importing.request import Request
from eval_ledger.importing.sameness import apply, match
from eval_ledger.importing.sameness.locate import Located
from eval_ledger.importing.sameness.match import Candidate, Match
from eval_ledger.importing.sameness.plan import plan_update
from eval_ledger.records.run import Item, Remark, Run
from eval_ledger.store import case_info, keys, labels, links, outcome_labels, runs, sources
from eval_ledger.store.database import Database
from eval_ledger.store.links import Link
from eval_ledger.store.reading import OutcomeReader, extras_of_run, run_meta
from eval_ledger.store.sources import Sighting
from eval_ledger.store.sql_values import TranscriptRow, transcript_row
from eval_ledger.store.writer import Writer

_NO_OPTIONS = Remark("a ledger's runs are merged as they were read; only --name and --tag apply")


def merge(destination: Destination, path: str, request: Request) -> list[FileReport]:
    destination.commit()  # A fault of either database may take back the whole transaction.
    try:
        with opened_untouched(path) as other, destination.writing() as writer:
            reports = list(_merge_runs(writer, other, path, request)) or [FileReport(path, "known")]
            if not request.dry_run:
                # Where both describe a case, our own facts stand.
                ours = case_info.load(writer.db)
                theirs = case_info.load(other).items()
                case_info.save(writer.db, {case: {**facts, **ours.get(case, {})} for case, facts in theirs})
    except LedgerError as error:
        raise InputError(str(error).removeprefix(f"{path}: ").removesuffix("; choose another with --db")) from None
    if request.options.given() or request.new:
        reports[0].remark(_NO_OPTIONS)
    return reports


def _merge_runs(writer: Writer, other: Database, path: str, request: Request) -> Iterator[FileReport]:
    db, their_keys, their_files = writer.db, keys.by_run(other), sources.by_run(other)
    # Two runs that their owner keeps apart never become one of ours.
    own = (key for of_run in their_keys.values() for key in of_run if key.startswith(keys.OWN))
    claimed = {run_id for key in own for run_id in keys.runs_with(db, key)}
    for row in other.rows("SELECT id, name, format, path, ran_at FROM runs ORDER BY id"):
        their_id, shown = row.pop("id"), f"{path} (run {row['name']})"
        copy = _copy_of(other, their_id, runs.RunRow(**row, meta=run_meta(other, their_id)), their_keys[their_id])
        found, report = _our_run(db, copy, their_files.get(their_id, []), claimed), FileReport(shown)
        if request.dry_run:
            yield preview(writer, shown, Located(copy, found))
            continue
        if found:
            plan = plan_update(found, copy.identity(), writer.next_id(), may_correct=False)
            run_id = apply.update_run(writer, copy, found, plan, report)
        else:
            run_id = apply.add_run(writer, copy, copy.chunks(), report)
        claimed.add(run_id)
        keys.add(db, run_id, their_keys[their_id])
        for sighting in their_files.get(their_id, []):
            sources.adopt(db, run_id, sighting)
        report.transcripts = _copy_attached(db, run_id, other, their_id)
        report.run = labels.name_and_tag(db, run_id, request.name, request.tags)
        yield report


def _copy_of(other: Database, run_id: int, row: runs.RunRow, known_by: list[bytes]) -> Copy:
    def items() -> Iterator[Item]:
        for stored in OutcomeReader(other).of_run(run_id):
            if stored.transcript_source:
                stored.outcome.transcript = None
            yield stored.outcome
        yield from extras_of_run(other, run_id)
        yield from runs.kept_remarks(other, run_id)

    theirs, reader = runs.identity_of(other, run_id), registry.named(row.format)
    run = Run(items, row.meta, revision=theirs.revision, candidate=theirs.candidate, missing=theirs.missing)
    run.repeats = None if theirs.numbered_trials else "trial"
    run.ran_at = datetime.fromisoformat(row.ran_at) if theirs.dated else None
    ids = sorted((key for key in known_by if not key.startswith(keys.CONTENT)), key=lambda key: key[:1] != keys.OWN)
    copy = Copy(reader, run, row, Options(**theirs.options), theirs.default_arm, theirs.modified, ids, None)
    if len(ids) < len(known_by):
        copy.content_key = keys.of_content(reader.header(row.meta), copy.outcomes(), dated=theirs.dated)
    return copy


def _our_run(db: Database, copy: Copy, files: list[Sighting], claimed: set[int]) -> Match | None:
    for key in copy.ids:
        if key.startswith(keys.OWN) and (holders := keys.runs_with(db, key)):
            return match.confirmed(db, match.candidate(db, holders[0], "id"), copy, Options())
    if copy.content_key:
        copy.content_key = keys.lengthened(db, copy.content_key, copy.outcomes)
    for candidate in (*match.by_key(db, copy), *_by_files(db, files)):
        # Only a label that contradicts ours counts, since theirs may simply have been given to the same run.
        given = copy.options if copy.options.contradicts(candidate.identity.options) else Options()
        if candidate.run_id not in claimed and (found := match.confirmed(db, candidate, copy, given)):
            return found
    return None


def _by_files(db: Database, theirs: list[Sighting]) -> Iterator[Candidate]:
    """Our runs from the very files that theirs came from: as they were then, or just before or after."""
    for seen in theirs:
        ours, then = sources.of_same_file(db, seen.file), seen.file.modified
        equal = [one for one in ours if (one.file.modified, one.file.digest) == (then, seen.file.digest)]
        equal += sources.of_format_1(db, seen.file)
        yield from (match.candidate(db, one.run_id, "id") for one in equal)
        # Equal bare verdicts at another time are another execution, so only a file that differs is proposed.
        before = next((one for one in ours if one.file.modified < then), None)
        after = next((one for one in reversed(ours) if one.file.modified > then), None)
        if before and before.file.digest != seen.file.digest:
            yield match.candidate(db, before.run_id, "same file")
        if after:
            yield match.candidate(db, after.run_id, "earlier file")


def _copy_attached(db: Database, run_id: int, other: Database, their_id: int) -> int:
    """Tags, notes, labels and copied transcripts, each to our outcome with the same record. Counts the transcripts."""
    for tag in labels.tags_of(other, their_id):
        labels.tag(db, run_id, tag["tag"], tag["tagged_at"])
    notes, linked = labels.notes_of(other, their_id), links.of_run(other, their_id)
    labelled = outcome_labels.of_run(other, their_id)
    ours = _our_ids(db, run_id, other, their_id) if notes or linked or labelled else {}
    for row in labelled:
        if target := ours.get(row["outcome_id"]) or _in_place(db, run_id, other, row["outcome_id"]):
            outcome_labels.add(db, target, row["label"], row["labelled_at"])
        else:
            labels.note(db, run_id, None, f"{row['case_id']}: labelled {row['label']}", row["labelled_at"])
    for note in notes:
        about = note["outcome_id"] and (
            ours.get(note["outcome_id"]) or _in_place(db, run_id, other, note["outcome_id"])
        )
        labels.note(db, run_id, about, note["note"], note["noted_at"])
    links.want(db, [(run_id, id_, link.path) for link in linked if (id_ := ours.get(link.outcome_id))])
    have = {link.outcome_id: link for link in links.of_run(db, run_id)}
    pairs = ((mine, link) for link in linked if (mine := have.get(ours.get(link.outcome_id, 0))))
    return links.save(db, run_id, _fuller_transcripts(db, other, pairs))


def _fuller_transcripts(
    db: Database, other: Database, pairs: Iterable[tuple[Link, Link]]
) -> Iterator[tuple[Link, TranscriptRow]]:
    for mine, theirs in pairs:
        if theirs.files and (not mine.files or mine.size != theirs.size):
            entries = links.copied_entries(other, theirs.outcome_id)
            if not mine.files or has_grown(links.copied_entries(db, mine.outcome_id), entries):
                yield theirs._replace(outcome_id=mine.outcome_id), transcript_row(entries)


def _our_ids(db: Database, run_id: int, other: Database, their_id: int) -> dict[int, int]:
    """By their outcome's id, that of ours with the same record."""
    sql = "SELECT DISTINCT arm FROM outcomes WHERE run_id = ?"
    arms = set(db.column(sql, [run_id])).intersection(other.column(sql, [their_id]))
    by_record = {record: id_ for id_, record in _digests(db, run_id, arms)}
    return {id_: by_record[record] for id_, record in _digests(other, their_id, arms) if record in by_record}


def _in_place(db: Database, run_id: int, other: Database, their_outcome: int) -> int | None:
    """Our outcome that has replaced theirs, and so takes its notes."""
    place = other.execute("SELECT case_id, arm, trial FROM outcomes WHERE id = ?", [their_outcome]).fetchone()
    sql = "SELECT id FROM outcomes WHERE run_id = ? AND case_id IS ? ORDER BY arm != ?, trial != ?"
    found: int | None = place and db.value(sql, [run_id, *place])
    return found


def _digests(db: Database, run_id: int, arms: set[str]) -> Iterator[tuple[int, bytes]]:
    """Each id with a digest of its record, its arm if both ledgers call it so, and how many equal ones came before."""
    seen: Counter[bytes] = Counter()
    for stored in OutcomeReader(db, transcripts=False).of_run(run_id):
        arm = stored.outcome.arm
        seen[record := digest([stored.outcome.record(), arm if arm in arms else None])] += 1
        yield stored.id, record + b"%d" % seen[record]
