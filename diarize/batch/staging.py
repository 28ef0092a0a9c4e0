"""Replacing the outputs of one run all together, so that old and new never lie side by side."""

import filecmp
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import BinaryIO

from diarize.batch.checksums import Checksums
from diarize.files import PathLike, explained, is_special, rename_all, replacing, uninterrupted


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _hashed(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:20]


class Staging:
    """New files wait in hidden folders beside their targets, until `committing` puts them there.

    A later run with the same `main` output finds the same folders, and can reuse what is `pending`.
    """

    def __init__(self, main: PathLike) -> None:
        self._main = _real(main)
        self._new: dict[Path, None] = {}
        self._removed: dict[Path, None] = {}
        self._tables: set[Path] = set()

    def _folder(self, target: Path) -> Path:
        # By the name alone where it can be, so that a report's folder may be moved.
        main = self._main.name if target.parent == self._main.parent else str(self._main)
        return target.with_name(f".diarize-pending-{_hashed(main)}")

    def _hidden(self, target: Path, suffix: str) -> Path:
        return self._folder(target) / f"{_hashed(target.name)}.{suffix}"

    def pending(self, path: PathLike) -> Path:
        """Where the new file for `path` waits, if this run or a stopped one has written it."""
        return self._hidden(_real(path), "new")

    @contextmanager
    def open(self, path: PathLike, *, is_table: bool = False) -> Iterator[BinaryIO]:
        """Open the new file for `path`. A pipe or a device is written to at once."""
        if is_special(path):
            with replacing(path) as file:
                yield file
            return
        with replacing(self.pending(path), shown=path) as file:
            yield file
        self._new[_real(path)] = None
        if is_table:
            self._tables.add(_real(path))

    def write(self, path: PathLike, data: str | bytes) -> None:
        with self.open(path) as file:
            file.write(data.encode() if isinstance(data, str) else data)

    def remove(self, path: PathLike) -> None:
        """Have the file or the link at `path` deleted with the rest of the old outputs."""
        self._removed[_real(Path(path).parent) / Path(path).name] = None

    @contextmanager
    def committing(self) -> Iterator[None]:
        """If the block ends without an error, change all outputs. If not, change none.

        Files that were written before the block then stay pending, for a resumed run.
        """
        kept = set(self._new)
        try:
            yield
            with uninterrupted(), explained(self._main):
                self._commit()
        except BaseException:
            for target in self._new.keys() - kept:
                self._hidden(target, "new").unlink(missing_ok=True)
            for folder in set(map(self._folder, [self._main, *self._new])):
                with suppress(OSError):
                    folder.rmdir()
            raise

    def _resting_place(self, target: Path) -> Path:
        """Where an old output goes. A table without a checksum may hold notes, so it is kept."""
        if (
            target in self._tables
            and target.stat().st_size
            and not Checksums(target.parent).is_recorded(target.name)
            and not filecmp.cmp(target, self._hidden(target, "new"), shallow=False)
        ):
            # Named as editors name their backups, which are never taken for documents.
            names = (f"{target.name}{f'.{n}' if n else ''}~" for n in count())
            return next(own for own in map(target.with_name, names) if not os.path.lexists(own))
        return self._hidden(target, "old")

    def _commit(self) -> None:
        # The main output goes first and comes last, so even after a power cut it leads to no gap.
        new = sorted(self._new, key=self._main.__eq__)
        old = [own for own in dict.fromkeys([*new[::-1], *self._removed]) if os.path.lexists(own)]
        moves = [(target, self._resting_place(target)) for target in old]
        moves += [(self._hidden(target, "new"), target) for target in new]
        by_folder: defaultdict[Path, dict[str, Path]] = defaultdict(dict)
        for target in new:
            by_folder[target.parent][target.name] = self._hidden(target, "new")
        for folder, files in by_folder.items():
            Checksums(folder).record(files)
        for folder in set(map(self._folder, old)):
            folder.mkdir(0o700, exist_ok=True)
        rename_all(moves)
        for folder in set(map(self._folder, [self._main, *new, *old])):
            shutil.rmtree(folder, ignore_errors=True)
