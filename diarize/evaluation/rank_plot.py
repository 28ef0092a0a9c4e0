"""The critical-difference diagram of Demšar (2006)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from diarize.errors import InputError
from diarize.evaluation.multiset import MultiSetComparison
from diarize.evaluation.plotting import require_matplotlib
from diarize.printable import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RANK_CAPTION = "mean rank; a bar joins methods that the Nemenyi test does not tell apart at 0.05"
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
    """Draw a critical-difference diagram. Needs the extra `plot`.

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
    figure.supxlabel(RANK_CAPTION, fontsize="medium")
    return figure
