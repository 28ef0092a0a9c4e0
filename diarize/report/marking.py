"""A text cut into paragraphs, and those into spans that are each marked in one way."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from diarize.report.excerpts import Excerpt
from diarize.spans import SetAside, Span
from diarize.text.places import places

_LINE = re.compile(r"\S[^\n\r\v\f\x85\u2028\u2029]*")


class MarkedSpan(NamedTuple):
    """`excerpt` is an index. `opens` and `closes` are true at that excerpt's two ends."""

    text: str
    excerpt: int | None
    opens: bool
    closes: bool
    aside: str | None


class MarkedParagraph(NamedTuple):
    """`place` is empty where it is that of the paragraph before, as on one page."""

    place: str
    runs: list[MarkedSpan]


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
    text: str, excerpts: Sequence[Excerpt], set_aside: Sequence[SetAside]
) -> Iterator[MarkedParagraph]:
    """Every visible character of the text once, in order."""
    pieces = [piece for excerpt in excerpts for piece in excerpt.pieces]
    owners = [index for index, excerpt in enumerate(excerpts) for _ in excerpt.pieces]
    edges = sorted(
        {edge for span in [*pieces, *(Span(a, b) for a, b, _ in set_aside)] for edge in span}
    )
    ends = [piece.start + len(text[piece.start : piece.end].rstrip()) for piece in pieces]
    last_ends = dict(zip(owners, ends, strict=True))
    opened = set()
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
            runs.append(MarkedSpan(text[first:last], owner, opens, closes, kind))
        yield MarkedParagraph(place, runs)
