"""Changing what a run's records mean, while they and their ids stay as they are."""

from collections.abc import Iterable
from itertools import zip_longest

from eval_ledger.errors import InputError
from eval_ledger.exact_json import clean_text
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.run import Repeats
from eval_ledger.store import links, ordering
from eval_ledger.store.database import Database
from eval_ledger.store.schema import READ_COLUMNS
from eval_ledger.store.sql_values import sql_values


def rewrite_meanings(
    db: Database, run_id: int, outcomes: Iterable[Outcome], *, suite: str | None, repeats: Repeats | None
) -> None:
    """`outcomes` has one for each that the run holds, in its order. What import numbered keeps its number."""
    kept = {"trial": ["trial"], "case": ["case_id"], None: []}[repeats]
    written = [(at, name) for at, name in enumerate(READ_COLUMNS) if name not in kept]
    names, marks = ", ".join(name for _, name in written), ", ".join(f"?{n + 2}" for n in range(len(written)))
    update = f"UPDATE outcomes SET ({names}) = ({marks}) WHERE id = ?1 AND ({names}) IS NOT ({marks})"
    for id_, outcome in zip_longest(ordering.ids_of_run(db, run_id), outcomes):
        if id_ is None or outcome is None:
            raise InputError("reading the run again gave another number of outcomes")
        outcome.suite = suite or outcome.suite
        values = sql_values(outcome.columns())
        db.execute(update, [id_, *(values[at] for at, _ in written)])
        db.execute("DELETE FROM scores WHERE outcome_id = ?", [id_])
        for name, value in (outcome.scores or {}).items():
            db.execute("REPLACE INTO scores VALUES (?, ?, ?)", [id_, clean_text(name), float(value)])
        if outcome.transcript_paths:
            links.want(db, [(run_id, id_, "\n".join(outcome.transcript_paths))])
