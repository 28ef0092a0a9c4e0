"""Letters that a PDF draws twice, out of order, or apart from their accent."""

import unicodedata
from bisect import bisect_right, insort
from collections import defaultdict
from itertools import groupby, pairwise

from diarize.text.formats.pdf.glyphs import Glyph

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
