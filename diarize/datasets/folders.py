"""The folders of a labelled set, on disk or in a zip.

A zip is read in memory, so its names never reach the file system.
"""

import errno
import io
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from diarize.errors import InputError

MAX_ZIP_FILES = 200_000
MAX_UNPACKED_BYTES = 1_000_000_000
# Of one file in a zip, and of its index.
MAX_FILE_BYTES = 30_000_000
_MAX_DEPTH = 4
_UNPACK = "unpack it and give the folder instead"


@dataclass(frozen=True)
class Folder:
    """A folder and the `names` in it. `read` gives the bytes of any file on its disk or zip."""

    path: Path
    names: frozenset[str]
    read: Callable[[Path], bytes] = Path.read_bytes

    @classmethod
    def on_disk(cls, path: Path) -> "Folder":
        try:
            return cls(path, frozenset(filter(_is_shown, os.listdir(path))))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error


def is_inside(name: str) -> bool:
    """Whether a relative path stays inside its folder, on every system."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and ":" not in name


def zip_of(path: Path) -> Path | None:
    """The zip that `path` is, or lies in."""
    paths = (path, *path.parents)
    return next((p for p in paths if p.suffix.lower() == ".zip" and os.path.isfile(p)), None)


@contextmanager
def folders_under(source: Path) -> Iterator[Iterator[Folder]]:
    """The folders of `source`, itself first. It is a folder, a zip, or a folder in a zip."""
    archive = zip_of(source)
    if archive is None:
        yield _walk(source, _MAX_DEPTH)
        return
    try:
        with _BoundedFile(archive) as file, zipfile.ZipFile(file) as opened:
            yield iter(_zip_folders(opened, archive, source))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{archive}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InputError(f"{archive} is damaged or incomplete; download it again") from error


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _walk(path: Path, depth: int) -> Iterator[Folder]:
    yield (folder := Folder.on_disk(path))
    for name in sorted(folder.names) if depth else ():
        if os.path.isdir(path / name):
            yield from _walk(path / name, depth - 1)


class _BoundedFile(io.FileIO):
    """Refuses huge reads, since zipfile reads the whole index before it can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > 2 * MAX_FILE_BYTES:
            raise InputError(f"{self.name} has too large an index; {_UNPACK}")
        return super().read(size)


def _members(opened: zipfile.ZipFile, archive: Path) -> dict[Path, zipfile.ZipInfo]:
    files = [member for member in opened.infolist() if not member.is_dir()]
    if len(files) > MAX_ZIP_FILES:
        raise InputError(f"{archive} is over the limit of {MAX_ZIP_FILES:,} files; {_UNPACK}")
    if sum(member.file_size for member in files) > MAX_UNPACKED_BYTES:
        raise InputError(f"{archive} unpacks to over {MAX_UNPACKED_BYTES:,} bytes; {_UNPACK}")
    members = {}
    for member in files:
        if not is_inside(member.filename):
            raise InputError(f"{archive} names a file outside itself: {member.filename!r}")
        parts = PureWindowsPath(member.filename).parts
        if all(map(_is_shown, parts)):
            members[archive.joinpath(*parts)] = member
    return members


def _zip_folders(opened: zipfile.ZipFile, archive: Path, source: Path) -> list[Folder]:
    members = _members(opened, archive)

    def read(path: Path) -> bytes:
        if (member := members.get(path)) is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        if member.flag_bits & 1:
            raise InputError(f"the zip is encrypted; {_UNPACK}")
        # zipfile sets no bound on what one read of the other methods unpacks to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"the zip is compressed in an unusual way; {_UNPACK}")
        if member.file_size > MAX_FILE_BYTES:
            raise InputError(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
        with opened.open(member) as file:
            return file.read(member.file_size + 1)

    names: dict[Path, set[str]] = defaultdict(set)
    for path in members:
        names[path.parent].add(path.name)
    inside = sorted({source, *(path for path in names if path.is_relative_to(source))})
    if inside == [source] and source not in names and source != archive:
        first = min(names, default=archive).relative_to(archive).as_posix()
        raise InputError(f"{source} is no folder of the zip, which has for instance {first}")
    return [Folder(path, frozenset(names[path]), read) for path in inside]
