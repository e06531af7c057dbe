"""Failures grouped by their folded cause. They come from what import stored, unless a scope cuts through the arm."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import orjson

from eval_ledger.analysis.scope import EVERYTHING, Scope
from eval_ledger.analysis.scope.compiler import ARMS, Filter, compile_scope
from eval_ledger.analysis.scope.groups import Grouping, Value
from eval_ledger.records.causes import folded
from eval_ledger.store.database import Database


class Cause(NamedTuple):
    cause: str
    failures: int
    cases: int
    example_case: str | None
    example: str | None
    outcome_id: int
    """The example's: the last failure in the run that was imported last."""


@dataclass(slots=True)
class _Alike:
    """The failures of one folded cause."""

    failures: int = 0
    cases: set[str | None] = field(default_factory=set)
    last_run: int = 0


_Failures = Iterable[tuple[str | None, list[str | None]]]
_Found = defaultdict[tuple[Any, str], _Alike]
"""By a group's key and the folded cause."""


def causes(db: Database, scope: Scope = EVERYTHING) -> list[Cause]:
    """Most frequent first. Compression calls count only in runs that are named."""
    chosen, found = compile_scope(db, scope), _Found(_Alike)
    stored = "0" if scope.strict else f"{chosen.whole} AND kind != 'rlm' AND typeof(failures) != 'null'"
    arms = f"FROM {ARMS} LEFT JOIN _verdicts USING (run_id, arm) WHERE {chosen.arms}"
    alike_of, has_others = lru_cache(4096)(partial(_alike, found, None)), False
    for run_id, failures in db.execute(f"SELECT run_id, CASE WHEN {stored} THEN failures END {arms}"):
        if failures is None:
            has_others = True
        else:
            _add(alike_of, run_id, orjson.loads(failures))
    if has_others:
        others = f"{arms} AND ({stored}) IS NOT 1" + ("" if scope.runs else " AND kind != 'rlm'")
        in_others = f"run_id IN (SELECT run_id {others}) AND (+run_id, arm) IN (SELECT run_id, arm {others})"
        _read(db, found, "NULL", f"{in_others} AND {chosen.condition} AND {_failed(chosen)}")
    return _with_examples(db, chosen, "NULL", found).get(None, [])


def grouped_causes(db: Database, by: str, scope: Scope = EVERYTHING) -> dict[Value, list[Cause]]:
    chosen, found = compile_scope(db, scope), _Found(_Alike)
    failures = f"{chosen.outcomes()} AND {_failed(chosen)}"
    grouping = Grouping(db, chosen, by, failures)
    _read(db, found, grouping.sql, failures)
    rows = _with_examples(db, chosen, grouping.sql, found)
    return {grouping.value(key): rows[key] for key in grouping.ordered(rows)}


def _failed(chosen: Filter) -> str:
    return f"{chosen.status} = 'fail'" + ("" if chosen.scope.runs else " AND kind != 'rlm'")


def _read(db: Database, found: _Found, key_sql: str, condition: str) -> None:
    for key, cause, case_id, count, run_id in db.execute(
        f"SELECT {key_sql}, cause, case_id, count(*), max(run_id) FROM outcomes WHERE {condition} GROUP BY 2, 3, 1"
    ):
        _add(partial(_alike, found, key), run_id, [(cause, [case_id] * count)])


def _alike(found: _Found, key: Any, cause: str | None) -> _Alike:
    return found[key, folded(cause)]


def _add(alike_of: Callable[[str | None], _Alike], run_id: int, failures: _Failures) -> None:
    for cause, cases in failures:
        alike = alike_of(cause)
        alike.failures += len(cases)
        alike.cases.update(cases)
        if run_id > alike.last_run:
            alike.last_run = run_id


def _with_examples(db: Database, chosen: Filter, key_sql: str, found: _Found) -> dict[Any, list[Cause]]:
    """Only the runs that hold an example are read, each from its end until it has given all of its own."""
    wanted = defaultdict(set)
    for place, alike in found.items():
        wanted[alike.last_run].add(place)
    examples = {}
    sql = (
        f"SELECT id, {key_sql}, cause, case_id FROM outcomes"
        f" WHERE run_id = ? AND {chosen.condition} AND {_failed(chosen)} ORDER BY id DESC"
    )
    for run_id, places in wanted.items():
        for outcome_id, key, cause, case_id in db.execute(sql, [run_id]):
            if (place := (key, folded(cause))) in places:
                examples[place] = case_id, cause, outcome_id
                places.remove(place)
                if not places:
                    break
    rows = defaultdict(list)
    for (key, cause), alike in sorted(found.items(), key=lambda item: (-item[1].failures, item[0][1])):
        rows[key].append(Cause(cause, alike.failures, len(alike.cases), *examples[key, cause]))
    return dict(rows)
