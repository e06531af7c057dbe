"""Each case across runs, from the verdicts of each arm."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, groupby
from operator import attrgetter, itemgetter, not_
from typing import Any, NamedTuple, get_args

import orjson

from eval_ledger.analysis.history import case_health
from eval_ledger.analysis.history.arm_history import ArmHistory, Case
from eval_ledger.analysis.history.case_health import InSeries
from eval_ledger.analysis.history.marks import status_of as status_of
from eval_ledger.errors import UsageError
from eval_ledger.stats.history.health import Health
from eval_ledger.store.schema import MARKS

HEALTHS = (*get_args(Health), "inverted")
STATUS_OF_MARK = {mark: status for status, mark in MARKS.items()}
_URGENCY = ("broken", "flaky", "fixed", None, "never", "steady", "always")
_IN_EVERY_SERIES = ("always", "never")


class CaseHistory(NamedTuple):
    case_id: str
    suite: str | None
    run_id: int | None
    scored: int
    passed: int
    pass_rate: float | None
    flips: int
    infra: int
    unscored: int
    last_status: str
    failing: bool
    """Under any arm."""
    history: str
    """That of each of `series`, with a space between."""
    arm: str
    model: str | None
    health: Health | None
    since: str | None
    """These four are of the series that tells most, or that the filter asked for."""
    inverted: bool
    question: str | None
    """Set for a question that this id has since ceased to ask."""
    series: tuple[InSeries, ...]

    @property
    def case(self) -> Case:
        return Case(self.suite, self.case_id, self.run_id, self.question)

    @property
    def telling(self) -> InSeries:
        for one in self.series:
            if one.arm == self.arm and one.model == self.model and one.health == self.health:
                break
        return one

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format json` prints."""
        return self._asdict() | {"series": [one.to_dict() for one in self.series]}

    def to_row(self) -> dict[str, Any]:
        """As `to_dict`, with `series` as JSON text."""
        row = self.to_dict()
        return row | {"series": orjson.dumps(row["series"]).decode()}


def _last_marks(histories: Sequence[ArmHistory], cases: int) -> dict[Case, str]:
    """The last letter that each arm gave each case, in the latest run that has it. There are so many `cases`."""
    found: dict[Case, str] = {}
    for _, arms in groupby(reversed(histories), key=attrgetter("age")):
        in_run: dict[Case, str] = {}
        for arm in arms:
            marks = dict(zip(arm.cases, map(itemgetter(-1), arm.marks.split(",")), strict=True))
            in_run |= marks | {case: in_run[case] + marks[case] for case in in_run.keys() & marks.keys()}
        found.update(compress(in_run.items(), map(not_, map(found.__contains__, in_run))))
        if len(found) == cases:
            break
    return found


def case_rows(
    histories: Sequence[ArmHistory], *, health: str | None = None, failing: bool = False
) -> list[CaseHistory]:
    """A row per case, hardest first. `health` and `failing` keep the cases of which they hold in some series.

    `always` and `never` must hold in every series, since their point is that the case separates no arms.
    """
    if health not in (None, *HEALTHS):
        raise UsageError(f"there is no health '{health}'; choose from {', '.join(HEALTHS)}")
    judged = case_health.by_series(histories)
    (cases, series), inverted = _by_case(list(judged.values())), case_health.inverted(judged)
    del judged
    last = _last_marks(histories, len(cases))
    figures = lru_cache(4096)(partial(_figures, health, failing))  # Most cases have a history that another has too.
    each = map(figures, map(last.__getitem__, cases), map(inverted.__contains__, cases), series)
    rows = [
        tuple.__new__(CaseHistory, (case_id, suite, run_id, *own[0], question, own[1]))  # `_make` takes twice as long.
        for (suite, case_id, run_id, question), own in zip(cases, each, strict=True)
        if own
    ]
    # Sorting by one plain value at a time is several times quicker than by a tuple of them.
    rows.sort(key=lambda row: row.suite or "")
    rows.sort(key=attrgetter("case_id"))
    rows.sort(key=lambda row: math.inf if row.pass_rate is None else row.pass_rate)
    return rows


def _by_case(judged: list[dict[Case, InSeries]]) -> tuple[list[Case], Iterable[tuple[InSeries, ...]]]:
    """The cases, and each one in the series that have it."""
    cases = list(judged[0]) if judged else []
    if all(cases == list(other) for other in judged[1:]):
        return cases, zip(*(list(each.values()) for each in judged), strict=True)
    found = defaultdict(list)
    for each in judged:
        for case, one in each.items():
            found[case].append(one)
    return list(found), map(tuple, found.values())


def _urgency(one: InSeries) -> tuple[bool, int, bool, float, str]:
    return not one.scored, _URGENCY.index(one.health), not one.failing, one.passed / (one.scored or 1), one.arm


def _figures(
    health: str | None, failing: bool, last: str, inverted: bool, every: tuple[InSeries, ...]
) -> tuple[tuple[Any, ...], tuple[InSeries, ...]] | None:
    """A row's fields from `scored` to `inverted`, and a `series` that alike rows share. None if it is not asked for."""
    wanted = [one for one in every if one.failing or not failing]
    if health == "inverted":
        wanted = wanted if inverted else []
    elif health in _IN_EVERY_SERIES and any(one.scored and one.health != health for one in every):
        wanted = []
    elif health:
        wanted = [one for one in wanted if one.health == health]
    if not wanted:
        return None
    telling, history = min(wanted, key=_urgency), " ".join([one.history for one in every])
    passed, failed = history.count("P"), history.count("F")
    figures = {
        "scored": passed + failed,
        "passed": passed,
        "pass_rate": passed / (passed + failed) if passed + failed else None,
        "flips": sum([one.flips for one in every]),
        "infra": history.count("I"),
        "unscored": history.count("U"),
        # Where arms of one run end differently, the worst of them is the last status.
        "last_status": STATUS_OF_MARK[max(last, key="PUIF".find)],
        "failing": any(one.failing for one in every),
        "history": history,
        "arm": telling.arm,
        "model": telling.model,
        "health": telling.health,
        "since": telling.since,
        "inverted": inverted,
    }
    return tuple(figures[name] for name in CaseHistory._fields[3:-2]), every


def chosen_cases(
    histories: Sequence[ArmHistory], *, flaky: bool = False, failing: bool = False, health: str | None = None
) -> list[CaseHistory]:
    """`case_rows`, with the flaky ones by most flips, and the broken and the fixed newest first."""
    if flaky and health not in (None, "flaky"):
        raise UsageError(f"a case cannot be both flaky and {health}; ask for one")
    health = "flaky" if flaky else health
    rows = case_rows(histories, health=health, failing=failing)
    if health == "flaky":
        rows.sort(key=lambda row: -row.flips)
    elif health in ("broken", "fixed"):
        rows.sort(key=lambda row: row.since or "", reverse=True)
    return rows


def differing(rows: Sequence[CaseHistory]) -> Iterator[CaseHistory]:
    """Cases that have both passed and failed, under any arm."""
    return (row for row in rows if 0 < row.passed < row.scored)
