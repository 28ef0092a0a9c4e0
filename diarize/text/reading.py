"""Files to text."""

import os

from diarize.errors import InputError
from diarize.text.formats import plain
from diarize.text.source import SourceText

MAX_BYTES = 100_000_000
SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".odt", ".pdf", ".html", ".htm")


def read(path: str | os.PathLike[str]) -> SourceText:
    """The text of a file."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return read_bytes(data, os.fspath(path))


def read_bytes(data: bytes, name: str) -> SourceText:
    """Like `read`, for a file that is already in memory."""
    if not data:
        raise InputError(f"{name}: the file is empty")
    return plain.parse(data)
