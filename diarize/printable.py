"""Showing text that may hold characters which a terminal or a browser would obey."""

import re

# Controls, the marks that reorder what follows them, and lone surrogates.
_OBEYED = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BREAK = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]+")


def printable(text: str) -> str:
    """`text` with a replacement character for each such character. Line breaks stay."""
    return _OBEYED.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Like `printable`, with spaces for line breaks and tabs."""
    return _BREAK.sub(" ", printable(text))
