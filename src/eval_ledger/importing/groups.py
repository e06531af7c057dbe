"""Many inputs go in groups. A group is read without the ledger's lock, and then written and committed."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from eval_ledger import limits
from eval_ledger.importing.file_import import FileImport, Progress
from eval_ledger.importing.inputs import unpacking
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.inputs.encoded_runs import up_to
from eval_ledger.importing.inputs.file_state import state_of
from eval_ledger.importing.inputs.open_input import OpenInput
from eval_ledger.importing.packs import Pack, read_packs
from eval_ledger.importing.report import INPUT_FAULTS, FileReport

_BYTES_FOR_A_FILE = 8 * 1024
_USUALLY_UNPACKS_TO = 8
_GROUP_BYTES = 2 * limits.MB
_PACK_BYTES = 512 * 1024
_READ_AHEAD_BYTES = 8 * limits.MB
"""For a group's unpacked files and their transcripts together."""

Group = list[Pack | Input]


def work_of(item: Input) -> int:
    """About how much it takes to import, as a size."""
    return item.size * (_USUALLY_UNPACKS_TO if item.path.endswith(".gz") else 1) + _BYTES_FOR_A_FILE


def in_groups(inputs: Sequence[Input]) -> list[list[Input]]:
    return list(up_to(_GROUP_BYTES, inputs, work_of))


def is_worth_reading_ahead(item: Input) -> bool:
    return bool(item.real_path) and not (item.is_seen or item.fault) and item.size <= unpacking.IN_MEMORY_BYTES


def read_group(files: FileImport, items: Sequence[Input]) -> Group:
    gc.collect(0)
    return list(_Reading(files).of(items))


def write_group(files: FileImport, group: Sequence[Pack | Input], progress: Progress) -> list[FileReport]:
    reports: list[FileReport] = []
    for one in group:
        if isinstance(one, Input):
            reports += files.take(one, progress)
        else:
            one_by_one = (report for packed in one.files for report in files.take(packed.file.item, progress))
            reports += files.take_new(one) or one_by_one
    files.destination.commit()
    return reports


class _Reading:
    def __init__(self, files: FileImport) -> None:
        self._files, self._room = files, _READ_AHEAD_BYTES

    def of(self, items: Sequence[Input]) -> Iterator[Pack | Input]:
        opened = (self._opened(item) if is_worth_reading_ahead(item) else item for item in items)
        for _, stretch in groupby(opened, type):
            for some in up_to(_PACK_BYTES, stretch, _weight):
                files = [one for one in some if isinstance(one, OpenInput)]
                yield from (one for one in some if isinstance(one, Input))
                yield from map(self._with_transcripts, read_packs(files, self._files.request.options))

    def _opened(self, item: Input) -> OpenInput | Input:
        """Whatever goes wrong here goes wrong again in its turn, and is reported then."""
        with suppress(*INPUT_FAULTS):
            is_file = self._room > 0 and (not item.members or os.path.isfile(item.path))
            if is_file and (state := state_of(item)).path and not self._files.destination.is_own_file(item.path):
                with unpacking.opened(item, is_stream=False) as source:
                    file = OpenInput(item, state, source)
                self._room -= source.size
                is_quick = file.is_small or not (file.may_hold_results or file.is_database)
                return file if is_quick and source.size < unpacking.IN_MEMORY_BYTES else item
        return item

    def _with_transcripts(self, one: Pack | Input) -> Pack | Input:
        for packed, paths in one.transcript_paths() if isinstance(one, Pack) else ():
            with suppress(*INPUT_FAULTS):
                packed.transcripts.update(found := self._files.read_transcripts(packed.file, paths, self._room))
                self._room -= sum([transcript.size for transcript in found.values()])
        return one


def _weight(one: OpenInput | Input) -> int:
    return one.source.size + _BYTES_FOR_A_FILE if isinstance(one, OpenInput) else 0
