"""Running a PDF's pages through pdfminer, and recording what they paint."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, resolve1
from pdfminer.psparser import PSLiteral, literal_name
from pdfminer.utils import (
    Matrix,
    Rect,
    apply_matrix_pt,
    apply_matrix_rect,
    decode_text,
    mult_matrix,
)

from diarize.text.formats.common.visibility import LARGEST_TINY, WHITE, Colour, Invisible, blends
from diarize.text.formats.limits import check_characters
from diarize.text.formats.pdf.glyphs import (
    ROTATIONS,
    Fill,
    Glyph,
    PaintedGlyph,
    PaintedPage,
    Polygon,
    text_of_code,
    without_ligatures,
)

_NOT_PAINTED, _ONLY_STROKED = (3, 7), (1, 5)  # text rendering modes
_LETTER_HEIGHT = 792  # points
_MOST_CORNERS = 20
_MOST_CLIPS = 8
_LONGEST_REPLACEMENT = 40  # characters
_TRANSPARENT, _OPAQUE = 0.1, 0.9  # opacities


class _PaintState(NamedTuple):
    """The part of the graphics state that pdfminer does not keep."""

    opacity: float = 1
    has_blend_mode: bool = False
    has_soft_mask: bool = False
    # None where a fill's opaque area is unknown: under a complex clip, or in a translucent form.
    clips: tuple[Polygon, ...] | None = ()
    in_form: bool = False

    @property
    def is_opaque(self) -> bool:
        return self.opacity >= _OPAQUE and not (self.has_blend_mode or self.has_soft_mask)

    def clipped(self, polygon: Polygon | None) -> "_PaintState":
        if self.clips is None or polygon is None or len(self.clips) >= _MOST_CLIPS:
            return self._replace(clips=None)
        return self._replace(clips=(*self.clips, polygon))


def _colour(space: Any, colour: Any) -> Colour | None:
    """The RGB colour, or None for a pattern or a spot colour."""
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


def _corners(path: Sequence[Any], ctm: Matrix) -> Polygon:
    """The end points of a path's lines and curves, on the page."""
    return tuple(apply_matrix_pt(ctm, step[-2:]) for step in path if len(step) > 2)


def _polygon(path: Sequence[Any], ctm: Matrix) -> Polygon | None:
    """The corners of a path that is one simple outline."""
    is_simple = len(path) <= _MOST_CORNERS and sum(step[0] == "m" for step in path) == 1
    return _corners(path, ctm) if is_simple else None


class _Recorder(PDFTextDevice):
    """The device that pdfminer paints on."""

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.state = _PaintState()
        self._characters = 0
        self._letter_spacing = 0.0
        self._text_colour: Colour | None = None
        self._invisible: Invisible | None = None
        self._outer_states: list[tuple[Matrix | None, _PaintState]] = []

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self.state = _PaintState()
        self.page = PaintedPage(apply_matrix_rect(ctm, page.mediabox))
        left, bottom, right, top = self.page.box
        self._tiny = LARGEST_TINY * min(1, max(right - left, top - bottom) / _LETTER_HEIGHT)
        self._tags: list[tuple[int, str]] = []

    def begin_figure(self, name: str, bbox: Rect, matrix: Matrix) -> None:
        self._outer_states.append((self.ctm, self.state))
        outline = None
        if self.ctm and self.state.is_opaque and len(bbox) == 4:
            left, bottom, right, top = map(resolve1, bbox)
            ctm = mult_matrix(matrix, self.ctm)
            corners = (left, bottom), (right, bottom), (right, top), (left, top)
            outline = tuple(apply_matrix_pt(ctm, corner) for corner in corners)
        self.state = self.state.clipped(outline)._replace(in_form=True)

    def end_figure(self, name: str) -> None:
        # pdfminer leaves a form's matrix in force for the text after it.
        self.ctm, self.state = self._outer_states.pop()

    def begin_tag(self, tag: PSLiteral, props: Any = None) -> None:
        actual = resolve1(props.get("ActualText")) if isinstance(props, dict) else None
        text = decode_text(actual) if isinstance(actual, bytes) else ""
        self._tags.append((len(self.page.glyphs), text))

    def end_tag(self) -> None:
        """Replace a span's glyphs by its `ActualText`, which spells out a ligature, for example."""
        first, text = self._tags.pop() if self._tags else (0, "")
        painted = self.page.glyphs
        if not text or not 0 < len(painted) - first <= _LONGEST_REPLACEMENT:
            return
        glyphs = [one.glyph for one in painted[first:]]
        is_one_word = len(text.split()) == 1 and all(a.left <= b.right for a, b in pairwise(glyphs))
        if is_one_word and len(text) <= 3 * len(glyphs) + 2:
            right = max(glyph.right for glyph in glyphs)
            glyph = glyphs[0]._replace(text=without_ligatures(text), right=right)
            painted[first:] = [painted[first]._replace(glyph=glyph)]

    def render_image(self, *_: Any) -> None:
        if self.ctm:
            self.page.pictures.append(apply_matrix_rect(self.ctm, (0, 0, 1, 1)))

    def paint_shading(self) -> None:
        self.page.fills.append(Fill(self.page.box, (), None, len(self.page.glyphs)))

    def paint_path(
        self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]
    ) -> None:
        if not self.ctm or len(corners := _corners(path, self.ctm)) < 2:
            return
        xs, ys = zip(*corners, strict=True)
        bounds = min(xs), min(ys), max(xs), max(ys)
        if len(corners) <= _MOST_CORNERS:
            self.page.shapes.append(bounds)
        if fill:
            self.page.filled_curves += sum(step[0] in "cvy" for step in path)
            colour = _colour(graphicstate.ncs, graphicstate.ncolor)
            outline = _polygon(path, self.ctm) if colour and self.state.is_opaque else None
            polygons = self.state.clipped(outline).clips or ()
            self.page.fills.append(Fill(bounds, polygons, colour, len(self.page.glyphs)))

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        self._letter_spacing = textstate.charspace
        colours = set()
        if textstate.render not in _ONLY_STROKED:
            colours.add(_colour(graphicstate.ncs, graphicstate.ncolor))
        if textstate.render % 4 in (1, 2):
            colours.add(_colour(graphicstate.scs, graphicstate.scolor))
        self._invisible = None
        if textstate.render in _NOT_PAINTED or self.state.opacity < _TRANSPARENT:
            self._invisible = Invisible.HIDDEN
        elif all(blends(colour, WHITE) for colour in colours):
            self._invisible = Invisible.BLENDED
        self._text_colour = colours.pop() if len(colours) == 1 else None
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
        text = text_of_code(font, cid)
        self._characters += len(text)
        check_characters(self._characters)
        advance = font.char_width(cid) * fontsize * scaling
        a, b, c, d, x, y = matrix
        sign = -1 if fontsize * scaling < 0 else 1
        rotation = (0 if a * sign > 0 else 2) if abs(a) >= abs(b) else (1 if b * sign > 0 else 3)
        across, slope, up = (a, b, d) if rotation % 2 == 0 else (b, a, c)
        size = round(abs(up * fontsize), 1)
        # Text that runs diagonally is a watermark or a stamp.
        if text and size and abs(slope) < 0.1 * abs(across):
            # Some programs write a space as wide letter spacing.
            spacing = self._letter_spacing if self._letter_spacing < 0.2 * fontsize else 0
            width = abs(across) * (abs(advance) + spacing)
            left, base = apply_matrix_pt(ROTATIONS[rotation], (x + rise * c, y + rise * d))
            centre = x + (a * advance + c * fontsize) / 3, y + (b * advance + d * fontsize) / 3
            # A bitmap font has a scale of its own, which only the widths show.
            invisible = Invisible.TINY if max(size, width) <= self._tiny else self._invisible
            glyph = Glyph(text, left, left + width, base, size, str(font.fontname))
            self.page.glyphs.append(
                PaintedGlyph(glyph, rotation, centre, self._text_colour, invisible)
            )
        return advance


class _Interpreter(PDFPageInterpreter):
    """Adds transparency, clipping, shadings and named properties, which pdfminer skips."""

    device: _Recorder

    def _resource(self, kind: str, name: Any) -> dict[str, Any]:
        return dict_value(dict_value((self.resources or {}).get(kind)).get(literal_name(name)))

    def init_state(self, ctm: Matrix) -> None:
        super().init_state(ctm)
        if self.device.state.in_form:
            # A form inherits its colour, which pdfminer would give as black.
            self.graphicstate.ncolor = None  # type: ignore[assignment]

    def get_current_state(self) -> Any:
        return super().get_current_state(), self.device.state

    def set_current_state(self, state: Any) -> None:
        super().set_current_state(state[0])
        self.device.state = state[1]

    def do_gs(self, name: Any) -> None:
        settings, state = self._resource("ExtGState", name), self.device.state
        if isinstance(opacity := resolve1(settings.get("ca")), int | float):
            state = state._replace(opacity=opacity)
        if "BM" in settings:
            mode = literal_name(resolve1(settings["BM"]))
            state = state._replace(has_blend_mode=mode not in ("Normal", "Compatible"))
        if "SMask" in settings:
            state = state._replace(has_soft_mask=isinstance(resolve1(settings["SMask"]), dict))
        self.device.state = state

    def do_W(self) -> None:
        self.device.state = self.device.state.clipped(_polygon(self.curpath, self.ctm))

    def do_W_a(self) -> None:
        self.do_W()

    def do_sh(self, name: Any) -> None:
        self.device.paint_shading()

    def do_BDC(self, tag: Any, props: Any) -> None:
        is_named = isinstance(props, PSLiteral)
        super().do_BDC(tag, self._resource("Properties", props) if is_named else props)


def paint_pages(pages: Iterable[PDFPage]) -> Iterator[PaintedPage]:
    resources = PDFResourceManager()
    recorder = _Recorder(resources)
    interpreter = _Interpreter(resources, recorder)
    for page in pages:
        interpreter.process_page(page)
        yield recorder.page
