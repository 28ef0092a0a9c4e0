"""Results on disk as they finish, so that an interrupted batch can go on."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from diarize.batch.workers import Cached, Failure, Work, Workers
from diarize.errors import InputError
from diarize.files import make_private_folder

_Tag = TypeVar("_Tag")

# Without shared memory, a write-ahead log also works on a network drive.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TEMPORARY TABLE used (key BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, result BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, result BLOB NOT NULL);
"""
_NOTE_USE = "REPLACE INTO used VALUES (?)"


def digest(*parts: str | bytes | None) -> bytes:
    whole = sha256()
    for part in parts:
        whole.update(sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return whole.digest()


class Journal:
    """Results as JSON, by a digest of all that decides them. Without a `path`, nothing is kept.

    The file is made with the first result. It is read only to `resume`. A failure is never
    stored, so it is tried again. Unless it `is_needed`, a drive that cannot hold it is no error.
    """

    def __init__(self, path: Path | None, *, resume: bool, is_needed: bool) -> None:
        self.path, self.reused, self.is_written = path, 0, False
        self.was_there = path is not None and os.path.exists(path)
        self._resume = resume and self.was_there
        self._is_needed = is_needed or self.was_there
        self._database: sqlite3.Connection | None = None
        if self.was_there:
            self._execute("SELECT 1")

    def _execute(self, statement: str, *values: bytes) -> Any:
        if self.path is None:
            return None
        with self._explained():
            if self._database is None:
                make_private_folder(self.path.parent)
                # It holds some of the documents' words.
                self.path.touch(0o600)
                self._database = sqlite3.connect(self.path, timeout=1, isolation_level=None)
                self._database.executescript(_SETUP)
            return self._database.execute(statement, values).fetchone()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            cause = "another run is using it" if "locked" in str(error) else error
            raise InputError(f"cannot keep progress in {self.path}: {cause}") from error
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise InputError(f"{self.path} is damaged; delete it to start afresh") from error

    def _get(self, table: str, key: bytes) -> Any:
        found = self._resume and self._execute(f"SELECT result FROM {table} WHERE key = ?", key)
        with self._explained():
            return json.loads(zlib.decompress(found[0])) if found else None

    def _put(self, table: str, key: bytes, result: Any) -> None:
        if self.path is None:
            return
        packed = zlib.compress(json.dumps(result).encode(), 1)
        try:
            self._execute(f"REPLACE INTO {table} VALUES (?, ?)", key, packed)
            self._execute(_NOTE_USE, key)
            self.is_written = True
        except (InputError, OSError):
            if self._is_needed:
                raise
            # Some network drives have no locks.
            self.discard()
            self.path, self.is_written = None, False

    def results(
        self,
        workers: Workers,
        work: Work,
        items: Iterable[tuple[_Tag, bytes, Any]],
        *,
        deliver: Callable[[_Tag, Any], Any] = lambda tag, result: result,
        is_intact: Callable[[_Tag, Any], bool] = lambda tag, result: True,
        are_texts: bool = False,
    ) -> Iterator[tuple[_Tag, Any]]:
        """As `Workers.results`, for items that come with a tag and a digest of their content.

        `deliver` writes a new result's own files and gives what is to be stored, and `is_intact`
        tells whether those files still stand. Results that `are_texts` do not count as `reused`,
        and `forget_texts` removes them.
        """
        table = "texts" if are_texts else "results"

        def undone() -> Iterator[tuple[tuple[_Tag, bytes | None], Any]]:
            for tag, content, item in items:
                key = digest(work.function.__qualname__, work.fingerprint, content)
                if (stored := self._get(table, key)) is not None and is_intact(tag, stored):
                    self.reused += not are_texts
                    self._execute(_NOTE_USE, key)
                    yield (tag, None), Cached(stored)
                else:
                    yield (tag, key), item

        for (tag, key), result in workers.results(work, undone()):
            if key and not isinstance(result, Failure):
                result = deliver(tag, result)
                self._put(table, key, result)
            yield tag, result

    def forget_unused(self) -> None:
        """Remove the results that this run neither made nor reused."""
        self._execute("DELETE FROM results WHERE key NOT IN used")

    def forget_texts(self) -> None:
        """Delete the whole texts, which are kept only so that a stopped run can resume."""
        self._execute("DELETE FROM texts")
        self._execute("VACUUM")

    def close(self) -> None:
        if self._database:
            self._database.close()

    def discard(self) -> None:
        self.close()
        if self.path and self._database:
            self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Batch:
    """The workers and the journal of a run. By default this process works, and nothing is kept."""

    workers: Workers = field(default_factory=Workers)
    journal: Journal = field(default_factory=lambda: Journal(None, resume=False, is_needed=False))
