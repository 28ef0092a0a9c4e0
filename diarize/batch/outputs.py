"""A command's output files: checking that they may be written, and replacing them all together.

A hidden file in each folder holds the checksums of its outputs, which show one that was edited.
"""

import codecs
import csv
import filecmp
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from diarize.errors import InputError
from diarize.evaluation.tables import csv_cell
from diarize.files import (
    PathLike,
    explained,
    is_special,
    refuse_overwrite,
    rename_all,
    replacing,
    uninterrupted,
)
from diarize.report.pages import PageKind, read_head

CHECKSUMS_FILE = ".diarize-checksums"
_DIGITS = 20
_QUOTED = re.compile(r'"[^"]*"')
_STAGED_PAGES = PageKind.CHECK, PageKind.INDEX, PageKind.STUDENT, PageKind.CLASS


def _name_digest(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:_DIGITS]


def _checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()[:_DIGITS]


def _open_privately(path: str, flags: int) -> int:
    # In a folder that others can write to, the name may be a link to another file.
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


class Checksums:
    """The checksums of the outputs in `folder`, kept in a hidden file since a CSV has no room.

    Lines are only appended, so runs that share a folder or stop halfway lose none. Names are
    hashed, as they may be students'. Without access to the file, outputs count as unrecorded.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / CHECKSUMS_FILE
        self._written: defaultdict[str, set[str]] = defaultdict(set)
        with suppress(OSError), open(self._path, encoding="latin-1") as file:
            for line in file:
                name, _, checksum = line.strip().partition(" ")
                self._written[name].add(checksum)

    def is_recorded(self, name: str) -> bool:
        return bool(self._written.get(_name_digest(name)))

    def is_edited(self, name: str) -> bool:
        """Whether the file was written here under this name, and has changed since."""
        written = self._written.get(_name_digest(name))
        return written is not None and _checksum(self._folder / name) not in written

    def record(self, files: Mapping[str, Path]) -> None:
        """Record the checksums of `files`, under the names that they are about to get."""
        pairs = ((_name_digest(name), _checksum(path)) for name, path in files.items())
        lines = [f"{name} {own}\n" for name, own in pairs if own not in self._written.get(name, ())]
        with suppress(OSError), open(self._path, "ab", 0, opener=_open_privately) as file:
            file.write("".join(lines).encode())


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

    def _path_for_old_file(self, target: Path) -> Path:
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
        moves = [(target, self._path_for_old_file(target)) for target in old]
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


def write_csv(
    path: PathLike,
    columns: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    staging: Staging | None = None,
) -> None:
    """Write all rows or none. A missing value or None is an empty cell; numbers stay numbers.

    With a `staging`, the table takes its place only with the other outputs in that.
    """
    own = staging or Staging(path)
    with nullcontext() if staging else own.committing(), own.open(path, is_table=True) as file:
        # Excel takes a file for UTF-8 only by its byte order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)


def is_table(path: PathLike, headers: Iterable[Sequence[str]]) -> bool:
    """Whether `write_csv` wrote the file with one of these headers, and no column was added."""
    first_lines = {"\ufeff" + ",".join(header) + "\r\n": len(header) for header in headers}
    with open(path, encoding="utf-8", newline="") as file:
        width = first_lines.get(file.readline(max(map(len, first_lines))))
        # The csv module refuses long cells, and ours hold no line breaks.
        return bool(width) and all(_QUOTED.sub("", line).count(",") + 1 == width for line in file)


@dataclass(frozen=True, slots=True)
class Output:
    """A file that a command will write.

    `recognise` tells an earlier output of this kind by its content. It may raise `ValueError`.
    One that `is_staged` is written through a `Staging`, which records its checksum.
    """

    path: PathLike
    noun: str
    recognise: Callable[[Path], object]
    is_staged: bool = False

    @classmethod
    def page(cls, path: PathLike, kind: PageKind) -> Self:
        def is_of_kind(file: Path) -> bool:
            return (head := read_head(file)) is not None and head.kind is kind

        return cls(path, "report", is_of_kind, kind in _STAGED_PAGES)

    @classmethod
    def table(cls, path: PathLike, *headers: Sequence[str]) -> Self:
        return cls(path, "table", lambda file: is_table(file, headers), is_staged=True)

    def is_ours(self) -> bool:
        """Whether an earlier output of this kind lies at the path."""
        target = Path(os.path.realpath(self.path))
        try:
            return target.is_file() and bool(self.recognise(target))
        except (OSError, ValueError):
            return False


def check_outputs(outputs: Sequence[Output], inputs: Iterable[PathLike], *, force: bool) -> None:
    """Raise `InputError` unless every output can be written and nothing is lost by it.

    `force` allows replacing a file that is not ours, or was edited. Nothing allows replacing an
    input.
    """
    paths = [output.path for output in outputs]
    refuse_overwrite(paths, inputs)
    _check_writable(paths)
    if not force:
        refuse_edited(output.path for output in outputs if output.is_staged)
    for output in outputs:
        # "new/../marks.csv" names a file, although "new" does not exist yet.
        if os.path.isfile(target := os.path.realpath(output.path)):
            # An empty file, as from mktemp, has nothing to lose.
            if not force and os.path.getsize(target) and not output.is_ours():
                raise InputError(
                    f"{output.path} exists and is no {output.noun} that this command wrote; "
                    "name another output, or add --force to replace it"
                )
            _check_unlocked(target)


def refuse_edited(paths: Iterable[PathLike]) -> None:
    """Raise `InputError` if one of these was changed after a `Staging` had written it."""
    checksums = cache(Checksums)
    for path in paths:
        target = Path(os.path.realpath(path))
        with explained(path):
            has_content = target.is_file() and target.stat().st_size
            if has_content and checksums(target.parent).is_edited(target.name):
                raise InputError(
                    f"{path} was changed after it was written; rename it to keep the changes, "
                    "name another output, or add --force to lose them"
                )


def _check_unlocked(path: str) -> None:
    try:
        os.close(os.open(path, os.O_WRONLY))
    except PermissionError as error:
        raise InputError(
            f"cannot write {path}: it is read-only, or open in a program such as Excel"
        ) from error


def _check_writable(outputs: Sequence[PathLike]) -> None:
    targets = [os.path.realpath(output) for output in outputs]
    folders = [Path(folder) for folder in set(map(os.path.dirname, targets))]
    uses = Counter([*targets, *{str(above) for own in folders for above in (own, *own.parents)}])
    for output, target in zip(outputs, targets, strict=True):
        if os.path.isdir(target):
            raise InputError(f"cannot write {output}: it is a folder; name a file")
        if uses[target] > 1:
            raise InputError(f"two outputs would be written to {output}")
        if is_special(output):
            continue  # A pipe or a device needs no folder.
        folder = next(parent for parent in Path(target).parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"cannot write {output}: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {output}: no permission to write in {folder}")
