"""Which of a page's painted glyphs a reader can see, and which way up the page is read."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from pdfminer.utils import Rect, apply_matrix_rect

from diarize.text.formats.common.visibility import WHITE, Invisible, blends
from diarize.text.formats.pdf.glyphs import (
    BLANK,
    ROTATIONS,
    Fill,
    Glyph,
    PaintedGlyph,
    PaintedPage,
    Point,
    Polygon,
    VisiblePage,
)

# Only the largest so many are tested on a page, since each is compared with every glyph.
_MOST_FILLS = 500
# In ems. A shape must reach this far above and below a letter's centre, unlike a strike-through.
_HALF_HEIGHT = 0.25


def _area(fill: Fill) -> float:
    left, bottom, right, top = fill.bounds
    return (right - left) * (top - bottom)


def _inside(polygon: Polygon, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The even-odd test, for points of shape (n, 2)."""
    x, y = points.T
    inside = np.zeros(len(points), dtype=bool)
    for (x0, y0), (x1, y1) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def _concealed_by_fills(page: PaintedPage) -> dict[int, Invisible]:
    """The indices of the glyphs that the page's fills make invisible, each with its cause."""
    if not page.glyphs or not any(fill.polygons for fill in page.fills):
        return {}
    is_complete = len(page.fills) <= _MOST_FILLS
    fills = page.fills if is_complete else heapq.nlargest(_MOST_FILLS, page.fills, key=_area)
    centres = np.array([painted.centre for painted in page.glyphs])
    reach = np.zeros_like(centres)
    for index, painted in enumerate(page.glyphs):
        reach[index, 1 - painted.rotation % 2] = _HALF_HEIGHT * painted.glyph.size
    covered = np.zeros(len(centres), dtype=bool)
    # For each glyph, the opaque fill directly behind it, or -1.
    behind = np.full(len(centres), -1)
    # A damaged file may place a glyph or a corner at infinity.
    with np.errstate(all="ignore"):
        for number, fill in enumerate(fills):
            in_bounds = (centres >= fill.bounds[:2]) & (centres <= fill.bounds[2:])
            near = np.flatnonzero(in_bounds.all(axis=1))
            behind[near[near >= fill.order]] = -1
            if not fill.polygons or not near.size:
                continue
            for polygon in fill.polygons:
                near = near[_inside(polygon, centres[near] + reach[near])]
                near = near[_inside(polygon, centres[near] - reach[near])]
            covered[near[near < fill.order]] = True
            behind[near[near >= fill.order]] = number
    blended = [
        index
        for index, number in enumerate(behind.tolist())
        if is_complete and number >= 0 and blends(page.glyphs[index].colour, fills[number].colour)
    ]
    causes = dict.fromkeys(blended, Invisible.BLENDED)
    return causes | dict.fromkeys(np.flatnonzero(covered).tolist(), Invisible.COVERED)


# Text across the main direction is a stamp or an axis label, unless it has this many long lines.
_FEWEST_ROTATED_LINES = 3
_LONG_LINE = 30  # characters


def _may_lie_in(areas: list[Rect], point: Point) -> bool:
    """Whether `point` is in an area. True if there are too many to test, so no text is lost."""
    x, y = point
    return len(areas) > _MOST_FILLS or any(
        left <= x <= right and bottom <= y <= top for left, bottom, right, top in areas
    )


def _judged_on_backgrounds(page: PaintedPage) -> Iterator[PaintedGlyph]:
    """The glyphs, with `invisible` corrected for the shapes and pictures in the same place."""
    concealed = _concealed_by_fills(page)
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
    """Drop invisible copies of visible letters, as in embossed type, which need no note."""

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
    """Whether a glyph lies off the page and does not continue an overlong line."""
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
