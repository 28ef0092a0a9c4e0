"""Plots of a comparison, and their files. They need matplotlib, which is an extra."""

from __future__ import annotations

import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from diarize.datasets.problem import borders_of, main_author
from diarize.errors import InputError
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.multiset import MultiSetComparison
from diarize.files import PathLike, write_whole
from diarize.printable import one_line
from diarize.spans import Turn

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN, _MOST_SHOWN = 4, 40
_PLAIN, _INTRUDED = "#dde2e8", "#e08a3c"
_CAPTION = "characters; dotted lines are the true borders"


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError("plots need matplotlib: install author-diarize[plot]")


def chosen_documents(names: Sequence[str], documents: Sequence[str] | None) -> list[int]:
    """The indices of the documents to draw."""
    wanted = [documents] if isinstance(documents, str) else documents or names[:_SHOWN]
    if len(wanted) > _MOST_SHOWN:
        raise InputError(f"a plot holds {_MOST_SHOWN} documents at most")
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(f"there is no document {unknown[0]!r}; the first is {names[0]!r}")
    return [names.index(name) for name in wanted]


def plot(comparison: Comparison, documents: Sequence[str] | None = None) -> Figure:
    """Draw each method's borders against the truth. Needs the extra `plot`.

    Args:
        comparison: From `compare`, or from `Comparison.load`.
        documents: The names of up to 40 problems. By default, the first four.

    Returns:
        A matplotlib figure with a panel for each problem, and in it a lane for each method.
    """
    require_matplotlib()
    if not isinstance(comparison, Comparison) or "preset" not in comparison.manifest["options"]:
        raise InputError("plot takes what diarize's compare returns; for sets, use plot_ranks")
    if comparison.cases[0].truth is None:
        raise InputError("release 0.1.0 saved no borders to draw: compare again")
    chosen = chosen_documents([case.name for case in comparison.cases], documents)
    from matplotlib.figure import Figure

    lanes = ["truth", *(one_line(row.method) for row in comparison.rows)]
    figure = Figure(figsize=(9, len(chosen) * (0.8 + 0.24 * len(lanes))), layout="constrained")
    measure = comparison.measures[0]
    for ax, index in zip(figure.subplots(len(chosen), squeeze=False)[:, 0], chosen, strict=True):
        problem, outcomes = comparison.cases[index], [r.outcomes[index] for r in comparison.rows]
        for lane, turns in enumerate([problem.truth, *(outcome.answer for outcome in outcomes)]):
            if turns:
                _lane(ax, lane, turns, comparison.manifest["options"]["task"])
        for border in borders_of(problem.truth):
            ax.axvline(border, color="black", linestyle=":", linewidth=0.8)
        ax.set(xlim=(0, problem.truth[-1].end), ylim=(len(lanes) - 0.5, -0.5))
        ax.set_title(one_line(problem.name), loc="left", parse_math=False)
        ax.set_yticks(range(len(lanes)), lanes, parse_math=False)
        scores = ["failed" if o.failure else f"{o.scores[measure.key]:.2f}" for o in outcomes]
        ax.secondary_yaxis("right").set_yticks(range(len(lanes)), [measure.title, *scores])
    figure.supxlabel(_CAPTION, fontsize="medium")
    return figure


def _lane(ax: Axes, lane: int, turns: Sequence[Turn], task: str) -> None:
    from matplotlib import colormaps

    colours: list[Any]
    if task == "diarization":
        order = list(dict.fromkeys(turn.author for turn in turns))
        colours = [colormaps["tab20"]((order.index(t.author) * 7 + 1) % 20) for t in turns]
    else:
        main = main_author(turns)
        flags = [task == "intrusions" and turn.author != main for turn in turns]
        colours = [_INTRUDED if flag else _PLAIN for flag in flags]
    spans = [(turn.start, turn.end - turn.start) for turn in turns]
    ax.broken_barh(spans, (lane - 0.35, 0.7), facecolors=colours)
    ax.vlines(borders_of(turns), lane - 0.35, lane + 0.35, color="black", linewidth=1.4)


_RANK_CAPTION = "mean rank; a bar joins methods that the Nemenyi test does not tell apart at 0.05"
# In lines of text.
_BAR_SPACING = 0.4


def cliques(ranks: Sequence[float], difference: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of ascending ranks within the difference."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(index for index, other in enumerate(ranks) if other - rank < difference)
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def plot_ranks(comparison: MultiSetComparison) -> Figure:
    """Draw a critical-difference diagram (Demšar 2006). Needs the extra `plot`.

    Args:
        comparison: From `compare_sets`, with two ranked methods or more.

    Returns:
        A matplotlib figure with each method at its mean rank, the best on the left.
    """
    require_matplotlib()
    from matplotlib.figure import Figure

    if not isinstance(comparison, MultiSetComparison):
        raise InputError("plot_ranks takes what compare_sets returns; for one set, use plot")
    if (difference := comparison.critical_difference) is None:
        raise InputError("a diagram of ranks needs two ranked methods or more")
    ranks = comparison.mean_ranks
    values, count = list(ranks.values()), len(ranks)
    bars, on_left = cliques(values, difference), (count + 1) // 2
    first_line = _BAR_SPACING * len(bars) + 1
    figure = Figure(figsize=(9, 1.4 + 0.25 * (first_line + on_left)), layout="constrained")
    ax = figure.subplots()
    ax.set(xlim=(1, count), ylim=(first_line + on_left, 0), xticks=range(1, count + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    for number, (method, rank) in enumerate(ranks.items()):
        is_left = number < on_left
        line, edge = first_line + min(number, count - 1 - number), 1 if is_left else count
        ax.plot([rank, rank, edge], [0, line, line], color="black", linewidth=0.8, clip_on=False)
        label, side = f" {one_line(method)} ({rank:.2f}) ", "right" if is_left else "left"
        ax.text(edge, line, label, ha=side, va="center", parse_math=False)
    for number, (first, last) in enumerate(bars, 1):
        ends, height = [values[first], values[last]], _BAR_SPACING * number
        ax.plot(ends, [height, height], color="black", linewidth=3, clip_on=False, gid="clique")
    ax.set_title(f"Critical difference: {difference:.2f}", fontsize="medium")
    figure.supxlabel(_RANK_CAPTION, fontsize="medium")
    return figure


SUFFIXES = (".png", ".pdf", ".svg")

_DPI, _PIXELS_WIDE = 150, 1350
_MAX_BYTES = 20_000_000
# The colours of the main author, and of the first of several, in the lane of the truth.
_TRUTH_COLOURS = ((0xDD, 0xE2, 0xE8), (0xAE, 0xC7, 0xE8))


def write_picture(path: PathLike, figure: Figure) -> None:
    """Save a figure in the format of the path's suffix."""
    picture, form = io.BytesIO(), Path(path).suffix[1:]
    figure.savefig(picture, format=form, dpi=_DPI, metadata={"Title": figure.get_supxlabel()})
    write_whole(path, picture.getvalue(), private=False)


def is_picture(path: Path) -> bool:
    """Whether a file is a comparison's plot, by its title or else by what it shows."""
    with open(path, "rb") as file:
        data = file.read(_MAX_BYTES)
    if b"matplotlib.org" not in data:
        return False
    if any(caption.encode() in data for caption in (_CAPTION, _RANK_CAPTION)):
        return True
    try:
        return _has_caption(data) if data.startswith(b"%PDF") else _has_lanes(data)
    except Exception:  # For a damaged file, these libraries raise exceptions of many kinds.
        return False


def _has_caption(pdf: bytes) -> bool:
    from pdfminer.high_level import extract_text

    return _CAPTION in extract_text(io.BytesIO(pdf), maxpages=1)


def _has_lanes(png: bytes) -> bool:
    from matplotlib.image import imread

    pixels = np.rint(255 * imread(io.BytesIO(png))[..., :3])
    # The first lane starts just under the title.
    top = pixels[: _DPI // 2]
    has_lane = any((top == colour).all(axis=2).any() for colour in _TRUTH_COLOURS)
    return pixels.shape[1] == _PIXELS_WIDE and has_lane
