"""The lines of type on a PDF's pages, in the order in which they are drawn.

Word processors and TeX draw in reading order, columns included. pdfminer's own grouping goes by
distance, and makes a box of each line of a double-spaced essay.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import Matrix, apply_matrix_pt, apply_matrix_rect

from diarize.text.formats.limits import check_characters

UNKNOWN = "\ufffd"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ACCENTS = dict(zip("`´ˆ˜¨", "\u0300\u0301\u0302\u0303\u0308", strict=True))
_BOLD = re.compile(r"bold|black|heavy|cmbx|sfbx|-medi$", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono(?!type)|nimbusmon|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
_BULLET = re.compile(r"[•◦▪■●○‣·\ue000-\uf8ff]")
_ITEM_LABEL = re.compile(r"[-–*o]|\(?(?:\d{1,2}|[a-zα-ω]|[ivx]{1,4})[.)]")
_MOST_CORNERS = 20
# Distances in ems.
_WORD_GAP = 0.15
_TAB_GAP = 0.35
_CELL_GAP = 1.5
_STRETCHED_SPACE = 3


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    size: float
    font: str


class Piece(NamedTuple):
    text: str
    raised: bool
    monospaced: bool


class Rule(NamedTuple):
    left: float
    right: float
    y: float


@dataclass(slots=True, eq=False)
class Line:
    """`y` is the baseline, upwards from the page's foot. A list item's label is not in the text."""

    pieces: list[Piece]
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
    kind: str | None = None
    # From the margins of the line's column, once those are known.
    indent: float = 0
    room: float = 0

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass
class Page:
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    has_picture: bool = False


def _words(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    words: list[list[_Glyph]] = []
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


def _is_label(word: list[_Glyph], gap: float, usual_gap: float) -> bool:
    text = "".join(glyph.text for glyph in word)
    is_tabbed = gap > max(_TAB_GAP * word[0].size, 1.3 * usual_gap)
    return bool(_BULLET.fullmatch(text) or (is_tabbed and _ITEM_LABEL.fullmatch(text)))


def _line(glyphs: list[_Glyph], page: int) -> Line | None:
    words = _words(glyphs)
    if not words:
        return None
    gaps = [after[0].left - before[-1].right for before, after in pairwise(words[:3])]
    opens_item = bool(gaps) and _is_label(words[0], gaps[0], gaps[1] if gaps[1:] else 0)
    words = words[opens_item:]
    inked = [glyph for word in words for glyph in word]
    size = Counter(glyph.size for glyph in inked).most_common(1)[0][0]
    y = next(glyph.y for glyph in inked if glyph.size == size)
    fonts = Counter(glyph.font for glyph in inked)
    monospaced = set(filter(_MONOSPACED.search, fonts))
    styled = [
        (glyph.y > y + 0.15 * size and glyph.size < 0.9 * size, glyph.font in monospaced, text)
        for word in words
        for glyph in word
        for text in [glyph.text + " " * (glyph is word[-1] and word is not words[-1])]
    ]
    pieces = [
        Piece("".join(item[2] for item in run).translate(_LIGATURES), *style)
        for style, run in groupby(styled, key=lambda item: item[:2])
    ]
    return Line(
        pieces,
        text="".join(piece.text for piece in pieces if not piece.raised).strip(),
        left=inked[0].left,
        right=inked[-1].right,
        y=y,
        size=size,
        page=page,
        first_word_width=words[0][-1].right - words[0][0].left,
        bold=all(map(_BOLD.search, fonts)),
        ends_in_space=glyphs[-1].text.isspace(),
        opens_item=opens_item,
    )


class _Collector(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.pages: list[Page] = []
        self._glyphs: list[_Glyph] = []
        self._characters = 0
        self._letter_spacing = 0.0
        self._dot: tuple[float, float] | None = None
        self._outer_matrices: list[Matrix | None] = []

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        left, bottom, right, top = apply_matrix_rect(ctm, page.mediabox)
        self.pages.append(Page(right - left, top - bottom))

    def end_page(self, page: PDFPage) -> None:
        self._end_line()

    def begin_figure(self, *_: Any) -> None:
        self._outer_matrices.append(self.ctm)

    def end_figure(self, name: str) -> None:
        # pdfminer leaves a form's matrix in force for the text after it.
        self.ctm = self._outer_matrices.pop()

    def render_image(self, *_: Any) -> None:
        self.pages[-1].has_picture = True

    def paint_path(
        self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]
    ) -> None:
        corners = [step[-2:] for step in path if len(step) > 2]
        if not self.ctm or not 2 <= len(corners) <= _MOST_CORNERS:
            return
        xs, ys = zip(*(apply_matrix_pt(self.ctm, corner) for corner in corners), strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        if height < 2 and width > 30:
            self.pages[-1].rules.append(Rule(min(xs), max(xs), ys[0]))
        elif 2 < width < 7 and abs(width - height) < 1:
            # Browsers draw a list's bullet as a shape, just before its text.
            self._end_line()
            self._dot = max(xs), min(ys)

    def render_string(self, textstate: Any, *rest: Any) -> None:
        self._letter_spacing = textstate.charspace
        super().render_string(textstate, *rest)

    def render_char(
        self,
        matrix: Matrix,
        font: PDFFont,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        *_: Any,
    ) -> float:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = UNKNOWN
        self._characters += len(text)
        check_characters(self._characters)
        advance = font.char_width(cid) * fontsize * scaling
        across, slope, _skew, up, x, y = matrix
        size = round(abs(up * fontsize), 1)
        # Slanted or upright on the page, it is a watermark, a stamp or an axis label.
        if text and size and abs(slope) < 0.1 * abs(across):
            # Wide letter spacing is some programs' way to write a space.
            spacing = self._letter_spacing if self._letter_spacing < 0.2 * fontsize else 0
            right = x + (advance + spacing) * across
            self._add(_Glyph(text, x, right, y + rise * up, size, str(font.fontname)))
        return advance

    def _add(self, glyph: _Glyph) -> None:
        if self._glyphs:
            last = self._glyphs[-1]
            em, gap = max(last.size, glyph.size), glyph.left - last.right
            widest = _STRETCHED_SPACE if last.text.isspace() else _CELL_GAP
            is_label = len(self._glyphs) == 1 and _BULLET.match(last.text)
            if (
                abs(glyph.y - last.y) > 0.6 * em
                or gap < -em
                or (gap > widest * em and not is_label)
            ):
                self._end_line()
            elif last.text in _ACCENTS and gap < -0.2 * em:
                # TeX draws an accent, and then the letter under it.
                letter = glyph.text.replace("ı", "i") + _ACCENTS[self._glyphs.pop().text]
                glyph = glyph._replace(text=unicodedata.normalize("NFC", letter))
        self._glyphs.append(glyph)

    def _end_line(self) -> None:
        if line := _line(self._glyphs, len(self.pages)):
            if self._dot:
                x, y = self._dot
                line.opens_item |= 0 < line.left - x < 2 * line.size and 0 < y - line.y < line.size
            self.pages[-1].lines.append(line)
            self._dot = None
        self._glyphs = []


def read_pages(pages: Iterable[PDFPage]) -> list[Page]:
    resources = PDFResourceManager()
    collector = _Collector(resources)
    interpreter = PDFPageInterpreter(resources, collector)
    for page in pages:
        interpreter.process_page(page)
    return collector.pages
