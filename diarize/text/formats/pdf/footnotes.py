"""The footnotes on a PDF's pages."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise, takewhile

import regex

from diarize.text.aside.footnotes import cites_source
from diarize.text.aside.prose import prose_words
from diarize.text.formats.common.builder import NOTE_MARK
from diarize.text.formats.pdf.lines import Page, PdfLine, Rule
from diarize.text.formats.pdf.margins import is_footer

_LEADING_MARK = re.compile(r"\[?(\d{1,3}(?!\d)|[*†‡]+|[ivx]{1,5}\b|[⁰¹²³⁴-⁹]+)\]?")
# A mark on the baseline: "the roof.1 It", "the roof[1]", "the roof¹".
_FLAT_MARK = regex.compile(
    r"(?:\p{Ll}{3}|[)\"”’]|[^\W\d_](?=[.,;:?!]))[.,;:?!\"”’]{0,2}"
    r"(?:(\d{1,3}|[*†‡]+|[⁰¹²³⁴-⁹]+)(?=[.,]? |[.,]?$)"
    r"| ?\[(\d{1,3})\])"
)
_OPENS_NOTE = regex.compile(r"(?:\d{1,3}\.?|[*†‡]+) ?[\"“‘\p{Lu}]")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_SMALL_TYPE = 0.94
_FEW_LINES = 6
# Notes in the body's type that have no rule above them lie below this share of the page.
_BOTTOM_SHARE = 0.35
_TABLE_RULES = 3
_LONGEST_REMARK = 25  # words


def _columns(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Split a page's lines wherever the next one is higher on the page."""
    columns = [lines[:1]]
    for before, after in pairwise(lines):
        if after.y > before.y + before.size:
            columns.append([])
        columns[-1].append(after)
    return columns


def _separators(page: Page) -> list[Rule]:
    """The rules that may stand over notes, bottom first. Several of one extent are a table's."""
    extents = Counter((round(rule.left), round(rule.right)) for rule in set(page.rules))
    lone = (r for r in page.rules if extents[round(r.left), round(r.right)] < _TABLE_RULES)
    return sorted(lone, key=lambda rule: rule.y)


def _separator(rules: list[Rule], above: PdfLine, line: PdfLine) -> int | None:
    """The length of a rule that stands between two lines."""
    first = bisect_left(rules, line.y + 0.6 * line.size, key=lambda rule: rule.y)
    # Any closer under the line above, a rule underlines it.
    highest = min(above.y - 0.3 * above.size, line.y + 3 * line.size)
    for rule in rules[first : first + 3]:
        if rule.y < highest and abs(rule.left - line.left) < 4 * line.size:
            return round(rule.right - rule.left)
    return None


def _mark(line: PdfLine) -> str | None:
    lead = _LEADING_MARK.match(line.pieces[0].text)
    return lead[1] if lead else None


def _names_source(lines: list[PdfLine]) -> bool:
    """Whether a few lines name a source, and are not a paragraph of prose that cites one."""
    text = " ".join(line.text for line in lines)
    if len(lines) > _FEW_LINES or prose_words(text) > _LONGEST_REMARK:
        return False
    return cites_source(text) or (bool(_YEAR.search(text)) and not prose_words(text))


def _is_note(column: list[PdfLine], index: int, rule: int | None) -> bool:
    """Whether the small type that ends a column is a note, although it has no mark."""
    above, line = column[index - 1], column[index]
    if above.bold or above.kind:
        return False
    if rule:
        return True
    is_apart = above.y - line.y > 2 * above.size
    # A sentence that breaks off in a full line goes on overleaf, and not in the small type.
    is_full = above.width > 0.85 * max(other.width for other in column)
    breaks_off = is_full and above.text[-1:].isalpha() and not line.text[:1].islower()
    return is_apart and (breaks_off or _names_source(column[index:]))


class _FootnoteFinder:
    def __init__(self, size: float) -> None:
        self._size = size
        self._marks: set[str] = set()
        self._flat_marks: set[str] = set()
        self._lengths: set[int | None] = set()  # of the rules that stood over notes
        self._last: PdfLine | None = None

    def page(self, page: Page) -> None:
        rules, self._flat_marks = _separators(page), set()
        for whole in _columns(page.lines):
            column = [line for line in whole if not is_footer(line, page)]
            large = [index for index, line in enumerate(column) if not self._is_small(line)]
            small_from = large[-1] + 1 if large else 0
            for index, line in enumerate(column):
                if line.kind:
                    continue
                rule = _separator(rules, column[index - 1], line) if index else None
                if count := self._count_note_lines(column, index, small_from, rule, page):
                    self._mark_as_notes(column[index : index + count])
                    if index + count == len(column):
                        # On a page with narrow margins, notes reach down to where footers are.
                        self._mark_as_notes(whole[whole.index(column[-1]) + 1 :])
                    self._last = column[index + count - 1]
                    self._lengths.add(rule)
                else:
                    self._read_marks(line)

    def _is_small(self, line: PdfLine) -> bool:
        return line.size < _SMALL_TYPE * self._size

    def _is_referenced(self, line: PdfLine) -> bool:
        return _mark(line) in self._marks or _mark(line) in self._flat_marks

    def _count_note_lines(
        self, column: list[PdfLine], index: int, small_from: int, rule: int | None, page: Page
    ) -> int:
        """How many lines from `index` on are notes."""
        line, rest = column[index], len(column) - index
        opens = line.pieces[0].raised or self._is_referenced(line)
        is_at_foot = line.y < _BOTTOM_SHARE * page.height and index > 0 and not line.bold
        if index >= small_from:
            is_apart = bool(rule) or (is_at_foot and index == small_from)
            is_numbered = is_apart and bool(_OPENS_NOTE.match(line.text))
            is_unmarked = is_at_foot and index == small_from and _is_note(column, index, rule)
            runs_over = self._runs_over(line, rule, index == small_from)
            return rest * (opens or is_numbered or is_unmarked or runs_over)
        if self._is_small(line):
            # Under a table, where the body goes on below.
            return len(list(takewhile(self._is_small, column[index:]))) if opens and rule else 0
        opens = opens or bool(rule and is_at_foot and _names_source(column[index:]))
        if rule and (opens or (rule in self._lengths and self._runs_over(line, rule, False))):
            is_short = rule < 0.6 * max(other.width for other in column)
            return rest if is_short or self._is_list(column[index:]) else 0
        return rest if opens and is_at_foot and self._stands_apart(column, index) else 0

    def _runs_over(self, line: PdfLine, rule: int | None, is_first_small: bool) -> bool:
        """Whether a line without a mark continues the last note of the page before."""
        if not self._last or abs(self._last.size - line.size) > 0.5:
            return False
        is_cut = self._last.text[-1:].isalpha() and line.text[:1].islower()
        return bool(rule) or (is_cut and is_first_small)

    def _is_list(self, lines: list[PdfLine]) -> bool:
        """Whether each line opens a note or continues a full line."""
        return all(
            after.pieces[0].raised
            or self._is_referenced(after)
            or (before.width > 0.8 * after.width and before.y - after.y < 2.6 * after.size)
            for before, after in pairwise(lines)
        )

    def _stands_apart(self, column: list[PdfLine], index: int) -> bool:
        drops = sorted(before.y - after.y for before, after in pairwise(column[: index + 1]))
        has_gap = column[index - 1].y - column[index].y > 1.3 * drops[len(drops) // 4]
        # On a full page nothing separates them from the body, but they end with the page.
        ends_page = len(column) - index <= _FEW_LINES and column[-1].text.endswith(".")
        is_note = has_gap or (ends_page and bool(_OPENS_NOTE.match(column[index].text)))
        return is_note and self._is_list(column[index:])

    def _read_marks(self, line: PdfLine) -> None:
        for piece in line.pieces:
            if piece.raised and NOTE_MARK.fullmatch(piece.text.strip()):
                self._marks.update(_LEADING_MARK.findall(piece.text))
        self._flat_marks.update(a or b for a, b in _FLAT_MARK.findall(line.text))

    def _mark_as_notes(self, lines: list[PdfLine]) -> None:
        for line in lines:
            line.kind = "footnote"
            first = line.pieces[0]
            if self._is_referenced(line) and (lead := _LEADING_MARK.match(first.text)):
                self._marks.discard(lead[1])
                self._flat_marks.discard(lead[1])
                line.pieces[0] = first._replace(text=first.text[lead.end() :].lstrip(". "))
                line.opens_item = True


def mark_footnotes(pages: list[Page], size: float) -> None:
    """Set the kind of the lines that are footnotes. `size` is the body's font size.

    Notes open with a mark, and are in small type, under a rule or apart at the bottom of the page.
    At the bottom, small type under a rule and lines that name a source need no mark.
    """
    finder = _FootnoteFinder(size)
    for page in pages:
        finder.page(page)
