"""Which of a page's painted glyphs a reader can see, and which way up the page is read."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from pdfminer.utils import Rect, apply_matrix_rect

from diarize.text.formats.common.visibility import WHITE, Invisible, blends
from diarize.text.formats.pdf.fills import MOST_FILLS, concealed_by_fills
from diarize.text.formats.pdf.glyphs import (
    BLANK,
    ROTATIONS,
    Glyph,
    PaintedGlyph,
    PaintedPage,
    Point,
    VisiblePage,
)

# Text across the main direction is a stamp or an axis label, unless it has this many long lines.
_FEWEST_ROTATED_LINES = 3
_LONG_LINE = 30  # characters


def _may_lie_in(areas: list[Rect], point: Point) -> bool:
    """True without a test where there are too many areas, so that no visible text is lost."""
    x, y = point
    return len(areas) > MOST_FILLS or any(
        left <= x <= right and bottom <= y <= top for left, bottom, right, top in areas
    )


def _judged_on_backgrounds(page: PaintedPage) -> Iterator[PaintedGlyph]:
    """The glyphs, with `invisible` corrected for the shapes and pictures in the same place."""
    concealed = concealed_by_fills(page)
    coloured = [fill.bounds for fill in page.fills if not blends(fill.colour, WHITE)]
    for index, painted in enumerate(page.glyphs):
        cause = painted.invisible
        if cause is Invisible.BLENDED and _may_lie_in(coloured, painted.centre):
            cause = None
        cause = cause or concealed.get(index)
        # Invisible letters in the place of a picture are what OCR read in a scan.
        if cause and (painted.glyph.text.isspace() or _may_lie_in(page.pictures, painted.centre)):
            cause = None
        yield painted if cause is painted.invisible else painted._replace(invisible=cause)


def _without_invisible_copies(glyphs: list[PaintedGlyph]) -> list[PaintedGlyph]:
    """An invisible copy of a letter that shows, as in embossed type, is not worth a note."""

    def place(glyph: Glyph, x: int = 0, y: int = 0) -> tuple[str, int, int]:
        return glyph.text, round(glyph.left) + x, round(glyph.y) + y

    if not any(painted.invisible for painted in glyphs):
        return glyphs
    shown = {place(painted.glyph) for painted in glyphs if not painted.invisible}
    steps = list(product((-1, 0, 1), repeat=2))
    return [
        painted
        for painted in glyphs
        if not painted.invisible or shown.isdisjoint(place(painted.glyph, *step) for step in steps)
    ]


def _is_off_page(painted: PaintedGlyph, box: Rect, before: list[Glyph]) -> bool:
    """False for the end of a line that is too long for the page, which is still read."""
    if _may_lie_in([box], painted.centre):
        return False
    glyph = painted.glyph
    return not any(
        last.y == glyph.y and abs(glyph.left - last.right) < glyph.size for last in before[-1:]
    )


def _has_long_lines(glyphs: list[Glyph]) -> bool:
    lengths = Counter(round(glyph.y) for glyph in glyphs)
    return sum(length >= _LONG_LINE for length in lengths.values()) >= _FEWEST_ROTATED_LINES


def _moved(glyphs: list[Glyph], x: float, y: float) -> list[Glyph]:
    return [g._replace(left=g.left + x, right=g.right + x, y=g.y + y) for g in glyphs]


def visible_page(page: PaintedPage) -> VisiblePage:
    """Leave out what cannot be seen, and rotate the page so that most of its text is upright."""
    invisible: Counter[Invisible] = Counter()
    by_rotation: list[list[Glyph]] = [[] for _ in ROTATIONS]
    for painted in _without_invisible_copies(list(_judged_on_backgrounds(page))):
        glyph, kept = painted.glyph, by_rotation[painted.rotation]
        cause = Invisible.HIDDEN if _is_off_page(painted, page.box, kept) else painted.invisible
        if not cause:
            kept.append(glyph)
            continue
        invisible[cause] += len(glyph.text.strip())
        if cause in (Invisible.BLENDED, Invisible.COVERED):
            kept.append(glyph._replace(text=BLANK))
    main = max(range(len(ROTATIONS)), key=lambda rotation: len(by_rotation[rotation]))
    glyphs: list[Glyph] = []
    for rotation, kept in enumerate(by_rotation):
        if rotation == main or _has_long_lines(kept):
            x, y, _, _ = apply_matrix_rect(ROTATIONS[rotation], page.box)
            glyphs += _moved(kept, -x, -y) if x or y else kept
    left, bottom, right, top = apply_matrix_rect(ROTATIONS[main], page.box)
    upright = (*ROTATIONS[main][:4], -left, -bottom)
    picture_area = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in page.pictures)
    return VisiblePage(
        width=right - left,
        height=top - bottom,
        glyphs=glyphs,
        shapes=[apply_matrix_rect(upright, shape) for shape in page.shapes],
        filled_curves=page.filled_curves,
        picture_share=picture_area / max((right - left) * (top - bottom), 1),
        invisible=+invisible,
    )
