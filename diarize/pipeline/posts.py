"""Seams in a forum text: a post opens a line, unless the text has only one."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diarize.models.blend import LineScorer
from diarize.models.changes import decide, odds_of_any
from diarize.text.document import Document
from diarize.text.judged import LINE_BREAK
from diarize.text.words import has_letter

INSIDE_A_LINE = 0.001


def _reach(document: Document) -> range:
    """From the first judged sentence to the last, and on over neighbours that have no letters."""

    def is_letterless(index: int) -> bool:
        spans = document.sentences
        return 0 <= index < len(spans) and not has_letter(document.text[slice(*spans[index])])

    first, last = document.judged[0], document.judged[-1]
    while is_letterless(first - 1):
        first -= 1
    while is_letterless(last + 1):
        last += 1
    return range(first, last + 1)


def as_typed(document: Document) -> list[str]:
    """Every sentence with its typography, or "" if it is not to be read.

    One from which something is cut gives its prose alone.
    """
    asides, typed = document.set_aside, [""] * len(document.sentences)
    prose = dict(zip(document.judged, document.prose, strict=True))
    for index in _reach(document):
        start, end = document.sentences[index]
        following = bisect_right(asides, start, key=lambda aside: aside.end)
        is_cut = following < len(asides) and asides[following].start < end
        typed[index] = prose.get(index, "") if is_cut else document.text[start:end]
    return typed


def _line_starts(document: Document, typed: list[str]) -> list[int]:
    """The sentences that open a line, other than the first. Those without letters count too."""
    opens = dict(zip(document.judged, document.opens_paragraph, strict=True))
    if not any(document.opens_paragraph[1:]):
        return list(document.judged[1:])
    spans, written = document.sentences, [index for index, text in enumerate(typed) if text]
    return [
        index
        for before, index in pairwise(written)
        if opens.get(index, True)
        and (
            (before in opens and index in opens)
            or LINE_BREAK.search(document.text, spans[before].end, spans[index].start)
        )
    ]


@dataclass(frozen=True, eq=False)
class Posts:
    """What a line scorer finds in a document. Arrays are over the gaps between judged sentences.

    Attributes:
        between_lines: Whether the scorer looked there.
        seams: The probability that another post begins.
        borders: Whether `diarize pan` reports a change there.
        several_odds: The log odds of more than one author.
    """

    between_lines: NDArray[np.bool_]
    seams: NDArray[np.float64]
    borders: NDArray[np.bool_]
    several_odds: float

    @classmethod
    def of(cls, document: Document, scorer: LineScorer) -> "Posts":
        """Score a document of two or more judged sentences."""
        typed, size = as_typed(document), len(document.judged) - 1
        starts = _line_starts(document, typed)
        odds = scorer.log_odds(
            [" ".join(typed[a:b]) for a, b in pairwise([0, *starts, len(typed)])]
        )
        # A line without letters has no author, so the gaps on both its sides count as one.
        gaps = np.searchsorted(document.judged, starts) - 1
        is_inner = (gaps >= 0) & (gaps < size)
        gaps, changes, odds = gaps[is_inner], decide(odds)[is_inner], odds[is_inner]
        between_lines = np.bincount(gaps, minlength=size) > 0
        surprises = np.bincount(gaps, np.logaddexp(0, odds), size)
        seams = np.where(between_lines, -np.expm1(-surprises), INSIDE_A_LINE)
        return cls(between_lines, seams, np.bincount(gaps, changes, size) > 0, odds_of_any(odds))

    def possible_counts(self, probabilities: Mapping[int, float]) -> Mapping[int, float]:
        """Those numbers of authors that leave each a post, and always the lowest of several."""
        most = max(1 + self.borders.sum(), 2, min(probabilities))
        return {k: probability for k, probability in probabilities.items() if k <= most}
