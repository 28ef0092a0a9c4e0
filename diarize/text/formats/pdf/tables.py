"""Tables on a PDF's pages, and the section numbers that could be taken for their cells."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from diarize.text.aside.captions import opens_caption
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
