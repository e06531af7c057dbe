"""A second process that reads one long input while the first writes what it has read. The ledger is the same.

The child is a fork, so it starts at once with the reader as it stands. It never touches the ledger.
"""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from itertools import islice
from typing import IO, NoReturn

from eval_ledger import limits
from eval_ledger.importing.inputs.copies import Chunk, Copy
from eval_ledger.importing.inputs.open_input import OpenInput
from eval_ledger.importing.parallel.cores import has_second_core

_WORTH_A_PROCESS = 2 * limits.MB
_LEARNT_IN_A_PASS = ("revision", "missing", "facts")


class Relay:
    """Stands for a source's `progress`, which only the first process may show."""

    def __init__(self, show: Callable[[int], None]) -> None:
        self._show, self._owner, self.position = show, os.getpid(), 0

    def __call__(self, position: int) -> None:
        self.position = position
        if os.getpid() == self._owner:
            self._show(position)


def chunks_of(file: OpenInput, copy: Copy, ledger: str) -> Generator[Chunk, None, None]:
    """As `copy.chunks()`. Should the child fail, the rest is read here, where any fault is met again and explained."""
    done = 0
    if _is_worth_forking(file) and (child := _fork(file, copy)):
        from eval_ledger.importing.parallel.flushing import flushing_behind

        pid, pipe = child
        try:
            with flushing_behind(ledger):
                while message := _received(pipe):
                    if isinstance(message, dict):
                        vars(copy.run).update(message)
                        return
                    file.source.progress(message[1])
                    yield message[0]
                    done += 1
        finally:
            pipe.close()
            _end(pid)
    yield from islice(copy.chunks(), done, None)


def _is_worth_forking(file: OpenInput) -> bool:
    """A parsed document would be copied page by page. Another thread, or pyarrow's, could hold a lock for ever.

    The system's own count of threads is no guide: sqlite-utils loads NumPy, whose idle pool the child never calls.
    """
    if file.is_small or max(file.source.size, file.item.size) < _WORTH_A_PROCESS:
        return False
    import threading

    is_parsed = file.source.is_json and not file.source.is_lines and not file.item.members
    is_safe = sys.platform == "linux" and threading.active_count() == 1 and not file.source.is_parquet
    return is_safe and not is_parsed and has_second_core()


def _fork(file: OpenInput, copy: Copy) -> tuple[int, IO[bytes]] | None:
    import fcntl

    ours, theirs = os.pipe()
    try:
        with suppress(OSError):
            fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, limits.MB)
        if not (pid := os.fork()):
            _serve(file, copy, ours, theirs)
        return pid, os.fdopen(ours, "rb")
    except OSError:
        os.close(ours)
        return None
    finally:
        os.close(theirs)


def _serve(file: OpenInput, copy: Copy, unused: int, pipe: int) -> NoReturn:
    try:
        import pickle

        os.close(unused)  # Writing then fails once the first process has gone.
        with os.fdopen(pipe, "wb") as out:
            for chunk in copy.chunks():
                pickle.dump((chunk.release(), getattr(file.source.progress, "position", 0)), out)
            pickle.dump({name: getattr(copy.run, name) for name in _LEARNT_IN_A_PASS}, out)
    finally:
        os._exit(0)  # Cleaning up would close the first process's ledger and temporary files.


def _received(pipe: IO[bytes]) -> tuple[Chunk, int] | dict[str, object] | None:
    import pickle

    with suppress(EOFError, pickle.UnpicklingError):
        message: tuple[Chunk, int] | dict[str, object] = pickle.load(pipe)
        return message
    return None


def _end(pid: int) -> None:
    import signal

    with suppress(ProcessLookupError, ChildProcessError):  # The host program may reap its own children.
        if not os.waitpid(pid, os.WNOHANG)[0]:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
