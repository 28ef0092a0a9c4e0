"""The glyphs that a PDF draws: their records, the text of their codes, and their repair.

A PDF may draw a letter twice, out of order, or apart from its accent.
"""

import re
import unicodedata
from bisect import bisect_right, insort
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.utils import Matrix, Rect

from diarize.text.formats.common.symbols import with_symbols
from diarize.text.formats.common.visibility import Colour, Invisible

# Replaces an invisible letter that still takes up space in its line.
BLANK = "\u2007"
# Each rotates the page so that text which runs right, up, left or down runs to the right.
ROTATIONS: tuple[Matrix, ...] = (
    (1, 0, 0, 1, 0, 0),
    (0, -1, 1, 0, 0, 0),
    (-1, 0, 0, -1, 0, 0),
    (0, 1, -1, 0, 0, 0),
)

Point = tuple[float, float]
Polygon = tuple[Point, ...]


class Glyph(NamedTuple):
    """A drawn character, in points. `y` is its baseline, upwards from the bottom of the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str


class PaintedGlyph(NamedTuple):
    """`glyph` lies on the page after `ROTATIONS[rotation]`, and `centre` on the unrotated page.

    `colour` is None where it is unknown, or where fill and outline differ.
    """

    glyph: Glyph
    rotation: int
    centre: Point
    colour: Colour | None
    invisible: Invisible | None


class Fill(NamedTuple):
    """A filled area, painted after the first `order` glyphs of its page.

    It is opaque where all `polygons` overlap: its own outline and the clipping paths. It has
    none if it may be translucent, or if one of those paths is too complex to follow.
    """

    bounds: Rect
    polygons: tuple[Polygon, ...]
    colour: Colour | None
    order: int


@dataclass
class PaintedPage:
    """All that a page's content paints, in order, whether or not it shows."""

    box: Rect
    glyphs: list[PaintedGlyph] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    # The bounds of simple paths, such as rules and bullets.
    shapes: list[Rect] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    filled_curves: int = 0


@dataclass
class VisiblePage:
    """What a reader sees of a page, rotated upright. `invisible` counts the other characters."""

    width: float
    height: float
    glyphs: list[Glyph]
    shapes: list[Rect]
    filled_curves: int
    picture_share: float
    invisible: Counter[Invisible]


UNKNOWN = "\ufffd"
_LIGATURES = {
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **{"\uf001": "fi", "\uf002": "fl"},
}
# Calibri's ligatures, as Windows's PDF printer misnames them.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft"}
# By their codes in TeX's two text encodings, for fonts that do not name them.
_TEX_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_TEX = dict([*enumerate(_TEX_LIGATURES, 11), *enumerate(_TEX_LIGATURES, 27)])
# What programs put in a font's Unicode map for a glyph that has no single character.
_NO_LETTER = re.compile("[\0-\x1f\ue000-\uf8ff\ufffd-\uffff]*")
_TEX_SIGNS = re.compile(r"CM(?:B?SY|MI|EX)|MS[AB]M|math|symbol", re.IGNORECASE)


def _named_ligature(font: PDFFont, cid: int) -> str | None:
    """The letters of a glyph that the font's encoding names as a ligature: "fi", "f_f_i"."""
    letters = without_ligatures(getattr(font, "cid2unicode", {}).get(cid, ""))
    return letters if len(letters) > 1 and letters.isalpha() else None


def text_of_code(font: PDFFont, cid: int) -> str:
    """The letters that `font` draws for a character code, or `UNKNOWN`."""
    try:
        text = font.to_unichr(cid)
    except PDFUnicodeNotDefined:
        has_no_ligatures = font.is_multibyte() or _TEX_SIGNS.search(str(font.fontname))
        return UNKNOWN if has_no_ligatures else _TEX.get(cid, UNKNOWN)
    if _NO_LETTER.fullmatch(text) and (ligature := _named_ligature(font, cid)):
        return ligature
    if text.isascii():
        return text.replace("\0", UNKNOWN)
    name = str(font.fontname).rpartition("+")[2]
    if text in _CALIBRI and name.startswith(("Calibri", "CIDFont")):
        return _CALIBRI[text]
    return _LIGATURES.get(text) or with_symbols(text, name) or ""


def without_ligatures(text: str) -> str:
    return "".join(_LIGATURES.get(character, character) for character in text)


_ACCENTS = {
    **dict(zip("`´ˆ^˜~¯ˉ", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304", strict=True)),
    **dict(zip("˘˙¨˚˝ˇ¸˛", "\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)),
    **{"΄": "\u0301", "΅": "\u0308\u0301"},
    **{chr(code): chr(code) for code in range(0x300, 0x330)},
}
_DOTLESS = str.maketrans("ıȷ", "ij")
_FARTHEST_COPY = 1.5  # points
_ROW = 4  # points


def without_copies(glyphs: list[Glyph]) -> list[Glyph]:
    """Drop letters that are drawn again with a small offset, to imitate bold type or a shadow."""
    kept: list[Glyph] = []
    # By height and then by letter, the left edges in order.
    lefts: defaultdict[tuple[int, str], list[float]] = defaultdict(list)
    for glyph in glyphs:
        reach, height = min(_FARTHEST_COPY, 0.45 * (glyph.right - glyph.left)), round(glyph.y)
        for near in (height - 1, height, height + 1):
            others = lefts.get((near, glyph.text), ())
            at = bisect_right(others, glyph.left - reach)
            if at < len(others) and others[at] < glyph.left + reach:
                break
        else:
            insort(lefts[height, glyph.text], glyph.left)
            kept.append(glyph)
    return kept


def in_line_order(glyphs: list[Glyph]) -> list[Glyph]:
    """Sort each line from left to right, since some programs draw it font by font."""
    ordered: list[Glyph] = []
    for _, group in groupby(glyphs, lambda glyph: round(glyph.y)):
        line = list(group)
        if any(after.left < before.left - before.size / 2 for before, after in pairwise(line)):
            line.sort(key=lambda glyph: glyph.left)
        ordered += line
    return ordered


def with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Join each separately drawn accent to the letter that it stands over or under."""
    accents = [index for index, glyph in enumerate(glyphs) if glyph.text in _ACCENTS]
    if not accents:
        return glyphs
    rows: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for index, glyph in enumerate(glyphs):
        if glyph.text[0].isalpha() and glyph.text not in _ACCENTS:
            rows[int(glyph.y // _ROW)].append((glyph.left, index))
    for row in rows.values():
        row.sort()
    result: list[Glyph | None] = list(glyphs)
    for index in accents:
        accent = glyphs[index]
        # An accent without a width hangs over the letter before it.
        x = (accent.left + accent.right) / 2 - 0.15 * accent.size * (accent.left == accent.right)
        reach = min(0.5 * accent.size, 20)
        heights = range(int((accent.y - reach) // _ROW), int((accent.y + reach) // _ROW) + 1)
        bases = [
            row[at - 1][1]
            for height in heights
            if (at := bisect_right(row := rows.get(height, []), (x, 0)))
            and x < glyphs[row[at - 1][1]].right
        ]
        base = min(bases, key=lambda other: abs(glyphs[other].y - accent.y), default=None)
        if base is not None and (letter := result[base]) and abs(letter.y - accent.y) <= reach:
            text = letter.text.translate(_DOTLESS) + _ACCENTS[accent.text]
            result[base] = letter._replace(text=unicodedata.normalize("NFC", text))
            result[index] = None
    return list(filter(None, result))
