"""From judged sentences back to offsets in the caller's text."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.results import Segment
from diarize.spans import SetAside, Span
from diarize.text.document import Document
from diarize.text.words import count_words

# A citation or a few quoted words stay inside a passage, so that it is not cut into fragments.
_MAX_WORDS_INSIDE = 10


def run_edges(labels: NDArray) -> NDArray[np.int64]:
    """Where each run of equal labels starts, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(labels[1:] != labels[:-1]) + 1, [len(labels)]])


def true_runs(flags: NDArray) -> list[tuple[int, int]]:
    """The start and end of each run of true `flags`."""
    return [(first, last) for first, last in pairwise(run_edges(flags).tolist()) if flags[first]]


def by_first_appearance(labels: NDArray) -> NDArray[np.int64]:
    """Renumber `labels` from 0 in the order of their first appearance."""
    numbers: dict[object, int] = {}
    found = [numbers.setdefault(label, len(numbers)) for label in np.asarray(labels).tolist()]
    return np.array(found, dtype=np.int64)


def _owners(document: Document) -> NDArray[np.int64]:
    """For every sentence, the judged one whose author it is given to.

    What is set aside stays with the text before it, but a heading goes with the text after it.
    """
    judged = np.array(document.judged, dtype=np.int64)
    owners = np.searchsorted(judged, np.arange(len(document.sentences)), "right") - 1
    starts = [sentence.start for sentence in document.sentences]
    moved = -1
    for aside in document.set_aside:
        index = bisect_left(starts, aside.start)
        if aside.kind == "heading" and moved < index < judged.max(initial=0):
            following = int(np.searchsorted(judged, index))
            moved = judged[following]
            owners[index:moved] = following
    return np.maximum(owners, 0)


def spread(document: Document, rows: ArrayLike) -> NDArray:
    """Expand a row for every judged sentence to a row for every sentence."""
    return np.asarray(rows)[_owners(document)]


def tile(document: Document, labels: ArrayLike, confidences: ArrayLike) -> tuple[Segment, ...]:
    """Segments that cover the whole text, from each judged sentence's label and confidence."""
    if not document.sentences:
        return (Segment(0, len(document.text), 0, float(np.mean(np.asarray(confidences)))),)
    labels, confidences = spread(document, labels), spread(document, confidences)
    starts = np.array([0, *(span.start for span in document.sentences[1:]), len(document.text)])
    lengths = np.maximum(np.diff(starts), 1)
    return tuple(
        Segment(
            int(starts[first]),
            int(starts[last]),
            int(labels[first]),
            min(float(np.average(confidences[first:last], weights=lengths[first:last])), 1.0),
        )
        for first, last in pairwise(run_edges(labels))
    )


def _splits_passage(text: str, aside: SetAside, span: Span) -> bool:
    at_edge = aside.start <= span.start or aside.end >= span.end
    is_inline = aside.kind in ("quotation", "citation", "formula", "code", "footnote")
    words = count_words(text[aside.start : aside.end])
    return at_edge or not is_inline or (words > _MAX_WORDS_INSIDE and aside.kind != "citation")


def passage_spans(document: Document, first: int, last: int) -> list[Span]:
    """The judged sentences from `first` up to `last`, in pieces around what is set aside."""
    text, sentences, judged = document.text, document.sentences, document.judged
    whole = Span(sentences[judged[first]].start, sentences[judged[last - 1]].end)
    asides = document.set_aside
    low = bisect_left(asides, whole.start + 1, key=lambda aside: aside.end)
    high = bisect_left(asides, whole.end, key=lambda aside: aside.start)
    cuts = [aside for aside in asides[low:high] if _splits_passage(text, aside, whole)]
    starts = [whole.start, *(aside.end for aside in cuts)]
    ends = [*(aside.start for aside in cuts), whole.end]
    spans = []
    for start, end in zip(starts, ends, strict=True):
        piece = text[start:end]
        if any(character.isalpha() for character in piece):
            start, end = end - len(piece.lstrip(" \t\r\n.,;:")), start + len(piece.rstrip())
            spans.append(Span(start, end))
    return spans
