"""Each method's borders against the truth, drawn with matplotlib, which is an extra."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from diarize.datasets.turns import borders_of, main_author
from diarize.errors import InputError
from diarize.evaluation.comparison import Comparison
from diarize.printable import one_line
from diarize.spans import Turn

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN, _MOST_SHOWN = 4, 40
_PLAIN, _INTRUDED = "#dde2e8", "#e08a3c"
CAPTION = "characters; dotted lines are the true borders"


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
    figure.supxlabel(CAPTION, fontsize="medium")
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
