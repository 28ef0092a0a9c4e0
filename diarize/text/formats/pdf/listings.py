"""The code listings on a PDF's pages."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from diarize.text.aside.displays import is_statement
from diarize.text.aside.prose import prose_words
from diarize.text.formats.pdf.lines import Page, PdfLine

_LINE_NUMBER = re.compile(r"^\d{1,4} ")
_COMMENT = re.compile(r"#|/ ?[/*∗]|.*[*∗] ?/$|% |-- |(?:[\"”] ?){3}")
_LAST_COMMENT = re.compile(r" (?:#|//) [^\W\d]")
_SIGN = re.compile(r"[={}_\\]|<-|->|</|\w[(\[]")
# Where letters stand apart, a space before a bracket says nothing.
_SPACED_SIGN = re.compile(r"[={}_\\]|<-|->|</|\(\)|[)\]][;:]$|^[\w.]{1,30}\(.*\)$")
# SQL and the like have few signs.
_KEYWORD = re.compile(r"(?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|(?:GROUP|ORDER) ?BY|JOIN)")
_LEAST_PROSE = 12  # words
_LONGEST_FRAGMENT = 4  # words
_LEAST_SHARE_OF_STATEMENTS = 0.25


def _is_fixed(line: PdfLine) -> bool:
    """Whether a line is in type of a fixed width, or in other type that is set in columns."""
    return line.letters_apart or all(piece.monospaced for piece in line.pieces)


def _has_code_signs(line: PdfLine, text: str) -> bool:
    if line.letters_apart:
        packed = text.replace(" ", "")
        return bool(_SPACED_SIGN.search(packed) or _KEYWORD.match(packed))
    if is_statement(text) or _KEYWORD.match(text):
        return True
    is_wordy = text.count(" ") > 6 and sum(map(str.isalpha, text)) > 0.6 * len(text)
    return _is_fixed(line) and not is_wordy and bool(_SIGN.search(text))


def _role(line: PdfLine) -> str:
    """What a line would be in a listing: "comment", "statement", or "" with no sign of code."""
    text = _LINE_NUMBER.sub("", line.text)
    if _COMMENT.match(text):
        return "comment"
    is_code = "://" not in text and (_LAST_COMMENT.search(text) or _has_code_signs(line, text))
    return "statement" if is_code else ""


def _interrupts(lines: list[PdfLine], is_fixed: bool) -> bool:
    """Whether neighbouring lines without signs of code are no part of a listing."""
    if is_fixed:
        return prose_words(" ".join(line.text for line in lines)) >= _LEAST_PROSE
    return len(lines) > 2 or any(
        line.text.count(" ") >= _LONGEST_FRAGMENT or line.text.endswith(".") for line in lines
    )


def _listings(lines: list[PdfLine], is_fixed: bool) -> Iterator[list[PdfLine]]:
    """The listings among neighbouring lines in one kind of type."""
    roles = {line: _role(line) for line in lines}
    stretches: list[list[PdfLine]] = [[]]
    for has_role, group in groupby(lines, lambda line: bool(roles[line])):
        run = list(group)
        if has_role or not _interrupts(run, is_fixed):
            stretches[-1] += run
        else:
            stretches.append([])
    for stretch in stretches:
        statements = sum(roles[line] == "statement" for line in stretch)
        # The text's own type says nothing, so it takes more statements.
        if statements >= max(2 if is_fixed else 3, _LEAST_SHARE_OF_STATEMENTS * len(stretch)):
            yield stretch


def mark_listings(pages: list[Page]) -> None:
    """Set the kind of the lines that are code, by their type and their signs together."""
    lines = [line for page in pages for line in page.lines if any(map(str.isalnum, line.text))]
    # A listing's line numbers may be lines of their own, in other type.
    for is_fixed, run in groupby((line for line in lines if not line.text.isdigit()), _is_fixed):
        for listing in _listings(list(run), is_fixed):
            for line in listing:
                line.kind = "code"
    # Short lines do not show their type, and lone braces and line numbers have no signs.
    for page in pages:
        for neighbour, line in (*pairwise(page.lines), *pairwise(page.lines[::-1])):
            is_close = neighbour.kind == "code" and abs(neighbour.y - line.y) < 2 * neighbour.size
            if is_close and not line.kind and (_role(line) or not any(map(str.isalpha, line.text))):
                line.kind = "code"
