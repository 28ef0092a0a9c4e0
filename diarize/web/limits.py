"""The limits of `diarize check`, as they apply to a form. The page's script tries them first."""

from diarize.batch.zips import MAX_FILES, MAX_UNPACKED_BYTES
from diarize.text.formats.limits import MAX_BYTES
from diarize.text.source import MAX_CHARACTERS

MAX_REQUEST_BYTES = MAX_UNPACKED_BYTES
# A character takes up to four bytes.
MAX_FIELD_BYTES = 4 * MAX_CHARACTERS
MAX_TEXT_REQUEST_BYTES = MAX_BYTES + MAX_FIELD_BYTES
# A class's form has two fields for many files, and a few others.
MAX_FORM_PARTS = 3 * MAX_FILES

_GIGABYTES, _MEGABYTES = MAX_REQUEST_BYTES // 10**9, MAX_BYTES // 10**6
FILE_TOO_LARGE = (
    f"is over the limit of {_MEGABYTES} MB for one document, and was left out. Save it without "
    "its pictures, or in parts."
)
TOO_MANY_FILES = f"That is over the limit of {MAX_FILES:,} files. Choose the files of one class."
TEXT_TOO_LONG = f"The text is over the limit of {MAX_CHARACTERS:,} characters. Split it into parts."
REQUEST_TOO_LARGE = (
    f"That is too large: the limits are {_MEGABYTES} MB for one document, and {_GIGABYTES} GB or "
    f"{MAX_FILES:,} files for a class. Choose fewer or smaller files."
)

FOR_SCRIPT = {
    "fileBytes": MAX_BYTES,
    "requestBytes": MAX_REQUEST_BYTES,
    "files": MAX_FILES,
    "characters": MAX_CHARACTERS,
    "fileTooLarge": FILE_TOO_LARGE,
    "tooManyFiles": TOO_MANY_FILES,
    "textTooLong": TEXT_TOO_LONG,
    "requestTooLarge": REQUEST_TOO_LARGE,
}


def max_bytes(file_name: str) -> int:
    return MAX_REQUEST_BYTES if file_name.lower().endswith(".zip") else MAX_BYTES
