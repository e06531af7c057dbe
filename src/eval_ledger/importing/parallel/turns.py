"""Two processes that take turns: while one writes a group of small files, the other reads the next.

Reading a file takes longer than writing it, and SQLite has one writer at a time. The ledger is the same either way.
"""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import accumulate

from eval_ledger import limits
from eval_ledger.importing.file_import import FileImport, Progress
from eval_ledger.importing.groups import in_groups, is_worth_reading_ahead, read_group, work_of, write_group
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.parallel.cores import has_second_core
from eval_ledger.importing.report import FileReport

_WORTH_A_PROCESS = 24 * limits.MB
"""Starting one takes about as long as importing 10 MB."""


def is_worth_sharing(inputs: Sequence[Input]) -> bool:
    if not has_second_core() or not all(item.real_path for item in inputs):
        return False
    new = (item for item in inputs if not item.members and is_worth_reading_ahead(item))
    return any(total >= _WORTH_A_PROCESS for total in accumulate(map(work_of, new)))


def taking_turns(
    files: FileImport, inputs: Sequence[Input], progress: Progress
) -> Generator[tuple[list[Input], list[FileReport]], None, None]:
    from eval_ledger.importing.parallel.flushing import flushing_behind
    from eval_ledger.importing.parallel.worker import Worker

    groups, ledger = in_groups(inputs), files.destination.path
    with closing(Worker(ledger, files.request, groups[1::2])) as worker, flushing_behind(ledger):
        ready = read_group(files, groups[0])
        for at, items in enumerate(groups):
            if at % 2 == 0:
                yield items, write_group(files, ready, progress)
            else:
                worker.start_turn()
                ready.clear()
                ready = read_group(files, groups[at + 1] if at + 1 < len(groups) else [])
                # Should the other process fail, its work is done here, where any fault is met again and explained.
                reports = worker.finished_turn()
                yield items, write_group(files, items, progress) if reports is None else reports
