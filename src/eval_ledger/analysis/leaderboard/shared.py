"""Which arms of a board are ranked, and on which cases. No choice here looks at how well an arm did."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_ledger.analysis.leaderboard.entries import LOSS, Case, Entry, id_of, is_scored
from eval_ledger.analysis.leaderboard.suites import COMPLETE, choosers, usual
from eval_ledger.analysis.scope import Scope

_LEAST_SHARED = 0.5
"""Many small gaps can leave few cases in common, so arms are set apart before less than this share is left."""


class Field(NamedTuple):
    ranked: list[Entry]
    shared: list[Case]
    suite: set[Case]
    cases: int
    """How many the suite has, with any that are known only by their number."""
    lacking: dict[Entry, int]
    apart: bool
    """Arms did as much of the suite as one another, on different cases."""


def missing_of(entry: Entry, scope: Scope) -> int:
    """The tasks that none of its runs submitted. They have no fields or suite, so no condition selects them."""
    if scope.where or any(part.split for part in entry.parts):
        return 0
    return max(0, max(len(part.case_ids) + part.missing for part in entry.parts) - len(entry.case_ids))


def field_of(entries: Sequence[Entry], scope: Scope) -> Field:
    """Under a strict scope, it first gives each entry a loss for all that it left out."""
    attempted = {entry: frozenset(entry.trials) for entry in entries}
    missing = {entry: missing_of(entry, scope) for entry in entries}
    suite = set(usual(choosers([(attempted[entry], entry.parts[0].series, missing[entry]) for entry in entries])))
    short = [entry for entry in entries if missing[entry] and len(attempted[entry]) <= len(suite)]
    stated = max((len(attempted[entry]) + missing[entry] for entry in short), default=0)
    if scope.strict:
        _count_as_losses(entries, suite, stated)
    scored = {
        entry: {case for case, trials in entry.trials.items() if any(map(is_scored, trials))} for entry in entries
    }
    cases = max(len(suite), stated)
    # What every arm lacks says nothing against any one of them: a broken task, or a subset that all were given.
    possible = {case for own in scored.values() for case in own if case in suite}
    held = {entry: scored[entry] & possible for entry in entries}
    ranked, shared = [], possible
    for entry in sorted(entries, key=lambda entry: (-len(held[entry]), entry.row.arm, entry.row.run_id)):
        common = shared & held[entry]
        if len(held[entry]) >= COMPLETE * len(possible) and len(common) >= _LEAST_SHARED * len(possible) > 0:
            ranked.append(entry)
            shared = common
    alone = ranked[0] if len(ranked) == 1 else None
    apart = bool(alone) and any(len(scored[entry]) >= COMPLETE * len(shared) for entry in entries if entry is not alone)
    kept = set() if apart or (alone and len(shared) < COMPLETE * cases) else set(ranked)
    # A run's own order is usually near the sorted one, which keeps the sort too short to hold up other threads.
    as_run = [case for case in ranked[0].trials if case in shared] if kept else []
    return Field(
        [entry for entry in entries if entry in kept],
        sorted(as_run, key=str),
        suite,
        cases,
        {entry: cases - len(held[entry]) for entry in entries},
        apart,
    )


def _count_as_losses(entries: Sequence[Entry], suite: set[Case], stated: int) -> None:
    """Extends `suite` to its stated size. A case run outside the scope, or with another question, is no loss."""
    ids = set(map(id_of, suite))
    for entry in entries:
        if len(entry.trials) <= len(ids):  # A larger arm ran more than this suite.
            suite.update(case for case in entry.trials if id_of(case) not in ids)
    # Tasks that no arm submitted are known only by their number.
    suite.update([(f"\0{number}", "") for number in range(stated - len(suite))])
    for entry in entries:
        for trials in entry.trials.values():
            trials[:] = [trial if is_scored(trial) else LOSS._replace(cost=trial.cost) for trial in trials]
        # Pooled runs may be shards, so one of them loses a task only if it says that it left some out.
        short = [part.case_ids for part in entry.parts if part.missing]
        for case in suite:
            name = id_of(case)
            losses = sum(name not in own for own in short) or name not in entry.case_ids
            if losses and (case in entry.trials or name not in entry.case_ids):
                entry.trials[case] += [LOSS] * losses
