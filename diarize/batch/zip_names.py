"""The true names of a zip's members. Only some archivers say how a name is encoded."""

import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from zipfile import ZipInfo

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
_SEPARATOR = re.compile(rb"[ ./_]")
# Windows writes names in the OEM code page of its language. 850 has all the letters of 437.
_LATIN = ("cp850", "cp852", "cp857")
_OTHER_SCRIPTS = ("cp737", "cp866", "cp932", "gb18030", "cp949")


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
