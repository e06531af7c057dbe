"""Each arm's verdict on each case. They come from what import stored, unless a scope cuts through the arm."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any

import orjson

from eval_ledger.analysis.history.questions import Case as Case
from eval_ledger.analysis.history.questions import Questions
from eval_ledger.analysis.runs.series import Series, series_keys
from eval_ledger.analysis.scope import EVERYTHING, Scope
from eval_ledger.analysis.scope.compiler import ARMS, Filter, compile_scope, known_suites
from eval_ledger.analysis.scope.groups import Grouping, Value
from eval_ledger.analysis.selectors import pick
from eval_ledger.stats import rates
from eval_ledger.store.arm_summary import REPLAY_SQL
from eval_ledger.store.database import Database
from eval_ledger.store.schema import MARKS

_AS_LOSSES = str.maketrans("IU", "FF")


_Verdicts = dict[tuple[int, str], tuple[list[Case], str]]
"""By run and arm: the cases, and their marks with commas between."""


@dataclass
class ArmHistory:
    """One arm of one run: a column of the matrix."""

    run_id: int
    run: str
    ran_at: str
    kind: str
    arm: str
    model: str | None
    marks: str = field(repr=False)
    cases: list[Case] = field(repr=False)
    own_cases: list[Case] = field(repr=False)
    """`cases` as the run's outcomes name them."""
    age: int
    """Larger for a later run."""
    series: Series

    @cached_property
    def by_case(self) -> dict[Case, str]:
        """A letter for each trial."""
        return dict(zip(self.cases, self.marks.split(","), strict=True))

    @cached_property
    def pass_rate(self) -> float | None:
        """Over the cases that are shown."""
        counts = Counter((marks.count("P"), marks.count("P") + marks.count("F")) for marks in self.by_case.values())
        return rates.pass_rate({key: n for key, n in counts.items() if key[1]}).rate


def arm_histories(db: Database, scope: Scope = EVERYTHING, *, by_series: bool = False) -> list[ArmHistory]:
    """Oldest first. Compression calls are no cases, and are left out.

    `by_series` is for a caller that compares only within a series, where a bare number is one case throughout.
    """
    chosen = compile_scope(db, scope)
    read = _read(db, chosen, "NULL", f"NOT ({chosen.whole})").get(None, {})
    return _histories(chosen, _arms(db, chosen), _stored(db, chosen) | read, Questions(db), by_series)


def grouped_histories(db: Database, by: str, scope: Scope = EVERYTHING) -> dict[Value, list[ArmHistory]]:
    """`arm_histories` of the outcomes that have each value of a field."""
    chosen = compile_scope(db, scope)
    grouping = Grouping(db, chosen, by, chosen.outcomes("arms.kind != 'rlm'"))
    read, arms, questions = _read(db, chosen, grouping.sql, "1"), _arms(db, chosen), Questions(db)
    return {grouping.value(key): _histories(chosen, arms, read[key], questions) for key in grouping.ordered(read)}


def series_in(db: Database, chosen: Filter) -> dict[tuple[int, str], Series]:
    suite = chosen.scope.suite
    return series_keys(db, suite and pick("suite", suite, known_suites(db), "the ledger"))


def _arms(db: Database, chosen: Filter) -> dict[tuple[int, str], tuple[Any, ...]]:
    """Each arm's place in time, and what describes it."""
    rows = db.execute(
        f"SELECT run_id, name, ran_at, kind, arm, model FROM {ARMS} WHERE {chosen.arms} ORDER BY ran_at, id, arms.rowid"
    )
    series = series_in(db, chosen)
    return {(row[0], row[4]): (place, *row, series[row[0], row[4]]) for place, row in enumerate(rows)}


def _stored(db: Database, chosen: Filter) -> _Verdicts:
    one_copy = dict[Case, Case]().setdefault

    @cache
    def case_set(digest: str) -> list[Case]:
        suites = orjson.loads(db.value("SELECT cases FROM _case_sets WHERE digest = ?", [digest]))
        fields = (zip(repeat(suite), names, repeat(None), repeat(None)) for suite, names in suites)
        cases: Iterable[Case] = map(tuple.__new__, repeat(Case), chain(*fields))  # `Case()` is Python, and slower.
        return [one_copy(case, case) for case in cases]

    rows = db.execute(
        f"SELECT run_id, arm, case_set, marks FROM {ARMS} JOIN _verdicts USING (run_id, arm)"
        f" WHERE {chosen.arms} AND {chosen.whole}"
    )
    return {(run_id, arm): (case_set(digest), marks) for run_id, arm, digest, marks in rows.fetchall()}


def _read(db: Database, chosen: Filter, key: str, arms: str) -> dict[Any, _Verdicts]:
    """By key, what `_stored` would give for only the selected outcomes, in the runs with an arm that meets `arms`."""
    selected = chosen.outcomes(f"arms.kind != 'rlm' AND {arms}")
    marks: defaultdict[tuple[Any, int, str], dict[Case, str]] = defaultdict(dict)
    case_of = cache(lambda suite, name: Case(suite, name, None))
    for value, run_id, arm, suite, name, status in db.execute(
        f"SELECT {key}, run_id, arm, suite, case_id, status FROM outcomes"
        f" WHERE {selected} AND kind != 'rlm' AND case_id NOTNULL AND {REPLAY_SQL} IS NOT 1 ORDER BY run_id, id"
    ):
        of_arm, case = marks[value, run_id, arm], case_of(suite, name)
        of_arm[case] = of_arm.get(case, "") + MARKS[status]
    found: defaultdict[Any, _Verdicts] = defaultdict(dict)
    shared: dict[tuple[Case, ...], list[Case]] = {}  # Arms that share one list of cases are joined quickly.
    for (value, run_id, arm), of_arm in marks.items():
        found[value][run_id, arm] = shared.setdefault(tuple(of_arm), list(of_arm)), ",".join(of_arm.values())
    return found


def _histories(
    chosen: Filter,
    arms: dict[tuple[int, str], tuple[Any, ...]],
    verdicts: _Verdicts,
    questions: Questions,
    by_series: bool = False,
) -> list[ArmHistory]:
    has_bare: dict[int, bool] = {}
    ages: dict[int, int] = {}
    histories = []
    for key in sorted(verdicts, key=arms.__getitem__):
        (_, run_id, name, ran_at, kind, arm, model, series), (own, marks) = arms[key], verdicts[key]
        cases = questions.told_apart(key, own)
        if id(cases) not in has_bare:
            has_bare[id(cases)] = chosen.run_ids is None and not by_series and _any_bare(cases)
        if has_bare[id(cases)]:
            cases = [case._replace(run_id=run_id) if _is_bare(case) else case for case in cases]
        marks = marks.translate(_AS_LOSSES) if chosen.scope.strict else marks
        histories.append(
            ArmHistory(
                run_id, name, ran_at, kind, arm, model, marks, cases, own, ages.setdefault(run_id, len(ages)), series
            )
        )
    return histories


def _any_bare(cases: list[Case]) -> bool:
    return any(map(_is_bare, compress(cases, map(str.isdecimal, map(attrgetter("case_id"), cases)))))


def _is_bare(case: Case) -> bool:
    return case.suite is None and case.case_id.isdecimal()
