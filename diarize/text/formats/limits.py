"""The limits on one document. Each check raises `InputError` past its limit."""

from diarize.errors import InputError
from diarize.text.source import MAX_CHARACTERS, MAX_LINES

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 200_000_000
# A parsed tag or attribute takes some 200 bytes, so the size alone does not bound the memory.
MAX_MARKUP = 5_000_000
# Parsing LaTeX takes some five seconds for each million characters.
MAX_LATEX = 3_000_000
TOO_DEEP = "quotations, lists or other markup are nested too deeply; save it as .pdf or .txt"


def _check(count: int, limit: int, message: str) -> None:
    if count > limit:
        raise InputError(f"{message}; split it into parts")


def check_characters(count: int) -> None:
    _check(count, MAX_CHARACTERS, f"the text is over the limit of {MAX_CHARACTERS:,} characters")


def check_lines(count: int) -> None:
    _check(count, MAX_LINES, f"the text is over the limit of {MAX_LINES:,} lines")


def check_latex(count: int) -> None:
    message = f"the LaTeX, with its own commands, is over the limit of {MAX_LATEX:,} characters"
    _check(count, MAX_LATEX, message)


def check_size(size: int) -> None:
    _check(size, MAX_BYTES, f"the file is over the limit of {MAX_BYTES // 10**6} MB")


def check_unpacked(size: int) -> None:
    megabytes = MAX_UNPACKED_BYTES // 10**6
    _check(size, MAX_UNPACKED_BYTES, f"the file unpacks to over the limit of {megabytes} MB")


def count_markup(data: bytes) -> int:
    return data.count(b"<") + data.count(b"=")


def check_markup(count: int) -> None:
    _check(count, MAX_MARKUP, f"the file is over the limit of {MAX_MARKUP:,} tags and attributes")
