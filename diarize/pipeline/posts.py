"""Seams in a forum text: a post opens a line, unless the text has only one."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.models.blend import LineScorer
from diarize.text.document import Document

_INSIDE_A_LINE = 0.001


def _as_typed(document: Document) -> list[str]:
    """The judged sentences with their typography, save those from which something is cut."""
    asides, typed = document.set_aside, []
    for index, prose in zip(document.judged, document.prose, strict=True):
        start, end = document.sentences[index]
        following = bisect_right(asides, start, key=lambda aside: aside.end)
        is_cut = following < len(asides) and asides[following].start < end
        typed.append(prose if is_cut else document.text[start:end])
    return typed


def post_seams(document: Document, scorer: LineScorer) -> NDArray[np.float64]:
    """For each gap between judged sentences, the probability that another post begins."""
    sentences = _as_typed(document)
    gaps = np.flatnonzero(document.opens_paragraph[1:])
    gaps = gaps if len(gaps) else np.arange(len(sentences) - 1)
    lines = [" ".join(sentences[a:b]) for a, b in pairwise([0, *(gaps + 1), len(sentences)])]
    seams = np.full(len(sentences) - 1, _INSIDE_A_LINE)
    seams[gaps] = expit(scorer.log_odds(lines))
    return seams
