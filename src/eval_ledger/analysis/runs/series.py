"""Which runs continue one another. It goes by stored case sets, so that no scope changes what a suite is."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import orjson

from eval_ledger.analysis.runs.overlaps import Overlaps
from eval_ledger.store.database import Database


class Series(NamedTuple):
    """What a history follows: two engines on one model stay apart, and so do two models under one engine."""

    kind: str
    arm: str
    model: str | None
    suite: str | None
    cases: int = 0
    """Tells apart suites that have no name. It is the same for every arm that ran the suite, and 0 for a named one."""

    @property
    def label(self) -> str:
        return self.arm if self.model in (None, self.arm) else f"{self.arm} ({self.model})"


Keys = Mapping[tuple[int, str], Series]
"""By run id and arm."""
_latest_numbers: dict[tuple[str, ...], dict[str, int]] = {}
"""One report asks several times. A digest stands for its cases, so the answer holds for any ledger."""


def series_keys(db: Database, only_suite: str | None = None) -> dict[tuple[int, str], Series]:
    """The series of each run's arms, by run id and arm, oldest run first.

    `only_suite` is for a caller that looks at just that suite's outcomes, also in arms that ran several.
    """
    rows = db.execute(
        "SELECT run_id, kind, arm, model, suite, case_set FROM runs JOIN arms ON run_id = id"
        " ORDER BY ran_at, id, arms.rowid"
    ).fetchall()
    digests = tuple(dict.fromkeys(digest for *_, suite, digest in rows if digest and suite is None))
    if (numbers := _latest_numbers.get(digests)) is None:
        _latest_numbers.clear()
        numbers = _latest_numbers[digests] = _unnamed_suites(db, digests)
    return {
        (run_id, arm): Series(
            kind, arm, model, only_suite or suite, 0 if only_suite or suite else numbers.get(digest, 0)
        )
        for run_id, kind, arm, model, suite, digest in rows
    }


def _unnamed_suites(db: Database, digests: Iterable[str]) -> dict[str, int]:
    """A number for each case set, given oldest first.

    A set continues the suite with which it shares most, if that is half of the smaller of the two. So a suite may
    grow, shrink or be run in part. Bare numbers may name any cases, so a set of them continues only itself.
    """
    numbers = dict.fromkeys(digests, 1)
    if len(numbers) < 2:
        return numbers
    suites = Overlaps()
    for count, digest in enumerate(numbers, 1):
        stored = orjson.loads(db.value("SELECT cases FROM _case_sets WHERE digest = ?", [digest]))
        if all(suite is None and all(map(str.isdecimal, cases)) for suite, cases in stored):
            numbers[digest] = count
            continue
        each = [case if suite is None else (suite, case) for suite, cases in stored for case in cases]
        fitting = suites.like(each)
        numbers[digest] = max(fitting, key=lambda number: (fitting[number], number), default=count)
        suites.add(numbers[digest], each)
    return numbers


def baseline_first(arms: Iterable[str], declared: str | None) -> list[str]:
    """An A/B run's two arms. The candidate is the one that it declares, else one so named, else the second."""
    return sorted(arms, key=lambda arm: (arm == declared, arm in ("treatment", "native", "candidate")))
