"""A long text in windows of the size that the scorers know."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from diarize.models.settings import Settings
from diarize.options import Progress
from diarize.text.document import Document
from diarize.text.words import count_words

_MARGIN_WORDS = 700

_Item = TypeVar("_Item")


def reported(items: Sequence[_Item], step: str, progress: Progress | None) -> Iterator[_Item]:
    for done in range(len(items) + 1):
        if progress is not None and items:
            progress(step, done, len(items))
        yield from items[done : done + 1]


def window(document: Document, start: int, end: int) -> Document:
    """The same text, with only the judged sentences from `start` up to `end` left to judge."""
    return replace(
        document,
        judged=document.judged[start:end],
        prose=document.prose[start:end],
        opens_paragraph=(True, *document.opens_paragraph[start + 1 : end]),
    )


def equal_parts(document: Document, words: int) -> list[tuple[int, int]]:
    """The fewest runs of judged sentences that have about `words` words each at most."""
    before, total = np.cumsum([count_words(text) for text in document.prose]), document.words
    inner = before.searchsorted(np.linspace(0, total, math.ceil(total / words) + 1)[1:-1])
    return [(a, b) for a, b in pairwise([0, *inner.tolist(), len(before)]) if a < b]


def sections_of(document: Document, settings: Settings) -> list[tuple[int, int]]:
    """The runs of judged sentences that are checked one by one."""
    is_long = document.words > settings.section_words
    words = (is_long and settings.window_words) or settings.section_words
    return [(start, end) for start, end in equal_parts(document, words) if end - start > 1]


def with_margins(document: Document, spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Each run of judged sentences with the neighbourhood of its first and last passages."""
    before = np.cumsum([0, *(count_words(text) for text in document.prose)])
    starts, ends = np.array(spans).T
    low = before.searchsorted(before[starts] - _MARGIN_WORDS)
    high = before.searchsorted(before[ends] + _MARGIN_WORDS, "right") - 1
    return list(zip(low.tolist(), high.tolist(), strict=True))
