"""Plain text in any encoding."""

import chardet

from diarize.errors import InputError
from diarize.text.formats.limits import check_characters
from diarize.text.source import SourceText

_MOST_BYTES_PER_CHARACTER = 4


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=False)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file; save the text as .docx, .pdf or .txt")
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def parse(data: bytes) -> SourceText:
    check_characters(len(data) // _MOST_BYTES_PER_CHARACTER - 1)
    text = decode(data)
    check_characters(len(text))
    return SourceText(text)
