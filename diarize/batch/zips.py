"""A zip of submissions. It is read in memory, so its names never reach the file system."""

import io
import os
import re
import struct
import time
import weakref
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from zipfile import ZipInfo

from diarize.errors import InputError
from diarize.text.formats.limits import check_size

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
_SEPARATOR = re.compile(rb"[ ./_]")
# Windows writes names in the OEM code page of its language. 850 has all the letters of 437.
_LATIN = ("cp850", "cp852", "cp857")
_OTHER_SCRIPTS = ("cp737", "cp866", "cp932", "gb18030", "cp949")
MAX_FILES = 5_000
MAX_UNPACKED_BYTES = 2_000_000_000
_MAX_INDEX_BYTES = 5_000_000
_ENCRYPTED_FLAG = 0x1
_UNPACK = "unpack it and give the folder instead"
_TOO_MANY = f"the zip is over the limit of {MAX_FILES:,} files; {_UNPACK}"


def _fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        yield kind, extra[4 : 4 + size]
        extra = extra[4 + size :]


def _stated_name(member: ZipInfo) -> str | bytes:
    """The name, or its bytes where the zip does not tell their encoding."""
    if member.flag_bits & _UTF8_FLAG:
        return member.orig_filename
    # `filename` will not do: on Windows it has lost any second byte that is a backslash.
    stored = member.orig_filename.encode("cp437")
    # The checksum shows that the name was not changed after the field was written.
    start = struct.pack("<BL", 1, zlib.crc32(stored))
    stated = (
        field.removeprefix(start)
        for kind, field in _fields(member.extra)
        if kind == _UNICODE_PATH_FIELD and field.startswith(start) and field != start
    )
    # macOS writes UTF-8 and does not say so.
    for name in (*stated, stored):
        with suppress(UnicodeError):
            return name.decode("utf-8")
    return stored


def _code_page(names: Sequence[bytes]) -> str:
    import chardet

    # A word that many names repeat, or that is plain ASCII, would drown the rest.
    words = {word: None for name in names for word in _SEPARATOR.split(name) if not word.isascii()}
    sample = b" ".join(words)
    # Names are too short for chardet to tell the script as well.
    is_latin = sum(byte > 127 for byte in sample) < len(re.findall(rb"[A-Za-z]", sample))
    pages = _LATIN if is_latin else _OTHER_SCRIPTS
    found = chardet.detect(sample, include_encodings=pages, no_match_encoding=pages[0])
    return found["encoding"] or pages[0]


def true_names(members: Sequence[ZipInfo]) -> list[str]:
    """A name for each member, with forward slashes."""
    names = list(map(_stated_name, members))
    unknown = [name for name in names if isinstance(name, bytes)]
    code_page = _code_page(unknown) if unknown else ""
    decoded = (n.decode(code_page, "replace") if isinstance(n, bytes) else n for n in names)
    return [name.partition("\0")[0].replace("\\", "/") for name in decoded]


class _ZipBytes(io.FileIO):
    """A zip file that refuses a huge index, of which zipfile would build ten times the size."""

    in_index = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.in_index and (size or 0) > _MAX_INDEX_BYTES:
            raise InputError(_TOO_MANY)
        return super().read(size)


@lru_cache(maxsize=2)
def _archive(path: str, *_version: int) -> zipfile.ZipFile:
    """The zip at `path`, kept open so that its index is not read again for each member."""
    file = _ZipBytes(path)
    try:
        archive = zipfile.ZipFile(file)
    except BaseException:
        file.close()
        raise
    file.in_index = False
    weakref.finalize(archive, file.close)
    return archive


@contextmanager
def _opened(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        status = os.stat(path)
        yield _archive(path, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InputError("the zip is damaged or incomplete; download it again") from error


def list_members(path: str) -> dict[int, str]:
    """The files' names by position in the zip, since one name may occur twice."""
    with _opened(path) as archive:
        members = archive.infolist()
    names = {n: name for n, name in enumerate(true_names(members)) if not name.endswith("/")}
    if len(names) > MAX_FILES:
        raise InputError(_TOO_MANY)
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 10**9
        raise InputError(f"the zip unpacks to over the limit of {limit} GB; {_UNPACK}")
    return names


def read_member(path: str, position: int) -> bytes:
    with _opened(path) as archive:
        member = archive.infolist()[position]
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise InputError(f"the zip is encrypted; {_UNPACK}")
        # zipfile sets no bound on what one read of the other methods unpacks to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"the zip is compressed in an unusual way; {_UNPACK}")
        check_size(member.file_size)
        with archive.open(member) as file:
            return file.read(member.file_size + 1)


def member_time(path: str, position: int) -> float:
    """When the file was last saved, in seconds."""
    with _opened(path) as archive:
        return time.mktime((*archive.infolist()[position].date_time, 0, 0, -1))


def close_zips() -> None:
    """Close the cached zips, so that a deleted one frees its space on disk."""
    _archive.cache_clear()
