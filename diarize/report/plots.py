"""Results drawn with matplotlib, which is an extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from diarize.printable import one_line
from diarize.report import strip, wording
from diarize.report.protocols import (
    BreachesLike,
    CheckLike,
    SegmentationLike,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HATCHES = ("", "//", "..", "xx", "\\\\")
_GREY, _FLAG = "#8893a2", "#9a4a00"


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
    edges, heights = strip.steps(check.sentences, check.sentence_scores)
    ax.stairs(heights, edges, fill=True, color=_GREY)
    if spans := [strip.extent(check.sentences, p.start, p.end) for p in check.passages]:
        ax.broken_barh(spans, (0, 1), facecolor="none", edgecolor=_FLAG, hatch="/", label="flagged")
    p_value = "" if check.p_value is None else f" (p = {wording.p_value(check)})"
    ax.set(title=check.verdict + p_value, ylabel="P(not the main author)")
    add_legend(ax)
    return ax


def plot_segmentation(result: SegmentationLike, ax: Axes | None) -> Axes:
    ax = _probability_axes(ax)
    below = np.zeros(1)
    for author, column in enumerate(result.posteriors.T):
        edges, heights = strip.steps(result.sentences, column)
        ax.stairs(
            below + heights,
            edges,
            baseline=below + np.zeros_like(heights),
            fill=True,
            facecolor=strip.author_colour(author),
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
