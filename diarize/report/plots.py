"""Probabilities along a document, drawn as SVG for a page or with matplotlib, which is an extra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from diarize.printable import one_line
from diarize.report import wording
from diarize.report.protocols import (
    BreachesLike,
    CheckLike,
    SegmentationLike,
)
from diarize.spans import Span

# Finer steps than this cannot be seen, and a book would have a hundred thousand.
_MAX_STEPS = 600
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6a51a3", "#555555")
if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HATCHES = ("", "//", "..", "xx", "\\\\")
_GREY, _FLAG = "#8893a2", "#9a4a00"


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


def new_axes(height: float = 2.8) -> Axes:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib: install author-diarize[plot]") from error
    return pyplot.subplots(figsize=(9, height), layout="constrained")[1]


def add_legend(ax: Axes) -> None:
    if ax.get_legend_handles_labels()[0]:
        for label in ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False).get_texts():
            label.set_parse_math(False)


def _probability_axes(ax: Axes | None) -> Axes:
    ax = ax or new_axes()
    ax.set(xlim=(0, 100), ylim=(0, 1), xlabel="position in the text (%)")
    return ax


def plot_check(check: CheckLike, ax: Axes | None) -> Axes:
    ax = _probability_axes(ax)
    edges, heights = steps(check.sentences, check.sentence_scores)
    ax.stairs(heights, edges, fill=True, color=_GREY)
    if spans := [extent(check.sentences, p.start, p.end) for p in check.passages]:
        ax.broken_barh(spans, (0, 1), facecolor="none", edgecolor=_FLAG, hatch="/", label="flagged")
    p_value = "" if check.p_value is None else f" (p = {wording.p_value(check)})"
    ax.set(title=check.verdict + p_value, ylabel="P(not the main author)")
    add_legend(ax)
    return ax


def plot_segmentation(result: SegmentationLike, ax: Axes | None) -> Axes:
    ax = _probability_axes(ax)
    below = np.zeros(1)
    for author, column in enumerate(result.posteriors.T):
        edges, heights = steps(result.sentences, column)
        ax.stairs(
            below + heights,
            edges,
            baseline=below + np.zeros_like(heights),
            fill=True,
            facecolor=author_colour(author),
            edgecolor="white",
            hatch=_HATCHES[author % len(_HATCHES)],
            label=one_line(wording.author_label(result, author)),
        )
        below = below + heights
    ax.set(title=wording.segmentation_headline(result), ylabel="P(author)")
    add_legend(ax)
    return ax


def plot_breaches(result: BreachesLike, ax: Axes | None) -> Axes:
    ax = _probability_axes(ax)
    offsets = np.array([breach.offset for breach in result.breaches], float)
    chances = [breach.probability for breach in result.breaches]
    if not result.text:
        ax.set(xlim=(0, 1.1 * offsets.max(initial=1)), xlabel="position in the text (characters)")
    else:
        offsets *= 100 / len(result.text)
    ax.vlines(offsets, 0, chances, color=_FLAG)
    ax.plot(offsets, chances, "o", color=_FLAG, clip_on=False)
    ax.set(title=wording.breaches_headline(result), ylabel="P(change of author)")
    add_legend(ax)
    return ax
