"""What a PDF draws on each page, turned upright, and which of it can be seen."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, resolve1
from pdfminer.psparser import PSLiteral, literal_name
from pdfminer.utils import Matrix, Rect, apply_matrix_pt, apply_matrix_rect, decode_text

from diarize.text.formats.common.symbols import with_symbols
from diarize.text.formats.common.visibility import LARGEST_TINY, WHITE, Colour, Unseen, blends
from diarize.text.formats.limits import check_characters

UNKNOWN = "\ufffd"
# Stands for a white letter, which takes up room in its line.
BLANK = "\u2007"
_LIGATURES = {
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **{"\uf001": "fi", "\uf002": "fl"},
}
# Calibri's ligatures, as Windows's PDF printer misnames them.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft"}
# By their codes in TeX's two text encodings, for fonts that do not name them.
_TEX_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_TEX = dict([*enumerate(_TEX_LIGATURES, 11), *enumerate(_TEX_LIGATURES, 27)])
_TEX_SIGNS = re.compile(r"CM(?:B?SY|MI|EX)|MS[AB]M|math|symbol", re.IGNORECASE)
# Each turns the page so that text which runs right, up, left or down runs to the right.
_TURNS: tuple[Matrix, ...] = (
    (1, 0, 0, 1, 0, 0),
    (0, -1, 1, 0, 0, 0),
    (-1, 0, 0, -1, 0, 0),
    (0, 1, -1, 0, 0, 0),
)
_NOT_PAINTED, _ONLY_STROKED = (3, 7), (1, 5)  # text rendering modes
_LETTER_HEIGHT = 792  # points
_MOST_CORNERS = 20
_MOST_AREAS = 500
_LONGEST_REPLACEMENT = 40  # characters
# Text across the main direction is a stamp or an axis label, unless it has this many long lines.
_TURNED_LINES, _LONG_LINE = 3, 30


class Glyph(NamedTuple):
    """`y` is the baseline, upwards from the page's foot."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str


@dataclass
class Drawing:
    """One page. `shapes` are the bounds of simple paths; `outlines` counts the others."""

    width: float
    height: float
    glyphs: list[Glyph] = field(default_factory=list)
    shapes: list[Rect] = field(default_factory=list)
    outlines: int = 0
    picture_share: float = 0
    unseen: Counter[Unseen] = field(default_factory=Counter)


class _Drawn(NamedTuple):
    """`glyph` lies on the page as `_TURNS[turn]` turns it, and `centre` on the page as it is."""

    glyph: Glyph
    turn: int
    centre: tuple[float, float]
    unseen: Unseen | None


def _colour(space: Any, colour: Any) -> Colour | None:
    """None for patterns and inks, whose numbers are no colour."""
    if space.name not in ("DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased"):
        return None
    match colour:
        case int() | float():
            return colour, colour, colour
        case (red, green, blue):
            return red, green, blue
        case (cyan, magenta, yellow, black):
            return 1 - cyan - black, 1 - magenta - black, 1 - yellow - black
    return None


def _covers(areas: list[Rect], x: float, y: float) -> bool:
    if len(areas) > _MOST_AREAS:
        return True
    return any(left <= x <= right and foot <= y <= top for left, foot, right, top in areas)


def _letters(font: PDFFont, cid: int) -> str:
    try:
        text = font.to_unichr(cid)
    except PDFUnicodeNotDefined:
        has_no_ligatures = font.is_multibyte() or _TEX_SIGNS.search(str(font.fontname))
        return UNKNOWN if has_no_ligatures else _TEX.get(cid, UNKNOWN)
    if text.isascii():
        return text.replace("\0", UNKNOWN)
    name = str(font.fontname).rpartition("+")[2]
    if text in _CALIBRI and name.startswith(("Calibri", "CIDFont")):
        return _CALIBRI[text]
    return _LIGATURES.get(text) or with_symbols(text, name) or ""


def _reads_on(seen: list[Glyph], glyph: Glyph) -> bool:
    return any(
        last.y == glyph.y and abs(glyph.left - last.right) < glyph.size for last in seen[-1:]
    )


def _has_long_lines(glyphs: list[Glyph]) -> bool:
    lengths = Counter(round(glyph.y) for glyph in glyphs)
    return sum(length >= _LONG_LINE for length in lengths.values()) >= _TURNED_LINES


class _Collector(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.is_transparent = False
        self._characters = 0
        self._letter_spacing = 0.0
        self._unseen: Unseen | None = None
        self._outer_states: list[tuple[Matrix | None, bool]] = []

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self.is_transparent = False
        self._box = left, foot, right, top = apply_matrix_rect(ctm, page.mediabox)
        self._tiny = LARGEST_TINY * min(1, max(right - left, top - foot) / _LETTER_HEIGHT)
        self._drawn: list[_Drawn] = []
        self._shapes: list[Rect] = []
        self._pictures: list[Rect] = []
        self._painted: list[Rect] = []
        self._outlines = 0
        self._tags: list[tuple[int, str]] = []

    def begin_figure(self, *_: Any) -> None:
        self._outer_states.append((self.ctm, self.is_transparent))

    def end_figure(self, name: str) -> None:
        # pdfminer leaves a form's matrix in force for the text after it.
        self.ctm, self.is_transparent = self._outer_states.pop()

    def begin_tag(self, tag: PSLiteral, props: Any = None) -> None:
        actual = resolve1(props.get("ActualText")) if isinstance(props, dict) else None
        text = decode_text(actual) if isinstance(actual, bytes) else ""
        self._tags.append((len(self._drawn), text))

    def end_tag(self) -> None:
        """A span may say which letters its glyphs stand for, as with a ligature."""
        first, text = self._tags.pop() if self._tags else (0, "")
        if not text or not 0 < len(self._drawn) - first <= _LONGEST_REPLACEMENT:
            return
        covered = self._drawn[first:]
        glyphs = [drawn.glyph for drawn in covered]
        is_one_word = len(text.split()) == 1 and all(a.left <= b.right for a, b in pairwise(glyphs))
        if is_one_word and len(text) <= 3 * len(glyphs) + 2:
            letters = "".join(_LIGATURES.get(sign, sign) for sign in text)
            glyph = glyphs[0]._replace(text=letters, right=max(g.right for g in glyphs))
            self._drawn[first:] = [covered[0]._replace(glyph=glyph)]

    def render_image(self, *_: Any) -> None:
        if self.ctm:
            self._pictures.append(apply_matrix_rect(self.ctm, (0, 0, 1, 1)))

    def paint_shading(self) -> None:
        self._painted.append(self._box)

    def paint_path(
        self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]
    ) -> None:
        corners = [step[-2:] for step in path if len(step) > 2]
        if not self.ctm or len(corners) < 2:
            return
        xs, ys = zip(*(apply_matrix_pt(self.ctm, corner) for corner in corners), strict=True)
        bounds = min(xs), min(ys), max(xs), max(ys)
        if len(corners) <= _MOST_CORNERS:
            self._shapes.append(bounds)
        self._outlines += fill * sum(step[0] in "cvy" for step in path)
        if fill and not blends(_colour(graphicstate.ncs, graphicstate.ncolor), WHITE):
            self._painted.append(bounds)

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        self._letter_spacing = textstate.charspace
        fill = _colour(graphicstate.ncs, graphicstate.ncolor)
        stroke = _colour(graphicstate.scs, graphicstate.scolor)
        colours = [fill] * (textstate.render not in _ONLY_STROKED)
        colours += [stroke] * (textstate.render % 4 in (1, 2))
        self._unseen = None
        if textstate.render in _NOT_PAINTED or self.is_transparent:
            self._unseen = Unseen.HIDDEN
        elif all(blends(colour, WHITE) for colour in colours):
            self._unseen = Unseen.BLENDED
        super().render_string(textstate, seq, ncs, graphicstate)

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
        text = _letters(font, cid)
        self._characters += len(text)
        check_characters(self._characters)
        advance = font.char_width(cid) * fontsize * scaling
        a, b, c, d, x, y = matrix
        sign = -1 if fontsize * scaling < 0 else 1
        turn = (0 if a * sign > 0 else 2) if abs(a) >= abs(b) else (1 if b * sign > 0 else 3)
        across, slope, up = (a, b, d) if turn % 2 == 0 else (b, a, c)
        size = round(abs(up * fontsize), 1)
        # Slanted on the page, it is a watermark or a stamp.
        if text and size and abs(slope) < 0.1 * abs(across):
            # Wide letter spacing is some programs' way to write a space.
            spacing = self._letter_spacing if self._letter_spacing < 0.2 * fontsize else 0
            width = abs(across) * (abs(advance) + spacing)
            left, base = apply_matrix_pt(_TURNS[turn], (x + rise * c, y + rise * d))
            centre = x + (a * advance + c * fontsize) / 3, y + (b * advance + d * fontsize) / 3
            # A bitmap font has a scale of its own, which only the widths show.
            is_tiny = max(size, width) <= self._tiny
            glyph = Glyph(text, left, left + width, base, size, str(font.fontname))
            self._drawn.append(
                _Drawn(glyph, turn, centre, Unseen.TINY if is_tiny else self._unseen)
            )
        return advance

    def _why_unseen(self, drawn: _Drawn, seen: list[Glyph]) -> Unseen | None:
        (x, y), (left, foot, right, top) = drawn.centre, self._box
        # A line that is too long for the page is read to its end.
        if not (left <= x <= right and foot <= y <= top) and not _reads_on(seen, drawn.glyph):
            return Unseen.HIDDEN
        # Over a picture, unpainted letters are what OCR read in a scan.
        if not drawn.unseen or drawn.glyph.text.isspace() or _covers(self._pictures, *drawn.centre):
            return None
        is_on_colour = drawn.unseen is Unseen.BLENDED and _covers(self._painted, *drawn.centre)
        return None if is_on_colour else drawn.unseen

    def drawing(self) -> Drawing:
        """The page that was drawn last."""
        unseen: Counter[Unseen] = Counter()
        seen: list[list[Glyph]] = [[] for _ in _TURNS]
        for drawn in _without_copies(self._drawn):
            glyph = drawn.glyph
            if cause := self._why_unseen(drawn, seen[drawn.turn]):
                unseen[cause] += len(glyph.text.strip())
                if cause is not Unseen.BLENDED:
                    continue
                glyph = glyph._replace(text=BLANK)
            seen[drawn.turn].append(glyph)
        main = max(range(len(_TURNS)), key=lambda turn: len(seen[turn]))
        left, foot, right, top = apply_matrix_rect(_TURNS[main], self._box)
        page = Drawing(right - left, top - foot, outlines=self._outlines, unseen=+unseen)
        upright = (*_TURNS[main][:4], -left, -foot)
        page.shapes = [apply_matrix_rect(upright, shape) for shape in self._shapes]
        area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self._pictures)
        page.picture_share = area / max(page.width * page.height, 1)
        for turn, glyphs in enumerate(seen):
            if turn == main or _has_long_lines(glyphs):
                x, y, _, _ = apply_matrix_rect(_TURNS[turn], self._box)
                page.glyphs += _moved(glyphs, -x, -y) if x or y else glyphs
        return page


def _without_copies(drawn: list[_Drawn]) -> list[_Drawn]:
    """A white copy of a letter that shows, as in embossed type, hides nothing."""

    def place(glyph: Glyph, x: int = 0, y: int = 0) -> tuple[str, int, int]:
        return glyph.text, round(glyph.left) + x, round(glyph.y) + y

    if not any(item.unseen for item in drawn):
        return drawn
    shown = {place(item.glyph) for item in drawn if not item.unseen}
    steps = list(product((-1, 0, 1), repeat=2))
    return [
        item
        for item in drawn
        if not item.unseen or shown.isdisjoint(place(item.glyph, *step) for step in steps)
    ]


def _moved(glyphs: list[Glyph], x: float, y: float) -> list[Glyph]:
    return [g._replace(left=g.left + x, right=g.right + x, y=g.y + y) for g in glyphs]


class _Interpreter(PDFPageInterpreter):
    """Adds transparency, shadings and named properties, which pdfminer passes over."""

    device: _Collector

    def _resource(self, kind: str, name: Any) -> dict[str, Any]:
        return dict_value(dict_value((self.resources or {}).get(kind)).get(literal_name(name)))

    def get_current_state(self) -> Any:
        return super().get_current_state(), self.device.is_transparent

    def set_current_state(self, state: Any) -> None:
        super().set_current_state(state[0])
        self.device.is_transparent = state[1]

    def do_gs(self, name: Any) -> None:
        opacity = resolve1(self._resource("ExtGState", name).get("ca"))
        if isinstance(opacity, int | float):
            self.device.is_transparent = opacity < 0.1

    def do_sh(self, name: Any) -> None:
        self.device.paint_shading()

    def do_BDC(self, tag: Any, props: Any) -> None:
        is_named = isinstance(props, PSLiteral)
        super().do_BDC(tag, self._resource("Properties", props) if is_named else props)


def draw_pages(pages: Iterable[PDFPage]) -> Iterator[Drawing]:
    resources = PDFResourceManager()
    collector = _Collector(resources)
    interpreter = _Interpreter(resources, collector)
    for page in pages:
        interpreter.process_page(page)
        yield collector.drawing()
