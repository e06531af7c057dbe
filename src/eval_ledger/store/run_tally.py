"""Adding up a run's outcomes into each arm's figures, and storing those.

Cases and times are the only things that grow with a run. Times move to the ledger in portions. An arm that has too
many cases lets go of them, and SQLite sorts them instead. So memory stays the same for a run of any size.

A long run also stores its tally, so that outcomes which are appended can be counted without the earlier ones.
"""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Self

from eval_ledger import limits
from eval_ledger.store import arm_records, portions, runs, verdicts
from eval_ledger.store.arm_records import ArmRecord
from eval_ledger.store.arm_rows import ArmRows
from eval_ledger.store.batch import Batch
from eval_ledger.store.call_sums import CALL_COLUMNS, CALL_FIELDS
from eval_ledger.store.columns import Columns, grouped
from eval_ledger.store.database import Database
from eval_ledger.store.tally import NEEDED, SCORED, ArmTally, is_replay, times_of

Scores = Iterable[tuple[int, str, float]]
"""Named scores, each with the number of its row in the columns."""

CALL_NEEDS = tuple(dict.fromkeys((*NEEDED, *CALL_COLUMNS)))
LONG_RUN = 5000
_ALL = slice(0, None)


class Tally:
    """A run's figures in memory."""

    def __init__(self) -> None:
        self.arms: dict[str, ArmTally] = {}
        self._count = 0
        self.after = 0
        """The id of the last outcome that was counted before it was resumed."""

    def add(self, columns: Columns, scores: Scores = ()) -> None:
        self._count += len(columns["arm"])
        for part in grouped(columns, "arm", "suite"):
            if (arm := part["arm"][0]) not in self.arms:
                self.arms[arm] = ArmTally(part["kind"][0], arm)
            self.arms[arm].add(part)
        for row, name, value in scores:
            if columns["status"][row] in SCORED and not is_replay(columns, row):
                named = self.arms[columns["arm"][row]].totals.named_scores
                total, count = named.get(name, (0.0, 0))
                named[name] = total + value, count + 1

    def add_batch(self, batch: Batch, rows: slice = _ALL) -> None:
        has_calls = "rlm" in batch.ledger["kind"][rows]
        columns = {name: batch.ledger[name][rows] for name in (CALL_NEEDS if has_calls else NEEDED)}
        for name in CALL_FIELDS if has_calls else ():
            columns[name] = (batch.field(name) if name in batch.types else [None] * batch.count)[rows]
        scores = batch.scores and [(row - rows.start, name, n) for row, name, n in batch.within(batch.scores, rows)]
        self.add(columns, scores)

    def records(self, missing: int) -> list[ArmRecord]:
        return [
            arm_records.record_of(tally, missing, _verdicts_in_memory(tally), tally.times(), BytesIO())
            for tally in self.arms.values()
        ]

    def save(self, db: Database, run_id: int, records: Iterable[ArmRecord]) -> None:
        """`records` are its own. The outcomes that were added must be in the ledger by now."""
        for tally in filter(self._keeps_portions, self.arms.values()):
            self._store_portions(db, run_id, tally)
        for record in records:
            arm_records.save(db, run_id, record)
        if self._is_long():
            state = json.dumps([tally.state() for tally in self.arms.values()])
            db.execute("REPLACE INTO _tallies VALUES (?, ?, ?)", [run_id, runs.last_outcome(db, run_id), state])

    def _is_long(self) -> bool:
        return self._count >= LONG_RUN or self._count >= limits.KEYS_IN_MEMORY

    def _keeps_portions(self, tally: ArmTally) -> bool:
        return tally.totals.kind == "rlm" or self._is_long()

    def _store_portions(self, db: Database, run_id: int, tally: ArmTally) -> None:
        for model, portion in tally.take_portions().items():
            portions.save(db, run_id, tally.totals.arm, model, portion, joins_last=bool(self.after))


class StoredTally(Tally):
    """One that writes to the ledger as it goes. The run must have no portions, unless it is resumed."""

    def __init__(self, db: Database, run_id: int) -> None:
        super().__init__()
        self._db, self._run_id = db, run_id
        self._in_memory = 0
        self._earlier: verdicts.Marks | None = None

    @classmethod
    def resumed(cls, db: Database, run_id: int, earlier: verdicts.Marks) -> Self | None:
        """None for a run that has stored no tally."""
        row = db.execute("SELECT last_id, arms FROM _tallies WHERE run_id = ?", [run_id]).fetchone()
        if not row:
            return None
        made = cls(db, run_id)
        made.after, made._count, made._earlier = row[0], LONG_RUN, earlier
        made.arms = {tally.totals.arm: tally for tally in map(ArmTally.from_state, json.loads(row[1]))}
        return made

    def add(self, columns: Columns, scores: Scores = ()) -> None:
        super().add(columns, scores)
        self._in_memory += len(columns["arm"])
        if self._in_memory >= limits.KEYS_IN_MEMORY:
            self._in_memory = 0
            for tally in self.arms.values():
                self._store_portions(self._db, self._run_id, tally)
            while sum(tally.size() for tally in self.arms.values()) > limits.KEYS_IN_MEMORY:
                max(self.arms.values(), key=ArmTally.size).let_go_of_cases()

    def store(self, missing: int) -> None:
        self.save(self._db, self._run_id, self._stored_records(missing))

    def _stored_records(self, missing: int) -> Iterator[ArmRecord]:
        """Begin it only once the portions are stored."""
        rows = ArmRows(self._db, {self._run_id: len(self.arms)})
        for arm, tally in self.arms.items():
            stored_times = partial(portions.times_of, self._db, self._run_id, arm)
            times = times_of(stored_times) if self._keeps_portions(tally) else tally.times()
            with SpooledTemporaryFile(limits.MB) as cases:
                yield arm_records.record_of(tally, missing, self._verdicts(tally, rows), times, cases)

    def _verdicts(self, tally: ArmTally, rows: ArmRows) -> verdicts.Verdicts:
        arm = tally.totals.arm
        if not tally.keeps_cases and tally.totals.kind != "rlm":
            return verdicts.Verdicts(verdicts.blocks_in_ledger(self._db, rows.sql(arm, [self._run_id])), None)
        if self._earlier:
            return verdicts.Verdicts(self._earlier.with_later(arm, tally.cases), None)
        return _verdicts_in_memory(tally)


def _verdicts_in_memory(tally: ArmTally) -> verdicts.Verdicts:
    return verdicts.Verdicts(verdicts.blocks_in_memory(tally.cases), tally.failures)
