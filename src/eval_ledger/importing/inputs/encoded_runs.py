"""Runs that are whole in memory, turned into all that the ledger will hold of them. Short ones share a batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, TypeVar

from eval_ledger import limits
from eval_ledger.importing.inputs.copies import Chunk, Copy, sorted_out
from eval_ledger.records.outcome import Outcome
from eval_ledger.store.arm_records import ArmRecord
from eval_ledger.store.batch import Batch
from eval_ledger.store.run_tally import Tally

T = TypeVar("T")


class EncodedRun(NamedTuple):
    copy: Copy
    outcomes: int
    rest: Chunk
    """Its extras and remarks."""
    tally: Tally
    arms: list[ArmRecord]


class SharedBatch(NamedTuple):
    batch: Batch
    parts: list[tuple[int, slice]]
    """Each is a run's place among the runs, and its rows."""


class EncodedRuns(NamedTuple):
    runs: list[EncodedRun]
    batches: list[SharedBatch]


def encoded(copies: Sequence[Copy]) -> EncodedRuns:
    each, size = [sorted_out(list(copy.run.items())) for copy in copies], limits.ROWS_AT_ONCE
    pieces = [
        (at, outcomes[start : start + size])
        for at, (outcomes, _, _) in enumerate(each)
        for start in range(0, len(outcomes), size)
    ]
    batches = [_shared(some) for some in up_to(size, pieces, lambda piece: len(piece[1]))]
    tallies = [Tally() for _ in copies]
    for batch, parts in batches:
        for at, rows in parts:
            tallies[at].add_batch(batch, rows)
    runs = [
        EncodedRun(copy, len(outcomes), Chunk(None, extras, remarks), tally, tally.records(copy.run.missing))
        for copy, (outcomes, extras, remarks), tally in zip(copies, each, tallies, strict=True)
    ]
    return EncodedRuns(runs, batches)


def _shared(pieces: list[tuple[int, list[Outcome]]]) -> SharedBatch:
    places, outcomes = zip(*pieces, strict=True)
    (batch := Batch(list(chain.from_iterable(outcomes)))).release()
    bounds = pairwise(accumulate(map(len, outcomes), initial=0))
    return SharedBatch(batch, [(at, slice(*rows)) for at, rows in zip(places, bounds, strict=True)])


def up_to(most: int, items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """The items in order, in lists whose sizes add up to no more than `most`. A larger item is alone."""
    some, filled = list[T](), 0
    for item in items:
        if filled + (own := size(item)) > most and some:
            yield some
            some, filled = [], 0
        some.append(item)
        filled += own
    if some:
        yield some
