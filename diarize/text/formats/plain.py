"""Plain text in any encoding."""

import chardet

from diarize.errors import InputError
from diarize.text.formats.limits import check_characters
from diarize.text.source import SourceText

NOT_TEXT = "this is not a text file; save the text as .docx, .pdf or .txt"
_UNSURE = "the file's encoding is unclear, or it mixes two; open it and save it as UTF-8 or .docx"
_MOST_BYTES_PER_CHARACTER = 4
# A short text in the right encoding scores about 0.1, and Greek in the wrong one about 0.001.
_LEAST_CONFIDENCE = 0.02


def check_decoded(text: str, encoding: str) -> None:
    """Refuse garbled text: one stray byte can make a detector take UTF-8 for a Western encoding."""
    if encoding.lower().startswith("utf") or text.isascii():
        return
    # Slow to load, and most files are UTF-8.
    from ftfy.badness import is_bad

    if is_bad(text):
        raise InputError(_UNSURE)


def decode(data: bytes) -> str:
    """Decode text in the detected encoding, or raise `InputError` if that is unclear."""
    check_characters(len(data) // _MOST_BYTES_PER_CHARACTER - 1)
    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(NOT_TEXT)
    if found["confidence"] < _LEAST_CONFIDENCE:
        raise InputError(_UNSURE)
    text = data.decode(found["encoding"], "replace").removeprefix("\ufeff")
    check_characters(len(text))
    check_decoded(text, found["encoding"])
    return text


def parse(data: bytes) -> SourceText:
    return SourceText(decode(data))
