"""The numbers in the margin of a manuscript whose lines are numbered."""

from collections import Counter, defaultdict
from itertools import pairwise

from diarize.text.formats.pdf.glyphs import Glyph

GlyphWord = list[Glyph]

_FEWEST_NUMBERS = 3
_STEPS = (1, 2, 3, 4, 5, 10)
_MOST_DIGITS = 5


def _number(word: GlyphWord) -> int | None:
    if len(word) > _MOST_DIGITS:
        return None
    text = "".join(glyph.text for glyph in word)
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else None


def _strips(words: list[GlyphWord]) -> list[list[GlyphWord]]:
    """Group the words that stand above one another."""
    strips: list[list[GlyphWord]] = []
    right = float("-inf")
    for word in sorted(words, key=lambda word: word[0].left):
        if word[0].left > right:
            strips.append([])
        strips[-1].append(word)
        right = max(right, word[-1].right)
    return strips


class LineNumbers:
    """Finds line numbers page by page. A page with only a few must continue the page before."""

    def __init__(self) -> None:
        self._next: set[int] = set()

    def find(self, rows: list[list[GlyphWord]]) -> set[Glyph]:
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
