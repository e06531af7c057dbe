"""A connection to a ledger: its transactions, its locks and its write-ahead log."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import Any

from eval_ledger import limits
from eval_ledger.errors import LedgerError
from eval_ledger.store import faults

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

PRIVATE = 0o600
_FIRST_PAGE = 50
_LOCK_WAIT_SECONDS = 3600
LOG_BYTES = 64 << 20
_LOG_CHECK_SECONDS = 0.01


def ledger_path(given: "str | os.PathLike[str] | None" = None) -> str:
    return os.path.expanduser(given or os.environ.get("LEDGER_DB") or "ledger.db")


def files_of(ledger: str) -> tuple[str, str, str]:
    """The real paths of a ledger, its write-ahead log, and the log's index."""
    real = os.path.realpath(ledger)
    return real, f"{real}-wal", f"{real}-shm"


def create_private(path: str) -> None:
    """Make an empty file that only its owner may read, unless there is one. SQLite gives its log the same mode."""
    with suppress(OSError):  # SQLite meets the same fault next, and `faults` explains it.
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE))


class Database:
    def __init__(self, path: str, connection: sqlite3.Connection) -> None:
        self.path = path
        self.connection = connection
        self.execute = connection.execute
        self._file, self._log, _ = files_of(path)
        self._check_log_at = 0.0

    def close(self) -> None:
        self.connection.close()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def columns_of(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_xinfo(?)", [table])

    def pages_of_run(self, table: str, columns: str, run_id: int, after: int = 0) -> Iterator[list[Any]]:
        """A run's rows in order of id, which must be the first column. No cursor stays open between pages."""
        last = self.value(f"SELECT max(id) FROM {table} WHERE run_id = ?", [run_id])
        sql = f"SELECT {columns} FROM {table} WHERE run_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?"
        size = _FIRST_PAGE
        while page := self.execute(sql, [run_id, after, last, size]).fetchall():
            after = page[-1][0]
            size = limits.rows_at_once(sum(len(value) for value in page[-1] if isinstance(value, str | bytes)))
            yield page

    @contextmanager
    def small_sorts(self) -> Iterator[None]:
        """SQLite sizes a sort by the page cache, and takes several times that much memory for it."""
        size = self.value("PRAGMA cache_size")
        self.execute("PRAGMA cache_size = -2048")
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = {size:d}")

    def is_own_file(self, path: str) -> bool:
        """Such a file must not be opened: closing it would make the system drop SQLite's locks on it."""
        if path.endswith(("-wal", "-shm")) and os.path.realpath(path)[:-4] == self._file:
            return True
        with suppress(OSError):
            return os.path.samestat(os.stat(path), self._stat)
        return False

    @cached_property
    def _stat(self) -> os.stat_result:
        return os.stat(self.path)

    def version(self) -> int:
        """A number that changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def begin(self) -> None:
        """Take the write lock at once, since a transaction that starts by reading can fail to get it later."""
        self.patiently("BEGIN IMMEDIATE")

    def patiently(self, sql: str) -> None:
        """Wait for a lock here and not inside SQLite, where Ctrl-C would go unheard."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        self.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.execute(sql).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if faults.primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(0.002)
        finally:
            self.execute("PRAGMA busy_timeout = 30000")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, a failure undoes only this part."""
        nested = self.connection.in_transaction
        if nested:
            self.execute("SAVEPOINT part")
        else:
            self.begin()
        try:
            yield
            if nested:
                self.execute("RELEASE part")
            else:
                self.commit()
        except BaseException as error:
            # Ctrl-C may come when the part is already released, or leave this to run once the ledger is closed.
            with nullcontext() if isinstance(error, Exception) else suppress(sqlite3.Error):
                if self.connection.in_transaction:  # A full disk has already rolled everything back.
                    for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                        self.execute(statement)
            raise

    def commit(self) -> None:
        self.execute("COMMIT")
        if (now := time.monotonic()) < self._check_log_at:
            return
        self._check_log_at = now + _LOG_CHECK_SECONDS
        # The commit stands either way, and `sync` reports a full disk.
        with suppress(OSError, LedgerError, sqlite3.OperationalError):
            if os.path.getsize(self._log) > LOG_BYTES:
                self._checkpoint()

    def _checkpoint(self) -> None:
        """Copy the log into the main file, unless another writer is at work and will do so later.

        A second connection holds the write lock meanwhile, and SQLite's automatic checkpoints are off: before 3.51.3,
        a commit that restarts the log just as a checkpoint begins can be lost (sqlite.org/wal.html#walresetbug).
        """
        with closing(new_connection(self._file, write=True, create=False)) as guard:
            guard.execute("PRAGMA busy_timeout = 0")
            try:
                guard.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if faults.primary_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            else:
                self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def sync(self) -> None:
        """Put every commit so far on the disk, and into the main file unless another program is in the way."""
        if not os.path.exists(self._log):
            return
        with open(self._log, "rb+") as stream:
            os.fsync(stream.fileno())
        try:
            self._checkpoint()
        except sqlite3.OperationalError as error:
            if faults.primary_code(error) not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise LedgerError(
                f"{self.path}: the disk is full. Nothing is lost, but part of the ledger is still in {self._log}; "
                "keep the two files together, free some space, and run any ledger command to join them"
            ) from None


def is_writable(path: str) -> bool:
    real = os.path.realpath(path)
    return os.access(os.path.dirname(real), os.W_OK) and os.access(real, os.W_OK)


def new_connection(path: str, write: bool, create: bool) -> sqlite3.Connection:
    real = os.path.realpath(path)
    if is_writable(real) or not os.path.exists(real):
        # Readers open it for writing too: whoever closes last folds the write-ahead log into the file.
        mode = "mode=rwc" if create else "mode=rw"
    elif write:
        raise LedgerError(f"{path}: the ledger or its folder is read-only, so nothing was changed")
    else:
        # With no log beside it the file is whole, and SQLite would leave or fail to make a log of its own.
        mode = "mode=ro" if os.path.exists(real + "-wal") else "immutable=1"
    connection = _connected(real, mode)
    if mode == "mode=rw" and not write and faults.has_no_room_to_read(connection):
        connection.close()
        return _connected(real, "mode=ro&readonly_shm=1")  # SQLite then keeps the log's index in memory.
    return connection


def _connected(real: str, mode: str) -> sqlite3.Connection:
    escaped = real.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return sqlite3.connect(
        f"file:{escaped}?{mode}", uri=True, timeout=30, isolation_level=None, check_same_thread=False
    )
