"""A text cut into paragraphs, and those into spans that are each marked in one way."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from diarize.records import Evidence
from diarize.report.excerpts import Excerpt, from_to
from diarize.spans import SetAside, Span
from diarize.text.places import places

_LINE = re.compile(r"\S[^\n\r\v\f\x85\u2028\u2029]*")


class CountedSpan(NamedTuple):
    """A piece of text that lies in the same occurrences of evidence throughout.

    A reason is a piece of evidence, known by its number in `Reasons`.

    Attributes:
        reasons: Those with an occurrence that holds it.
        firsts: Those whose first occurrence starts here.
        ends: Those with an occurrence that ends here.
    """

    text: str
    reasons: tuple[int, ...] = ()
    firsts: tuple[int, ...] = ()
    ends: tuple[int, ...] = ()


class Reasons:
    """A page's evidence that has occurrences to mark. `numbers` counts it from 1."""

    def __init__(self, evidence: Iterable[Evidence] = ()) -> None:
        counted = dict.fromkeys(piece for piece in evidence if piece.spans)
        self.numbers = {piece: number for number, piece in enumerate(counted, 1)}
        self._firsts = {number: piece.spans[0].start for piece, number in self.numbers.items()}
        self._opened: dict[int, list[int]] = {}
        self._closed: dict[int, list[int]] = {}
        for piece, number in self.numbers.items():
            for start, end in piece.spans:
                self._opened.setdefault(start, []).append(number)
                self._closed.setdefault(end, []).append(number)
        self._edges = sorted({0, *self._opened, *self._closed})
        # For each edge, the reasons that count the text from there to the next.
        self._holding: list[tuple[int, ...]] = []
        holding = set[int]()
        for edge in self._edges:
            holding = holding - {*self._closed.get(edge, ())} | {*self._opened.get(edge, ())}
            self._holding.append(tuple(sorted(holding)))

    def cut(self, text: str, start: int, end: int) -> list[CountedSpan]:
        """`text[start:end]`, cut at the edges of the occurrences."""
        low, high = bisect_right(self._edges, start), bisect_left(self._edges, end)
        return [
            CountedSpan(
                text[first:last],
                self._holding[edge],
                tuple(n for n in self._opened.get(first, ()) if self._firsts[n] == first),
                tuple(self._closed.get(last, ())),
            )
            for edge, (first, last) in enumerate(
                pairwise([start, *self._edges[low:high], end]), low - 1
            )
        ]


class MarkedSpan(NamedTuple):
    """Text that is marked in one way. `opens` and `closes` are true at its excerpt's two ends."""

    text: str
    excerpt: int | None
    opens: bool
    closes: bool
    aside: str | None
    counted: Sequence[CountedSpan]


class MarkedParagraph(NamedTuple):
    """A paragraph's spans. `place` is empty where it is that of the paragraph before."""

    place: str
    runs: list[MarkedSpan]


class Quotation(NamedTuple):
    """Quoted paragraphs. Each is a list of its parts, with whether that part is marked."""

    place: str
    paragraphs: list[list[tuple[str, bool]]]


def _paragraph_spans(text: str) -> list[tuple[str, Span]]:
    lines = [Span(*match.span()) for match in _LINE.finditer(text)]
    found: list[tuple[str, Span]] = []
    previous = ""
    for place, line in zip(places(text, (line.start for line in lines)), lines, strict=True):
        if place == previous and place.startswith("paragraph"):
            found[-1] = place, Span(found[-1][1].start, line.end)
        else:
            found.append(("" if place == previous else place, line))
        previous = place
    return found


def _holder(spans: Sequence[Span | SetAside], offset: int) -> int | None:
    index = bisect_right(spans, offset, key=lambda span: span.start) - 1
    return index if index >= 0 and offset < spans[index].end else None


def paragraphs(
    text: str,
    excerpts: Sequence[Excerpt],
    set_aside: Sequence[SetAside],
    reasons: Reasons | None = None,
) -> Iterator[MarkedParagraph]:
    """Every visible character of the text once, in order."""
    pieces = [piece for excerpt in excerpts for piece in excerpt.pieces]
    owners = [index for index, excerpt in enumerate(excerpts) for _ in excerpt.pieces]
    edges = sorted(
        {edge for span in [*pieces, *(Span(a, b) for a, b, _ in set_aside)] for edge in span}
    )
    ends = [piece.start + len(text[piece.start : piece.end].rstrip()) for piece in pieces]
    last_ends = dict(zip(owners, ends, strict=True))
    opened, reasons = set(), reasons or Reasons()
    for place, (start, end) in _paragraph_spans(text):
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        runs = []
        for first, last in pairwise([start, *inside, end]):
            piece, aside = _holder(pieces, first), _holder(set_aside, first)
            owner = None if piece is None else owners[piece]
            opens = owner is not None and owner not in opened and not text[first:last].isspace()
            if opens:
                opened.add(owner)
            closes = owner is not None and first < last_ends[owner] <= last
            kind = None if aside is None else set_aside[aside].kind
            counted = reasons.cut(text, first, last)
            runs.append(MarkedSpan(text[first:last], owner, opens, closes, kind, counted))
        yield MarkedParagraph(place, runs)


def quotation(text: str, span: Span, marked: Sequence[Span]) -> Quotation:
    """A span of the text in its paragraphs. `marked` is in order and without overlap."""
    edges, found, place, covered = sorted({edge for own in marked for edge in own}), [], "", []
    for label, paragraph in _paragraph_spans(text):
        place = label or place
        if (start := max(paragraph.start, span.start)) < (end := min(paragraph.end, span.end)):
            inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            parts = pairwise([start, *inside, end])
            found.append([(text[a:b], _holder(marked, a) is not None) for a, b in parts])
            covered.append(place)
    return Quotation(from_to(covered[0], covered[-1]), found)
