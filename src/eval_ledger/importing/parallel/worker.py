"""The second process of a large import.

It is a fresh interpreter, because a forked one would inherit SQLite's idea of which locks it holds. It writes only
when told that it is its turn, and ends as soon as the first process does.
"""

import gc
import os
import pickle
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from eval_ledger import entry_points
from eval_ledger.importing.destination import Destination
from eval_ledger.importing.file_import import FileImport
from eval_ledger.importing.groups import read_group, write_group
from eval_ledger.importing.inputs.discovery import Input
from eval_ledger.importing.report import FileReport
from eval_ledger.importing.request import Request


def _send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe)
    pipe.flush()


def _plugins() -> list[tuple[str, bool]]:
    groups = (entry_points.READERS, entry_points.DIALECTS)
    return [(plugin.name, plugin.fault is None) for group in groups for plugin in entry_points.load(group)]


class Worker:
    def __init__(self, ledger: str, request: Request, groups: list[list[Input]]) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._job: object = ledger, request, groups, _plugins()
        # It looks where this process does, so that it has the same plug-ins. Ours is found even if not installed.
        start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        folders = [*map(str, sys.path), str(Path(__file__).parents[3])]
        if sys.executable and not getattr(sys, "frozen", False):
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", start, *folders],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # Ctrl-C is for the first process, which then ends this one.
                )

    def start_turn(self) -> None:
        """The first turn's signal is the job itself."""
        if self._process and self._process.stdin:
            with suppress(OSError):
                _send(self._process.stdin, self._job)
            self._job = None

    def finished_turn(self) -> list[FileReport] | None:
        """The committed group's reports; None once the process has failed."""
        if self._process and self._process.stdout:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                reports: list[FileReport] = pickle.load(self._process.stdout)
                return reports
        self.close()
        return None

    def close(self) -> None:
        """Whatever it has not committed is undone by SQLite, as after any crash."""
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    gc.disable()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a plug-in prints must not mix with the answers.
    ledger, request, groups, plugins = pickle.load(sys.stdin.buffer)
    if plugins != _plugins():
        return  # It would skip files that the first process reads, so it leaves them all to that one.
    with closing(Destination(ledger)) as destination:
        files = FileImport(destination, request)
        for at, items in enumerate(groups):
            ready = read_group(files, items)
            if at:
                pickle.load(sys.stdin.buffer)
            _send(answers, write_group(files, ready, lambda position: None))
            ready.clear()
