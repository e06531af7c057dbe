"""Which runs belong on one board. It goes by their stored case sets, so that no scope changes what a suite is."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence, Set
from functools import cache
from heapq import heappop, heapreplace
from typing import NamedTuple, TypeVar

import orjson

from eval_ledger.analysis.runs.arms import RunArm
from eval_ledger.analysis.runs.overlaps import Overlaps
from eval_ledger.records.questions import is_positional
from eval_ledger.store.database import Database

COMPLETE = 0.9
"""The share of a suite's cases that an arm must have scored to be ranked."""
_FEW_SETS = 100
"""Up to this many, holding each against each is quicker than an index by case."""

Cases = TypeVar("Cases", bound=Set[Hashable])


class Part(NamedTuple):
    """What one arm of one run did in one suite."""

    row: RunArm
    suite: str | None
    case_ids: frozenset[str]
    """All that it attempted, also outside the scope."""
    missing: int
    """As stored. A strict `row` has counted them as losses already."""
    split: bool
    """The arm ran other suites too, so the figures of `row` are not this part's."""

    @property
    def series(self) -> tuple[str, str | None]:
        return self.row.arm, self.row.model


def grouped(db: Database, rows: Sequence[RunArm], only_suite: bool) -> list[list[Part]]:
    """A list for each board, in the order of `rows`. With `only_suite`, each row was counted for its `suite` alone."""
    stored = {(row[0], row[1]): row[2:] for row in db.execute("SELECT run_id, arm, case_set, missing FROM arms")}

    @cache
    def suites(digest: str | None) -> list[tuple[str | None, frozenset[str]]]:
        packed = db.value("SELECT cases FROM _case_sets WHERE digest = ?", [digest])
        return [(suite, frozenset(cases)) for suite, cases in orjson.loads(packed or "[]")]

    named: defaultdict[tuple[str, str | None], list[Part]] = defaultdict(list)
    for row in rows:
        digest, missing = stored[row.run_id, row.arm]
        found = suites(digest) or [(row.suite, frozenset())]
        for suite, cases in found:
            if not only_suite or suite == row.suite:
                named[row.kind, suite].append(Part(row, suite, cases, missing, len(found) > 1))
    return [group for (_, suite), parts in named.items() for group in ([parts] if suite else _by_cases(db, parts))]


def _questions(db: Database, run_id: int) -> dict[str, frozenset[str]]:
    """Each arm's questions, where the run's ids are only positions. The first outcome tells that."""
    if not is_positional(db.value("SELECT _question FROM outcomes WHERE run_id = ? LIMIT 1", [run_id])):
        return {}
    asked = "SELECT arm, json_group_array(_question) FROM outcomes WHERE run_id = ? AND _question NOTNULL GROUP BY arm"
    return {arm: frozenset(orjson.loads(questions)) for arm, questions in db.execute(asked, [run_id])}


def _by_cases(db: Database, parts: list[Part]) -> list[list[Part]]:
    """A part of a suite is an incomplete run of it, unless several arms set out to run just that part."""
    asked = {run_id: _questions(db, run_id) for run_id in {part.row.run_id for part in parts}}
    sets = [asked[part.row.run_id].get(part.row.arm, part.case_ids) for part in parts]
    chosen = choosers([(cases, part.series, part.missing) for cases, part in zip(sets, parts, strict=True)])
    board_of = {cases: suite for suite, members in boards(chosen) for cases in members}
    groups = defaultdict(list)
    for cases, part in zip(sets, parts, strict=True):
        groups[board_of[cases]].append(part)
    return list(groups.values())


def choosers(attempts: Sequence[tuple[Cases, Hashable, int]]) -> dict[Cases, int]:
    """For each set of cases, how many series meant to run it. Each attempt is its cases, its series and `missing`."""
    series: dict[Cases, set[Hashable]] = {cases: set() for cases, _, _ in attempts}
    for cases, one, missing in attempts:
        if not missing:
            series[cases].add(one)
    return {cases: len(some) for cases, some in series.items()}


def usual(sets: Mapping[Cases, int]) -> Cases:
    """The set that stands for the suite: the largest, or one that several arms chose and that ranks more results."""
    return next(boards(sets))[0]


def boards(sets: Mapping[Cases, int]) -> Iterator[tuple[Cases, list[Cases]]]:
    """The usual set with those that go on its board, and then the same for the rest. `sets` is from `choosers`."""
    pending, sharing = dict(sets), _sharing(sets)
    covering = cache(lambda suite: [cases for cases, n in sharing(suite).items() if n >= COMPLETE * len(suite)])

    def results(suite: Cases) -> int:
        return len(suite) * sum(max(1, pending[cases]) for cases in covering(suite) if cases in pending)

    def most_wanted() -> list[Cases]:
        """At most one. A set's results only fall as others leave, so only the heap's top need be counted again."""
        while wanted:
            before, at, cases = wanted[0]
            if cases not in pending:
                heappop(wanted)
            elif (now := -results(cases)) != before:
                heapreplace(wanted, (now, at, cases))
            else:
                return [cases]
        return []

    by_size = deque(sorted(sets, key=len, reverse=True))
    wanted = sorted((-results(cases), at, cases) for at, cases in enumerate(sets) if sets[cases] > 1)
    while pending:
        while by_size[0] not in pending:
            by_size.popleft()
        suite = max([by_size[0], *most_wanted()], key=results)
        within = (cases for cases, n in sharing(suite).items() if 2 * n > len(cases) and sets[cases] < 2)
        members = [cases for cases in {suite, *covering(suite), *within} if cases in pending]
        yield suite, members
        for cases in members:
            del pending[cases]


def _sharing(sets: Collection[Cases]) -> Callable[[Cases], Mapping[Cases, int]]:
    """For one of the sets, how many cases it has in common with each other. Unlike ones may be left out."""
    if len(sets) <= _FEW_SETS:
        return lambda suite: {cases: n for cases in sets if (n := len(suite if cases is suite else cases & suite))}
    listed, index = list(sets), Overlaps()
    for number, cases in enumerate(listed):
        index.add(number, cases)
    return lambda suite: {listed[number]: n for number, n in index.like(suite).items()}
