"""A copy of a run on its way into the ledger, whether from a file or from another ledger."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from eval_ledger import limits
from eval_ledger.exact_json import dumps
from eval_ledger.formats.options import Options
from eval_ledger.formats.reader import Reader
from eval_ledger.records.outcome import Outcome
from eval_ledger.records.run import Extra, Item, Remark, Run
from eval_ledger.store.batch import Batch
from eval_ledger.store.runs import Identity, RunRow

_FIRST_CHUNK = 20


class Chunk(NamedTuple):
    batch: Batch | None
    extras: list[Extra]
    remarks: list[Remark]

    def release(self) -> "Chunk":
        if self.batch:
            self.batch.release()
        return self


@dataclass
class Copy:
    reader: Reader
    run: Run
    row: RunRow
    options: Options
    default_arm: str
    """The name that the reader was given, for an arm that nothing else labels."""
    modified: float
    ids: list[bytes]
    """The keys that decide which run it is, whatever it holds."""
    content_key: bytes | None
    """None where it has an id, or holds bare verdicts."""

    def outcomes(self) -> Iterator[Outcome]:
        return (item for item in self.run.items() if type(item) is Outcome)

    def chunks(self) -> Iterable[Chunk]:
        return chunked(self.run.items())

    def identity(self) -> Identity:
        """Final only after a whole pass, during which a reader may learn the revision and what is missing."""
        return Identity(
            revision=self.run.revision,
            modified=self.modified,
            options=self.options.given(),
            default_arm=self.default_arm,
            candidate=self.run.candidate,
            numbered_trials=self.run.repeats != "trial",
            dated=bool(self.run.ran_at),
            missing=self.run.missing,
        )


def chunked(items: Iterable[Item]) -> Iterator[Chunk]:
    """Items in groups small enough that memory does not grow with the run."""
    in_memory = isinstance(items, list)
    stream, size = iter(items), limits.ROWS_AT_ONCE if in_memory else min(_FIRST_CHUNK, limits.ROWS_AT_ONCE)
    while group := list(islice(stream, size)):
        outcomes, extras, remarks = sorted_out(group)
        batch = Batch(outcomes) if outcomes else None
        if not in_memory:
            row_bytes = max(batch.row_bytes() if batch else 0, len(dumps(extras[-1].body)) if extras else 0)
            size = limits.rows_at_once(row_bytes)
        yield Chunk(batch, extras, remarks)


def sorted_out(items: list[Item]) -> tuple[list[Outcome], list[Extra], list[Remark]]:
    outcomes = [item for item in items if type(item) is Outcome]
    if len(outcomes) == len(items):
        return outcomes, [], []
    return outcomes, [one for one in items if isinstance(one, Extra)], [one for one in items if isinstance(one, Remark)]
