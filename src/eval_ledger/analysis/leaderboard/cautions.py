"""Reasons to trust a ranking less."""

from collections.abc import Iterable, Iterator, Sequence

from eval_ledger.analysis.caution import Caution
from eval_ledger.analysis.leaderboard.entries import Entry, is_scored
from eval_ledger.analysis.leaderboard.result import Board, Ranked, View
from eval_ledger.analysis.leaderboard.shared import Field
from eval_ledger.analysis.leaderboard.suites import COMPLETE
from eval_ledger.analysis.selectors import listed

MOST_TESTED = 500
"""The pairs grow with the square of the rows, so a longer board has no rank ranges."""


def overall(boards: Sequence[Board], view: View) -> Iterator[Caution]:
    if len({board.kind for board in boards}) < len(boards):
        yield Caution(
            "case_sets_differ", "These runs cover different case sets, so figures compare only within a table."
        )
    if view == "best" and any(row.runs > 1 for board in boards for row in board.ranked):
        yield Caution(
            "best_is_luck",
            "The best of several runs is partly luck, which the rank ranges ignore: expect less from the next one.",
        )


def about(board: Board, field: Field, changed: int) -> Iterator[Caution]:
    """`changed` counts the case ids that have more than one question."""
    ranked = board.ranked
    if empty := _names(row for row in board.rows if row.unranked == "nothing_scored"):
        yield Caution("nothing_scored", f"Not ranked, since nothing was scored: {empty}")
    if incomplete := _names(row for row in board.rows if row.unranked == "incomplete"):
        yield Caution("incomplete", f"Too incomplete to rank without --strict: {incomplete}")
    if changed:
        yield Caution("questions_differ", f"Case ids whose question differs between runs are not shared: {changed:,}.")
    if ranked and board.shared < COMPLETE * board.cases:
        yield Caution(
            "few_shared",
            f"The ranks leave out {board.cases - board.shared:,} of {board.cases:,} cases, which may be the hard ones.",
        )
    trials = {entry: [trial for case in field.shared for trial in entry.trials[case]] for entry in field.ranked}
    if thinned := [e.row.arm for e, own in trials.items() if sum(map(is_scored, own)) < COMPLETE * len(own)]:
        yield Caution(
            "trials_left_out",
            f"Over a tenth of the trials have no score, which may flatter: {listed(thinned, 3, '.')} See --strict.",
        )
    if leader := _strict_leader(board, field):
        yield Caution("strict_differs", f"With all that is left out counted as losses (--strict), {leader} is first.")
    if ranked[1:] and not board.suite and _are_bare_numbers(field):
        yield Caution("bare_ids", "The cases are bare numbers in no named suite: check that all arms ran one data set.")
    if len(ranked) > MOST_TESTED:
        yield Caution("untested", f"With over {MOST_TESTED} rows no pair is tested, so any gap may be chance.")
    if any(row.cost_per_case is not None for row in ranked):
        yield from _costs(ranked, field)


def _strict_leader(board: Board, field: Field) -> str | None:
    """The ranked arm that would pass today's first, which then owes its place to what was left out."""
    if not any(row.infra or row.unscored or row.lacking for row in board.ranked):
        return None

    def total(entry: Entry) -> float:
        cases = (entry.trials[case] for case in field.suite & entry.trials.keys())
        return sum(sum(t.score or 0 if board.graded else t.mark == "P" for t in case) / len(case) for case in cases)

    totals = {(entry.row.run_id, entry.row.arm): round(total(entry), 9) for entry in field.ranked}
    best = max(board.ranked, key=lambda row: totals[row.run_id, row.arm])
    return None if best.rank == 1 else _names([best], end="")


def _costs(ranked: list[Ranked], field: Field) -> Iterator[Caution]:
    if unknown := _names(row for row in ranked if row.cost_per_case is None):
        yield Caution("cost_unknown", f"The frontier leaves out arms of unknown cost: {unknown}")
    priced = {(row.run_id, row.arm) for row in ranked if row.cost_per_case is not None}
    partly = [
        entry.row.arm
        for entry in field.ranked
        if (entry.row.run_id, entry.row.arm) in priced
        and any(trial.cost is None and is_scored(trial) for case in field.shared for trial in entry.trials[case])
    ]
    if partly:
        yield Caution("cost_partly_known", f"The cost per case omits a few unknown costs: {listed(partly, 3, '.')}")


def _are_bare_numbers(field: Field) -> bool:
    asked = all(entry.states_questions for entry in field.ranked)
    return not asked and all(isinstance(case, str) and case.isdecimal() for case in field.shared)


def _names(rows: Iterable[Ranked], end: str = ".") -> str:
    names = [row.arm if row.run_ids[1:] else f"{row.arm} (run {row.run_id})" for row in rows]
    return listed(names, 3, end) if names else ""
