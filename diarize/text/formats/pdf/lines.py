"""The lines of type on a PDF's pages, in the order in which they are drawn.

Word processors and TeX draw in reading order, columns included. pdfminer's own grouping goes by
distance, and makes a box of each line of a double-spaced essay.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import regex
from pdfminer.utils import Rect

from diarize.text.formats.common.visibility import Invisible
from diarize.text.formats.pdf.glyphs import (
    BLANK,
    Glyph,
    VisiblePage,
    in_line_order,
    with_accents,
    without_copies,
)

_BOLD = re.compile(r"bold|black|heavy|cmbx|sfbx|-medi$", re.IGNORECASE)
_MONOSPACED = re.compile(
    r"mono(?!type)|nimbusmon|courier|consol|menlo|monaco|cmtt|cmitt|sftt|txtt"
    r"|typewriter|lucidaconsole|cascadia|(?:source|fira) ?code",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[•◦▪■●○‣·\ue000-\uf8ff]")
_ITEM_LABEL = regex.compile(r"[-–*o]|\(?(?:\d{1,2}|\p{Ll}|[ivx]{1,4})[.)]")
_INITIAL = regex.compile(r"[\"'“‘«]?\p{Lu} ?")
_DROP_CAPITAL = 1.7  # times the size of the text beside it
_MOST_DOTS_BESIDE = 20
_LETTERS_MEASURED = 30
_PAGE_OF_OUTLINES = 2000  # curves
# Distances in ems.
_LETTER_GAP = 0.02
_WORD_GAP = 0.15
_TAB_GAP = 0.35
_CELL_GAP = 1.5
_STRETCHED_SPACE = 3


class StyledText(NamedTuple):
    text: str
    raised: bool
    monospaced: bool


class Rule(NamedTuple):
    left: float
    right: float
    y: float


@dataclass(slots=True, eq=False)
class PdfLine:
    """A line of type. Lengths are in points, and a list item's label is not in the text.

    `y` is the baseline, upwards from the bottom of the page. `text` omits raised pieces.
    """

    pieces: list[StyledText]
    text: str
    left: float
    right: float
    y: float
    size: float
    page: int
    first_word_width: float
    bold: bool
    ends_in_space: bool
    opens_item: bool
    letters_apart: bool
    kind: str | None = None
    # From the margins of the line's column, once those are known.
    indent: float = 0
    right_space: float = 0

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass
class Page:
    width: float
    height: float
    lines: list[PdfLine]
    rules: list[Rule]
    picture_share: float
    invisible: Counter[Invisible]


def _words(glyphs: list[Glyph]) -> list[list[Glyph]]:
    words: list[list[Glyph]] = []
    after_space = True
    for glyph in glyphs:
        if glyph.text.isspace():
            after_space = True
        elif after_space or glyph.left - words[-1][-1].right > _WORD_GAP * glyph.size:
            words.append([glyph])
            after_space = False
        else:
            words[-1].append(glyph)
    return words


def _is_label(word: list[Glyph], gap: float, usual_gap: float) -> bool:
    text = "".join(glyph.text for glyph in word)
    is_tabbed = gap > max(_TAB_GAP * word[0].size, 1.3 * usual_gap)
    return bool(_BULLET.fullmatch(text) or (is_tabbed and _ITEM_LABEL.fullmatch(text)))


def _has_letters_apart(glyphs: list[Glyph]) -> bool:
    """Whether few letters touch, as when LaTeX's listings set the text's type in fixed columns."""
    pairs = list(pairwise(glyphs[:_LETTERS_MEASURED]))
    apart = sum(abs(b.left - a.right) > _LETTER_GAP * a.size for a, b in pairs)
    return apart > 0.75 * len(pairs) > 0


def _line(glyphs: list[Glyph], page: int) -> PdfLine | None:
    words = _words(glyphs)
    if not words:
        return None
    gaps = [after[0].left - before[-1].right for before, after in pairwise(words[:3])]
    opens_item = bool(gaps) and _is_label(words[0], gaps[0], gaps[1] if gaps[1:] else 0)
    words = words[opens_item:]
    printed = [glyph for word in words for glyph in word]
    size = Counter(glyph.size for glyph in printed).most_common(1)[0][0]
    y = next(glyph.y for glyph in printed if glyph.size == size)
    fonts = Counter(glyph.font for glyph in printed)
    monospaced = set(filter(_MONOSPACED.search, fonts))
    styled = [
        (glyph.y > y + 0.15 * size and glyph.size < 0.9 * size, glyph.font in monospaced, text)
        for word in words
        for glyph in word
        for text in [glyph.text + " " * (glyph is word[-1] and word is not words[-1])]
    ]
    pieces = [
        StyledText("".join(item[2] for item in run), *style)
        for style, run in groupby(styled, key=lambda item: item[:2])
    ]
    return PdfLine(
        pieces,
        text="".join(piece.text for piece in pieces if not piece.raised).strip(),
        left=glyphs[0].left if glyphs[0].text == BLANK else printed[0].left,
        right=max([printed[-1].right, *(g.right for g in glyphs[-2:] if g.text == BLANK)]),
        y=y,
        size=size,
        page=page,
        first_word_width=words[0][-1].right - words[0][0].left,
        bold=all(map(_BOLD.search, fonts)),
        ends_in_space=glyphs[-1].text.isspace(),
        opens_item=opens_item,
        letters_apart=_has_letters_apart(printed),
    )


def _is_initial(glyphs: list[Glyph]) -> bool:
    return len(glyphs) <= 3 and bool(_INITIAL.fullmatch("".join(g.text for g in glyphs)))


def _rows(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Split glyphs into lines, and a line at each gap as wide as that between table cells."""
    row: list[Glyph] = []
    for glyph in glyphs:
        if row:
            last = row[-1]
            em, gap = max(last.size, glyph.size), glyph.left - last.right
            widest = _STRETCHED_SPACE if last.text.isspace() else _CELL_GAP
            is_label = len(row) == 1 and _BULLET.match(last.text)
            if (
                abs(glyph.y - last.y) > 0.6 * em
                or gap < -em
                or (gap > widest * em and not is_label)
                or (last.size > _DROP_CAPITAL * glyph.size and _is_initial(row))
                or (glyph.size > _DROP_CAPITAL * last.size and gap < -last.size)
            ):
                yield row
                row = []
        row.append(glyph)
    if row:
        yield row


def _mark_drawn_bullets(lines: list[PdfLine], shapes: list[Rect]) -> None:
    """Mark the lines whose bullet is drawn as a shape, as browsers draw it."""
    dots = sorted(
        (bottom, right)
        for left, bottom, right, top in shapes
        if 2 < right - left < 7 and abs(right - left - top + bottom) < 1
    )
    for line in lines if dots else ():
        first = bisect_left(dots, (line.y, 0))
        line.opens_item |= any(
            0 < line.left - x < 2 * line.size and y - line.y < line.size
            for y, x in dots[first : first + _MOST_DOTS_BESIDE]
        )


_GlyphWord = list[Glyph]

_FEWEST_NUMBERS = 3
_STEPS = (1, 2, 3, 4, 5, 10)
_MOST_DIGITS = 5


def _number(word: _GlyphWord) -> int | None:
    if len(word) > _MOST_DIGITS:
        return None
    text = "".join(glyph.text for glyph in word)
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else None


def _strips(words: list[_GlyphWord]) -> list[list[_GlyphWord]]:
    """Group the words that stand above one another."""
    strips: list[list[_GlyphWord]] = []
    right = float("-inf")
    for word in sorted(words, key=lambda word: word[0].left):
        if word[0].left > right:
            strips.append([])
        strips[-1].append(word)
        right = max(right, word[-1].right)
    return strips


class _LineNumbers:
    """Finds line numbers page by page. A page with only a few must continue the page before."""

    def __init__(self) -> None:
        self._next: set[int] = set()

    def find(self, rows: list[list[_GlyphWord]]) -> set[Glyph]:
        """Numbers that count up, at the ends of rows, in a strip that the text stays out of."""
        ends = [word for row in rows for word in row[:1] + row[1:][-1:]]
        candidates = [word for word in ends if _number(word) is not None]
        if not candidates:
            return set()
        # How many rows have a word at each point across the page.
        crossing: defaultdict[int, int] = defaultdict(int)
        for word in (word for row in rows for word in row):
            for x in range(round(word[0].left), round(word[-1].right) + 1)[:1000]:
                crossing[x] += 1
        found: set[Glyph] = set()
        for strip in _strips(candidates):
            numbers = [_number(word) or 0 for word in sorted(strip, key=lambda word: -word[0].y)]
            left, right = strip[0][0].left, max(word[-1].right for word in strip)
            most = max(crossing[x] for x in range(round(left), round(right) + 1)[:1000])
            steps = Counter(after - before for before, after in pairwise(numbers))
            step = max(_STEPS, key=steps.__getitem__)
            counts_up = steps[step] >= max(_FEWEST_NUMBERS - 1, 0.7 * steps.total())
            is_clear = most <= len(strip) + 1 + len(strip) // 10
            if is_clear and (counts_up or numbers[0] in self._next):
                found.update(glyph for word in strip for glyph in word)
                self._next = {numbers[-1] + step for step in _STEPS}
        return found


_WORD = re.compile(r"[^\W\d_]+")
_MOST_BESIDE = 20  # lines


def _capitals(lines: list[PdfLine]) -> Iterator[tuple[PdfLine, list[PdfLine]]]:
    """Each large initial with the lines beside it, from the lowest up."""
    by_height = sorted(lines, key=lambda line: line.y)
    for capital in (line for line in lines if _INITIAL.fullmatch(line.text)):
        first = bisect_left(by_height, capital.y - 0.45 * capital.size, key=lambda line: line.y)
        last = bisect_right(by_height, capital.y + 0.8 * capital.size, key=lambda line: line.y)
        if beside := [
            line
            for line in by_height[first : min(last, first + _MOST_BESIDE)]
            if capital.size > _DROP_CAPITAL * line.size
            and -0.5 * line.size < line.left - capital.right < 1.5 * line.size
        ]:
            yield capital, beside


def _is_word(capital: PdfLine, beside: list[PdfLine], words: Counter[str]) -> bool:
    """Whether an initial is a word, as "I" is, by the space after it or the other words."""
    top = beside[-1]
    if capital.ends_in_space or top.left > beside[0].left + 0.15 * top.size:
        return True
    letter, rest = capital.text[-1].lower(), "".join(_WORD.findall(top.text.lower())[:1])
    return words[letter] > 0 and words[rest] > 1 and not words[letter + rest]


def join_drop_capitals(pages: list[Page]) -> None:
    """Put each large initial before the highest line beside it, and undo those lines' indent."""
    found = [pair for page in pages for pair in _capitals(page.lines)]
    if not found:
        return
    capitals = {capital for capital, _ in found}
    text = " ".join(line.text for page in pages for line in page.lines if line not in capitals)
    words = Counter(word.strip('.,;:?!"“”()') for word in text.lower().split())
    for capital, beside in found:
        top, initial = beside[-1], capital.text + " " * _is_word(capital, beside, words)
        top.pieces[0] = top.pieces[0]._replace(text=initial + top.pieces[0].text)
        top.text = initial + top.text
        for line in beside:
            line.left = capital.left
    for page in pages:
        page.lines = [line for line in page.lines if line not in capitals]


def read_pages(visible_pages: Iterable[VisiblePage]) -> list[Page]:
    """Group each page's glyphs into lines, without the line numbers."""
    pages: list[Page] = []
    line_numbers = _LineNumbers()
    for number, visible in enumerate(visible_pages, 1):
        glyphs = in_line_order(with_accents(without_copies(visible.glyphs)))
        rows = list(_rows(glyphs))
        if numbers := line_numbers.find(list(map(_words, rows))):
            rows = list(_rows([glyph for glyph in glyphs if glyph not in numbers]))
        lines = [line for row in rows if (line := _line(row, number))]
        _mark_drawn_bullets(lines, visible.shapes)
        rules = [
            Rule(left, right, bottom)
            for left, bottom, right, top in visible.shapes
            if top - bottom < 2 and right - left > 30
        ]
        # Letters that were turned into curves are a picture too.
        share = 1 if visible.filled_curves > _PAGE_OF_OUTLINES else visible.picture_share
        pages.append(Page(visible.width, visible.height, lines, rules, share, visible.invisible))
    return pages


def body_size(pages: list[Page]) -> float:
    """The font size of most of the text beside any listings, or 0 if there is no text."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            sizes[line.size] += len(line.text) * (line.kind != "code")
    return max(sizes, key=sizes.__getitem__, default=0)
