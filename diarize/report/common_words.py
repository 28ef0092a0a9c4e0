"""The words of a shared passage that a reader finds in both texts.

Texts are compared without what is set aside. So a piece of a passage may reach over a quotation,
which is not in the passage's count and which the other text need not have.
"""

from difflib import SequenceMatcher
from typing import NamedTuple

from diarize.report.protocols import SharedPassageLike
from diarize.spans import Span
from diarize.text.word_runs import Words


class CommonWords(NamedTuple):
    """The spans to mark in each text, and the number of words in them."""

    spans: list[Span]
    other_spans: list[Span]
    words: int


def _words_in(text: str, span: Span) -> Words:
    words = Words.of(text[span.start : span.end])
    return Words(words.hashes, words.starts + span.start, words.ends + span.start)


def common_words(text: str, passage: SharedPassageLike) -> CommonWords:
    """Those of a `passage` of `text`, which must have its other text."""
    assert passage.other_text is not None
    spans, other_spans, words = [], [], 0
    for piece, other_piece in zip(passage.pieces, passage.other_pieces, strict=True):
        own, other = _words_in(text, piece), _words_in(passage.other_text, other_piece)
        matcher = SequenceMatcher(None, own.hashes.tolist(), other.hashes.tolist())
        for first, second, length in matcher.get_matching_blocks()[:-1]:
            spans.append(own.span(first, first + length))
            other_spans.append(other.span(second, second + length))
            words += length
    return CommonWords(spans, other_spans, words)
