"""Plain text in any encoding."""

import chardet

from diarize.errors import InputError
from diarize.text.source import SourceText


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file; save it as .docx, .pdf or plain text")
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def parse(data: bytes) -> SourceText:
    return SourceText(decode(data))
