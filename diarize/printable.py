"""Making a user's text safe to show in a terminal or a browser."""

import re

# Control characters, bidirectional overrides and lone surrogates.
_CONTROL = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BREAK = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]+")


def printable(text: str) -> str:
    """Replace control characters by U+FFFD, except for tabs and line breaks."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Like `printable`, with spaces for line breaks and tabs."""
    return _BREAK.sub(" ", printable(text))
