"""The tables and code listings on a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from diarize.text.aside.displays import is_statement, opens_caption
from diarize.text.aside.prose import prose_words
from diarize.text.formats.pdf.lines import Page, PdfLine

_SECTION_NUMBER = re.compile(r"(?:§ ?)?\(?(?:\d{1,3}|[A-Za-z]|[IVXivx]{1,5})(?:\.\d{1,2})*[.)]?")
_DOT_LEADER = re.compile(r"(?:\. ?){5}\w{1,5}$")
_LONGEST_TABLE_NOTE = 6  # lines
_TALLEST_CELL = 15  # lines


def drop_section_numbers(pages: list[Page], size: float) -> None:
    """Drop a number that stands apart before a heading or a paragraph, as if in a cell."""
    for page in pages:
        lines, dropped = page.lines, set()
        widest = max((line.width for line in lines), default=0)
        margins = {round(line.left) for line in lines if line.width > max(0.8 * widest, 20 * size)}
        cells = Counter(round(line.y) for line in lines)
        for number, text in pairwise(lines):
            is_pair = abs(number.y - text.y) < 1 and cells[round(text.y)] <= 2
            if is_pair and number.right < text.left and _SECTION_NUMBER.fullmatch(number.text):
                is_heading = text.bold or text.size > 1.05 * size
                if (
                    is_heading
                    or round(text.left) in margins
                    or text.width > 0.7 * widest > 15 * size
                ):
                    dropped.add(number)
                    text.opens_item = True
        page.lines = [line for line in lines if line not in dropped]


def _opens_prose(line: PdfLine, following: list[PdfLine], border: float) -> bool:
    """Whether it is an indented first line, whose sentence goes on across the table's columns."""
    return any(x.left < border < x.right and x.text[:1].islower() for x in following)


def _row_around(lines: list[PdfLine], step: int) -> tuple[int, int] | None:
    """The first and last line of two adjacent cells, if `lines[step]` starts the second."""
    before, after = lines[step - 1], lines[step]
    rise = (after.y - before.y) / before.size
    if after.left < before.right or not -0.7 < rise < 1.2 * _TALLEST_CELL:
        return None
    first, last = step - 1, step
    while first > max(0, step - _TALLEST_CELL):
        above = lines[first - 1]
        if above.right > after.left or not lines[first].y < above.y < after.y + after.size / 2:
            break
        first -= 1
    border = (max(line.right for line in lines[first:step]) + after.left) / 2
    while last + 1 < min(len(lines), step + _TALLEST_CELL):
        below = lines[last + 1]
        if below.left < border or not 0 < lines[last].y - below.y < 2.5 * below.size:
            break
        if _opens_prose(below, lines[last + 2 : last + 3], border):
            break
        last += 1
    return first, last


def _mark_table(lines: list[PdfLine], start: int, end: int, size: float) -> None:
    for line in lines[start:end]:
        line.kind = "table"
    # The table's own note follows it in small type.
    below = lines[end : end + _LONGEST_TABLE_NOTE + 1]
    note = list(takewhile(lambda line: line.size < 0.9 * size, below))
    if len(note) <= _LONGEST_TABLE_NOTE:
        for line in note:
            line.kind = "caption" if opens_caption(note[0].text) else "footnote"


def mark_tables(pages: list[Page], size: float) -> None:
    """Mark two or more rows of cells side by side, and the dotted lines of a table of contents."""
    for page in pages:
        lines = [line for line in page.lines if line.kind is None]
        tables: list[tuple[int, int, set[int]]] = []
        for step in range(1, len(lines)):
            if row := _row_around(lines, step):
                first, heights = row[0], set[int]()
                if tables and first <= tables[-1][1] + 1:
                    earlier, _, heights = tables.pop()
                    first = min(first, earlier)
                heights.add(round(lines[step].y))
                tables.append((first, row[1], heights))
        for first, last, heights in tables:
            if len(heights) > 1:
                _mark_table(lines, first, last + 1, size)
        for line in lines:
            if _DOT_LEADER.search(line.text[-20:]):
                line.kind = "contents"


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
