"""Each arm's cases and their marks, packed so that a history of cases need not read outcomes.

`_case_sets.cases` is JSON, `[[suite, [case, ...]], ...]`, sorted and shared by the arms that have the same cases.
`_verdicts.marks` has a letter for each trial, with a comma between cases, in that order.
`_verdicts.failures` is JSON, `[[cause, [case, ...]], ...]`, with a case for each failed trial. Long runs lack it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby, islice
from operator import itemgetter
from typing import IO, NamedTuple

import orjson
from xxhash import xxh3_64

from eval_ledger.store.arm_summary import REPLAY_SQL
from eval_ledger.store.database import Database
from eval_ledger.store.schema import MARKS

_BLOCK = 5000


class Block(NamedTuple):
    """Some cases of one suite, in order."""

    suite: str | None
    cases: list[str]
    marks: list[str]


class Verdicts(NamedTuple):
    blocks: Iterable[Block]
    failures: Mapping[str | None, list[str | None]] | None


class Marks:
    """The stored marks of one run. An arm's are read on first need."""

    def __init__(self, db: Database, run_id: int) -> None:
        self._db, self._run_id, self._blocks = db, run_id, cache(self._read)

    def _read(self, arm: str) -> dict[str | None, Block]:
        blocks, start = {}, 0
        for cases, joined in self._db.execute(
            "SELECT s.cases, marks FROM arms JOIN _verdicts USING (run_id, arm) JOIN _case_sets s ON digest = case_set"
            " WHERE run_id = ? AND arm = ?",
            [self._run_id, arm],
        ):
            marks = joined.split(",")
            for suite, names in orjson.loads(cases):
                blocks[suite] = Block(suite, names, marks[start : (start := start + len(names))])
        return blocks

    def of(self, arm: str, suite: str | None, case: str) -> str:
        _, cases, marks = self._blocks(arm).get(suite) or Block(suite, [], [])
        at = bisect_left(cases, case)
        return marks[at] if cases[at : at + 1] == [case] else ""

    def with_later(self, arm: str, later: Mapping[str | None, Mapping[str, str]]) -> Iterator[Block]:
        for suite in _in_order({*self._blocks(arm), *later}):
            _, cases, marks = self._blocks(arm).get(suite) or Block(suite, [], [])
            start = 0
            for case, mark in sorted(later.get(suite, {}).items()):
                if (at := bisect_left(cases, case, start)) > start:
                    yield Block(suite, cases[start:at], marks[start:at])
                earlier = self.of(arm, suite, case)
                yield Block(suite, [case], [earlier + mark])
                start = at + bool(earlier)
            if start < len(cases):
                yield Block(suite, cases[start:], marks[start:])


def _in_order(suites: Iterable[str | None]) -> list[str | None]:
    return sorted(suites, key=lambda suite: (suite is not None, suite))


def blocks_in_memory(suites: Mapping[str | None, Mapping[str, str]]) -> Iterator[Block]:
    for suite in _in_order(suites):
        if cases := sorted(marks := suites[suite]):
            yield Block(suite, cases, list(map(marks.__getitem__, cases)))


def blocks_in_ledger(db: Database, of_arm: str) -> Iterator[Block]:
    """`of_arm` is the SQL that selects one arm's outcomes."""
    with db.small_sorts():
        rows = db.execute(
            f"SELECT suite, case_id, status FROM outcomes WHERE {of_arm} AND case_id NOTNULL"
            f" AND {REPLAY_SQL} IS NOT 1 ORDER BY suite, case_id, id"
        )
    for suite, of_suite in groupby(rows, itemgetter(0)):
        cases = ((case, "".join([MARKS[r[2]] for r in trials])) for case, trials in groupby(of_suite, itemgetter(1)))
        while some := dict(islice(cases, _BLOCK)):
            yield Block(suite, list(some), list(some.values()))


def packed(blocks: Iterable[Block], cases: IO[bytes]) -> tuple[str | None, str, Counter[str]]:
    """Writes the case set to `cases`. Returns its digest, the marks, and how many cases have each string of them."""
    marks, counts, digest = [], Counter[str](), xxh3_64()
    last = None
    for block in blocks:
        opening = b"[%b,[" % orjson.dumps(block.suite)
        joint = b"[" + opening if not last else b"," if block.suite == last.suite else b"]]," + opening
        cases.write(text := joint + orjson.dumps(block.cases)[1:-1])
        digest.update(text)
        marks.append(joined := ",".join(block.marks))
        if len(joined) > _BLOCK and len(joined) < 2 * len(block.marks):  # Each case has one trial.
            counts.update({mark: n for mark in sorted(MARKS.values(), key=joined.find) if (n := joined.count(mark))})
        else:
            counts.update(block.marks)
        last = block
    cases.write(b"]]]")
    return digest.hexdigest() if last else None, ",".join(marks), counts
