"""Drop capitals."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator

from diarize.text.formats.pdf.lines import DROP_CAPITAL, INITIAL, Page, PdfLine

_WORD = re.compile(r"[^\W\d_]+")
_MOST_BESIDE = 20  # lines


def _capitals(lines: list[PdfLine]) -> Iterator[tuple[PdfLine, list[PdfLine]]]:
    """Each large initial with the lines beside it, from the lowest up."""
    by_height = sorted(lines, key=lambda line: line.y)
    for capital in (line for line in lines if INITIAL.fullmatch(line.text)):
        first = bisect_left(by_height, capital.y - 0.45 * capital.size, key=lambda line: line.y)
        last = bisect_right(by_height, capital.y + 0.8 * capital.size, key=lambda line: line.y)
        if beside := [
            line
            for line in by_height[first : min(last, first + _MOST_BESIDE)]
            if capital.size > DROP_CAPITAL * line.size
            and -0.5 * line.size < line.left - capital.right < 1.5 * line.size
        ]:
            yield capital, beside


def _is_word(capital: PdfLine, beside: list[PdfLine], words: Counter[str]) -> bool:
    """Whether an initial is a word, as "I" is, by the space after it or the other words."""
    top = beside[-1]
    if capital.ends_in_space or top.left > beside[0].left + 0.15 * top.size:
        return True
    letter, rest = capital.text[-1].lower(), "".join(_WORD.findall(top.text.lower())[:1])
    return words[letter] > 0 and words[rest] > 1 and not words[letter + rest]


def join_drop_capitals(pages: list[Page]) -> None:
    """Put each large initial before the highest line beside it, and undo those lines' indent."""
    found = [pair for page in pages for pair in _capitals(page.lines)]
    if not found:
        return
    capitals = {capital for capital, _ in found}
    text = " ".join(line.text for page in pages for line in page.lines if line not in capitals)
    words = Counter(word.strip('.,;:?!"“”()') for word in text.lower().split())
    for capital, beside in found:
        top, initial = beside[-1], capital.text + " " * _is_word(capital, beside, words)
        top.pieces[0] = top.pieces[0]._replace(text=initial + top.pieces[0].text)
        top.text = initial + top.text
        for line in beside:
            line.left = capital.left
    for page in pages:
        page.lines = [line for line in page.lines if line not in capitals]
