"""The words of a shared passage that a reader finds in both texts.

Texts are compared without what is set aside. So both may have one quotation between two pieces of a
passage, which is not in the passage's count.
"""

from itertools import pairwise
from typing import NamedTuple

from diarize.report.protocols import SharedPassageLike
from diarize.spans import Span
from diarize.text.word_runs import Words


class CommonWords(NamedTuple):
    """The spans to mark in each text, and the number of words in them."""

    spans: list[Span]
    other_spans: list[Span]
    words: int


def common_words(text: str, passage: SharedPassageLike) -> CommonWords:
    """Those of a `passage` of `text`, which must have its other text."""
    assert passage.other_text is not None
    texts, sides = (text, passage.other_text), (passage.pieces, passage.other_pieces)
    spans, other_spans = list(passage.pieces[:1]), list(passage.other_pieces[:1])
    for before, after in pairwise(zip(*sides, strict=True)):
        gap, other_gap = (
            Words.of(own[first.end : second.start]).hashes
            for own, first, second in zip(texts, before, after, strict=True)
        )
        is_same = gap.tolist() == other_gap.tolist()
        for marked, piece in zip((spans, other_spans), after, strict=True):
            marked.append(Span(marked.pop().start, piece.end) if is_same else piece)
    words = sum(len(Words.of(text[start:end])) for start, end in spans)
    return CommonWords(spans, other_spans, words)
