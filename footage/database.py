"""The SQLite file of a scan. One process writes while others read, and a kill loses only the open transaction."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from core.errors import FileError

FILE_NAME = "scan.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x46575343  # FWSC
UNWRITABLE = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHM")


class Database:
    """Threads may share it."""

    def __init__(self, folder: Path, create: bool) -> None:
        self.path = folder / FILE_NAME
        if create and folder.is_file():
            raise FileError(folder, "this is a file; a scan needs a folder")
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not self.path.is_file():
            raise FileError(folder, "there is no scan here; make one with `farwatch scan`")
        self._lock = threading.RLock()
        # On a read-only drive SQLite cannot make its log. Where there is none, the file alone is the whole scan.
        frozen = not (create or self.path.with_name(f"{FILE_NAME}-wal").exists() or _is_writable(self.path))
        address = f"{self.path.absolute().as_uri()}?immutable=1" if frozen else self.path
        with self._explained():
            self._connection = sqlite3.connect(
                address, timeout=30, isolation_level=None, check_same_thread=False, uri=frozen
            )
        try:
            self._prepare(create)
        except FileError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        if create and not self.rows("SELECT 1 FROM sqlite_master"):
            self.rows("PRAGMA journal_mode = WAL")
            with self.transaction():
                if not self.rows("SELECT 1 FROM sqlite_master"):  # Another process may have been quicker.
                    for statement in files("footage").joinpath("schema.sql").read_text("utf-8").split(";\n"):
                        self.rows(statement)
                    self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                    self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise FileError(self.path, "this is not a Farwatch scan")
        if self.value("PRAGMA user_version") > FORMAT_VERSION:
            raise FileError(self.path, "this scan was made by a newer Farwatch")
        self.rows("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        found = self.rows(sql, values)
        return found[0][0] if found else None

    def insert(self, table: str, values: Mapping[str, object]) -> int:
        """Returns the new row's id."""
        with self._lock:
            self.rows(
                f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", [*values.values()]
            )
            return int(self.value("SELECT last_insert_rowid()"))

    def update(self, table: str, number: int, values: Mapping[str, object]) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self.rows(f"UPDATE {table} SET {columns} WHERE id = ?", (*values.values(), number))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    @contextmanager
    def sole_scanner(self) -> Iterator[None]:
        """SQLite's lock on a second file, since the system lets go of it however this process ends."""
        with self._explained(), closing(sqlite3.connect(self.path.with_suffix(".lock"), timeout=1)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise FileError(self.path.parent, "another scan is writing to this folder") from error
            yield

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Around the reading of stored values, in which SQLite itself cannot notice damage."""
        try:
            yield
        except (ValueError, TypeError, LookupError) as error:
            raise FileError(self.path, "the scan is damaged; scan the footage again into another folder") from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # Its message may quote damaged text.
            verb = "written" if getattr(error, "sqlite_errorname", "").startswith(UNWRITABLE) else "used"
            raise FileError(self.path, f"the scan cannot be {verb} ({error})") from error


def _is_writable(path: Path) -> bool:
    return all(os.access(each, os.W_OK, effective_ids=os.name == "posix") for each in (path, path.parent))
