"""Small files that are read together, and stored together if all of them are new.

Each step is taken for all the files before the next. Its code then stays in the processor's caches, which saves two
fifths of the time for a tiny file.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from eval_ledger.formats.options import Options
from eval_ledger.importing.inputs import skipping
from eval_ledger.importing.inputs.copies import Copy
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.encoded_runs import EncodedRuns, encoded
from eval_ledger.importing.inputs.open_input import OpenInput
from eval_ledger.importing.linked_files import Found
from eval_ledger.importing.report import INPUT_FAULTS, FileReport


class Packed(NamedTuple):
    file: OpenInput
    copy: Copy | None
    """None for a file without results."""
    report: FileReport
    transcripts: dict[str, Found]
    """Those that have been read already."""


class Pack(NamedTuple):
    files: list[Packed]
    encoded: EncodedRuns

    def transcript_paths(self) -> Iterator[tuple[Packed, list[str]]]:
        with_runs = [one for one in self.files if one.copy]
        for batch, parts in self.encoded.batches:
            for at, rows in parts if batch.transcript_paths else ():
                yield with_runs[at], [path for _, path in batch.within(batch.transcript_paths, rows)]


def read_packs(files: Sequence[OpenInput], options: Options) -> Iterator[Pack | Input]:
    """In their order. Whatever goes wrong here leaves an input by itself, to go wrong again and be reported."""
    for step in (_identify, _parse):
        for file in files:
            with suppress(*INPUT_FAULTS):
                step(file)
    read = [_read(file, options) for file in files]
    for _, stretch in groupby(read, type):
        some = list(stretch)
        packed = [one for one in some if isinstance(one, Packed)]
        yield from _pack(packed) if packed else (one for one in some if isinstance(one, Input))


def _identify(file: OpenInput) -> object:
    return file.state


def _parse(file: OpenInput) -> object:
    return file.may_hold_results and file.source.head


def _read(file: OpenInput, options: Options) -> Packed | Input:
    with suppress(*INPUT_FAULTS):
        copy = file.read(options, file.item.names.arm) if _identify(file) and file.may_hold_results else None
        return Packed(file, copy, FileReport(file.item.path) if copy else skipping.skipped(file.item, file.source), {})
    return file.item


def _pack(files: list[Packed]) -> Sequence[Pack | Input]:
    with suppress(*INPUT_FAULTS):
        pack = Pack(files, encoded([one.copy for one in files if one.copy]))
        for one in files:
            one.file.release()
        return [pack]
    return [one.file.item for one in files]
