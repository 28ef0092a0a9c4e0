"""Probability along a document, as steps that a page or a plot can draw."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.spans import Span

# Finer steps than this cannot be seen, and a book would have a hundred thousand.
_MAX_STEPS = 600
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6a51a3", "#555555")


def author_colour(author: int) -> str:
    return _COLOURS[author % len(_COLOURS)]


def steps(sentences: Sequence[Span], values: NDArray) -> tuple[NDArray, NDArray]:
    """Edges in percent of the text, and between each two the mean value by length."""
    if not sentences:
        return np.array([0.0, 100.0]), np.zeros(1)
    edges = np.array([0, *(sentence.start for sentence in sentences[1:]), sentences[-1].end])
    firsts = np.arange(0, len(sentences), -(-len(sentences) // _MAX_STEPS))
    lengths = np.diff(edges)
    heights = np.add.reduceat(values * lengths, firsts) / np.add.reduceat(lengths, firsts)
    return 100 * edges[[*firsts, -1]] / edges[-1], heights


def outline(sentences: Sequence[Span], values: NDArray) -> str:
    """The steps as an SVG path in a box of 100 by 100."""
    edges, heights = steps(sentences, values)
    moves = (f"V{100 - 100 * y:.1f}H{x:.2f}" for x, y in zip(edges[1:], heights, strict=True))
    return f"M0 100{''.join(moves)}V100Z"


def extent(sentences: Sequence[Span], start: int, end: int) -> tuple[float, float]:
    """Where a span starts on the strip, and its width, in percent."""
    length = sentences[-1].end
    return 100 * start / length, 100 * (min(end, length) - start) / length
