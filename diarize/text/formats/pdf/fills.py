"""Letters that are covered by a filled shape, or that have the colour of the one behind them."""

import heapq

import numpy as np
from numpy.typing import NDArray

from diarize.text.formats.common.visibility import Invisible, blends
from diarize.text.formats.pdf.glyphs import Fill, PaintedPage, Polygon

# Only the largest so many are tested on a page, since each is compared with every glyph.
MOST_FILLS = 500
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


def concealed_by_fills(page: PaintedPage) -> dict[int, Invisible]:
    """The indices of the glyphs that the page's fills make invisible, each with its cause."""
    if not page.glyphs or not any(fill.polygons for fill in page.fills):
        return {}
    is_complete = len(page.fills) <= MOST_FILLS
    fills = page.fills if is_complete else heapq.nlargest(MOST_FILLS, page.fills, key=_area)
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
