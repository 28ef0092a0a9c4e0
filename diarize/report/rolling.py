"""The scores of windows along a text, with its headings marked: as a page, and with matplotlib."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.printable import one_line
from diarize.report.pages import render
from diarize.report.plots import add_legend, author_colour, new_axes
from diarize.report.protocols import (
    RollingLike,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The minimum gap between labels, in percent of the text, and their maximum length.
_LABEL_GAP, _LABEL_LENGTH = 1.6, 24
_MAX_PEOPLE_DRAWN = 8
# Line styles for matplotlib and for SVG, so that lines differ by more than colour.
_DASHES = {"solid": "none", "dashed": "8 4", "dotted": "2 3", "dashdot": "8 3 2 3"}


class Heading(NamedTuple):
    """A heading at `place` percent of the text. `label` is empty without room or without text."""

    place: float
    label: str


class Run(NamedTuple):
    """Consecutive windows with one nearest person, from `start` to `end` percent of the text."""

    name: str
    start: float
    end: float
    windows: int


def _percent(result: RollingLike, offsets: NDArray | int) -> NDArray[np.float64]:
    return np.divide(offsets, result._extent() / 100)


def _middles(result: RollingLike) -> NDArray[np.float64]:
    return _percent(result, np.add(result.starts, result.ends) / 2)


def _headings(result: RollingLike) -> list[Heading]:
    found, free_from = [], 0.0
    for start, end, kind in result.set_aside:
        if kind == "heading":
            place, label = float(_percent(result, start)), ""
            if result.text and place >= free_from:
                label, free_from = " ".join(result.text[start:end].split()), place + _LABEL_GAP
            is_long = len(label) > _LABEL_LENGTH
            found.append(Heading(place, label[: _LABEL_LENGTH - 1] + "…" if is_long else label))
    return found


def runs(result: RollingLike) -> list[Run]:
    """The runs of windows. Each reaches halfway to the next middle, but not past its windows."""
    middles, found, first = _middles(result), [], 0
    edges = [0, *((middles[1:] + middles[:-1]) / 2), 100]
    for name, own in groupby(result.authors):
        last = first + len(list(own))
        start, end = _percent(result, np.array([result.starts[first], result.ends[last - 1]]))
        found.append(Run(name, max(start, edges[first]), min(end, edges[last]), last - first))
        first = last
    return found


def headline(result: RollingLike) -> str:
    size, counts = len(result.starts), Counter(result.authors).most_common(_MAX_PEOPLE_DRAWN)
    if size == 1:
        return f"The text is most like the writing of {counts[0][0]}."
    shares = ", ".join(f"{name} in {count:,}" for name, count in counts)
    return f"The nearest person in {size:,} windows of {result.window:,} words: {shares}."


def _lines(result: RollingLike) -> list[tuple[str, NDArray, NDArray, str, str]]:
    """The name, places, scores, colour and dashes of those who are nearest most often."""
    wins = np.bincount(result.scores.argmax(axis=1), minlength=len(result.names))
    drawn = np.sort(np.lexsort((-result.scores.mean(axis=0), -wins))[:_MAX_PEOPLE_DRAWN])
    places, scores = _middles(result), result.scores
    if len(places) == 1:
        places, scores = _percent(result, np.r_[result.starts, result.ends]), scores[[0, 0]]
    styles = list(_DASHES)
    return [
        (result.names[person], places, scores[:, person], author_colour(n), styles[n % len(styles)])
        for n, person in enumerate(drawn)
    ]


def _axis_label(result: RollingLike) -> str:
    return "minus Delta" if result.method == "delta" else "mean log likelihood ratio"


def page(result: RollingLike, title: str) -> str:
    drawn = _lines(result)
    values = np.array([scores for _, _, scores, _, _ in drawn])
    low, high = values.min(), values.max()
    heights = (high - values) / (high - low or 1)
    lines = [
        (name, list(zip(places.tolist(), own.tolist(), strict=True)), colour, _DASHES[style])
        for (name, places, _, colour, style), own in zip(drawn, heights, strict=True)
    ]
    return render(
        "rolling.html",
        title=title,
        result=result,
        headline=headline(result),
        lines=lines,
        colours={name: colour for name, _, colour, _ in lines},
        bounds=(high, low),
        axis=_axis_label(result),
        headings=_headings(result),
        runs=runs(result),
    )


def plot(result: RollingLike, ax: Axes | None) -> Axes:
    ax = ax or new_axes(height=4)
    for name, places, scores, colour, style in _lines(result):
        ax.plot(places, scores, color=colour, linestyle=style, label=one_line(name))
    ax.set(xlim=(0, 100), xlabel="position in the text (%)", ylabel=_axis_label(result))
    if headings := _headings(result):
        marks = [heading.place for heading in headings]
        ax.vlines(marks, 0, 1, transform=ax.get_xaxis_transform(), color="#d5dae1", zorder=0)
        named = [heading for heading in headings if heading.label]
        places_named, labels = [h.place for h in named], [one_line(h.label) for h in named]
        top = ax.secondary_xaxis("top")
        top.set_xticks(places_named, labels, rotation=90, fontsize=7, parse_math=False)
    add_legend(ax)
    return ax
