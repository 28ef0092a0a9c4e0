"""What a PDF draws on a page."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from pdfminer.utils import Matrix, Rect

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
