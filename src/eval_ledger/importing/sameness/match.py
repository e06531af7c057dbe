"""Finding the stored run that a copy is. Each candidate comes from an index, so similar runs may pile up freely."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from eval_ledger.exact_json import canonical
from eval_ledger.formats.options import Options
from eval_ledger.importing.inputs.copies import Copy
from eval_ledger.importing.inputs.file_state import names_of
from eval_ledger.importing.inputs.names import is_same_name, plain_file_name
from eval_ledger.importing.sameness import rules
from eval_ledger.importing.sameness.overlap import Overlap, overlap
from eval_ledger.importing.sameness.rules import Tie
from eval_ledger.store import keys, runs, sources
from eval_ledger.store.database import Database
from eval_ledger.store.reading import run_meta
from eval_ledger.store.runs import Identity
from eval_ledger.store.sources import FileState, Sighting


class Candidate(NamedTuple):
    run_id: int
    tie: Tie
    identity: Identity
    sighting: Sighting | None = None
    """Where the run was last seen, if that is this file."""
    grown: bool = False
    """The file still begins with the very bytes that it held then."""


class Match(NamedTuple):
    candidate: Candidate
    overlap: Overlap
    size: int
    """How many outcomes the run holds."""
    meta_differs: bool


def candidate(db: Database, run_id: int, tie: Tie, sighting: Sighting | None = None) -> Candidate:
    return Candidate(run_id, tie, runs.identity_of(db, run_id), sighting)


def by_file(db: Database, file: FileState) -> list[Candidate]:
    """The runs last seen in this very file, under any name, and at this path."""
    if not file.path or not file.file_id:
        return []
    found = sources.of_file(db, file.file_id) or [seen for seen in sources.of_copies(db, file) if _moved(seen, file)]
    sightings, here = found[:1], sources.at_path(db, file.path)
    if here and here not in sightings and not _rotated(here.file, file):
        sightings.append(here)
    return [
        candidate(db, seen.run_id, "unchanged file" if seen.file.digest == file.digest else "same file", seen)
        for seen in sightings
    ]


def _moved(seen: Sighting, file: FileState) -> bool:
    """A move to another disk, or gzip, makes another file with the same content and the same time."""
    before = seen.file.path or ""
    same_name = plain_file_name(before) == plain_file_name(file.path or "")
    return (same_name or not seen.file.file_id) and not os.path.exists(before)


def _rotated(before: FileState, file: FileState) -> bool:
    """Whether the file that was at this path lives on beside it, other than as an editor's backup."""
    if not before.file_id or before.file_id == file.file_id:
        return False
    return any(not name.endswith(("~", ".bak")) for name in names_of(before.file_id, os.path.dirname(file.path or "")))


def by_key(db: Database, copy: Copy) -> Iterator[Candidate]:
    for key in copy.ids:
        yield from (candidate(db, run_id, "id") for run_id in keys.runs_with(db, key))
    if copy.content_key:
        yield from (candidate(db, run_id, "content") for run_id in dict.fromkeys(keys.related(db, copy.content_key)))


def are_all_new(db: Database, files: Sequence[FileState], copies: Sequence[Copy]) -> bool:
    """Whether nothing proposes a run for any of them, nor would once the others are stored."""
    marks = sorted([key for copy in copies for key in (*copy.ids, copy.content_key) if key])
    if any(map(bytes.startswith, marks[1:], marks)) or len({file.file_id for file in files}) < len(files):
        return False
    return not any(by_file(db, file) for file in files) and not any(any(by_key(db, copy)) for copy in copies)


def confirmed(db: Database, proposed: Candidate, copy: Copy, given: Options) -> Match | None:
    """None where the copy is another run. `given` are the options that came with the copy."""
    label = _label(given, proposed.identity)
    if not (tie := _tie(db, proposed, copy, relabelled=label != "same")):
        return None
    run_id, meta = proposed.run_id, run_meta(db, proposed.run_id)
    facts = rules.Facts(
        tie,
        headers_agree=_headers_agree(copy, meta),
        dated=bool(meta and copy.run.ran_at),
        same_name=is_same_name(runs.path_of(db, run_id), copy.row.path),
        label=label,
        problems=proposed.sighting.problems if proposed.sighting else 0,
        grown=proposed.grown,
    )
    if rules.is_ruled_out(facts):
        return None
    found = overlap(db, run_id, copy, always_list=rules.is_decided(facts) or bool(facts.problems) or facts.grown)
    if not rules.is_same_run(facts, found):
        return None
    differs = canonical(meta) != canonical(copy.row.meta)
    return Match(proposed._replace(tie=tie), found, runs.outcome_count(db, run_id), differs)


def _tie(db: Database, proposed: Candidate, copy: Copy, *, relabelled: bool) -> Tie | None:
    """What ties a file to the run, now that it has been read. None where its id is another run's."""
    tie, seen = proposed.tie, proposed.sighting
    if tie == "unchanged file" and relabelled and seen and seen.file.modified != copy.modified:
        tie = "same file"  # It has been written again since, by another arm that did exactly as well.
    if tie == "same file" and (holders := [run for key in copy.ids for run in keys.runs_with(db, key)]):
        return "id" if proposed.run_id in holders else None
    return tie


def _label(given: Options, run: Identity) -> Literal["same", "first", "another"]:
    if given.contradicts(run.options):
        return "another"
    first_arm = given.arm and given.arm != run.options.get("arm", run.default_arm)
    return "first" if first_arm or (given.suite and "suite" not in run.options) else "same"


def _headers_agree(copy: Copy, stored_meta: dict[str, object]) -> bool:
    """A job's own file may be written only after its trials, so no header at all agrees with any."""
    header = copy.reader.header
    return not stored_meta or canonical(header(stored_meta)) == canonical(header(copy.row.meta))
