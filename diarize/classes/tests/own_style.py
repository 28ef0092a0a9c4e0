"""A passage in another style than the rest of its essay.

In a class, the statistic adds to the essay's own check how its most suspect passage compares with
the classmates' text at that place, and is set against the class's level and spread.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from diarize.classes.essays import Essay, WholeClass
from diarize.classes.reference import for_class_size
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, in_passages
from diarize.report.excerpts import Excerpt, flagged
from diarize.report.wording import count, passages_kind

if TYPE_CHECKING:
    from diarize.features.table import Table

# The quantile that is a class's level. It is under the median, which intrusions raise more.
_LEVEL = 0.4
# The quantiles whose distance is a class's spread. They lie below the intrusions.
_SPREAD = 0.1, 0.7
# The usual spread, which the weights are scaled to make 1, counts as much as this many essays.
_PRIOR_ESSAYS = 80


def _measurement(p_value: float, excerpts: Sequence[Excerpt]) -> Measurement:
    summary = "The style varies more than is usual for one writer."
    if excerpts:
        words = count(sum(excerpt.words or 0 for excerpt in excerpts), "word")
        places = ", ".join(excerpt.place for excerpt in excerpts)
        summary = f"{words} differ in style from the rest ({places})."
        if passages_kind(excerpts) == "language model":
            summary += " They read like a language model's."
    return in_passages(Measurement(p_value, summary, author_kind=passages_kind(excerpts)), excerpts)


def measure(essay: Essay) -> Measurement | NotRun:
    """By the essay's own check alone."""
    check = essay.check
    if check.p_value is None or check.reference is None:
        return NotRun(check.notes[0] if check.notes else "The text could not be judged.")
    least_p_value = min(check.p_value, 1 / (check.reference.documents + 1))
    return replace(_measurement(check.p_value, essay.excerpts), least_p_value=least_p_value)


def statistic_name(essays: int) -> str:
    return for_class_size("own style", essays)


def spread(scores: NDArray[np.float64]) -> float:
    """How much the passages of one class differ in their scores."""
    return float(np.ptp(np.quantile(scores, _SPREAD)))


def statistics(passages: "Table", weights: Mapping[str, float]) -> NDArray[np.float64]:
    """How far each passage lies above the class's level, in units of the class's spread.

    The level is the assignment's. The spread is wider where writers are less practised.
    """
    scores = passages.select(tuple(weights)) @ np.array(list(weights.values()))
    unit = (len(scores) * spread(scores) + _PRIOR_ESSAYS) / (len(scores) + _PRIOR_ESSAYS)
    return (scores - np.quantile(scores, _LEVEL)) / unit


def _suspect_passages(essay: Essay) -> Sequence[Excerpt]:
    """The class may show a passage to be foreign that the essay's own check did not flag."""
    check = essay.check
    return essay.excerpts or flagged(replace(check, passages=check.candidates, text=essay.text))


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    results = list(map(measure, whole.essays))
    for group in whole.groups:
        if group.passages is None:
            continue
        found = statistics(group.passages, whole.reference.passage_weights)
        for position, statistic in zip(group.divided, found, strict=True):
            p_value = whole.reference.p_value(statistic_name(len(found)), statistic)
            may_flag = p_value <= whole.false_alarm_rate
            excerpts = _suspect_passages(whole.essays[position]) if may_flag else ()
            results[position] = _measurement(p_value, excerpts)
    return results


TEST = ClassTest(
    "own style",
    "Does a passage differ in style from the rest of the essay?",
    (
        "Read the marked passage. A quotation without marks, a change of subject, a part written "
        "on another day or help with editing can each change the style.",
        "Search for a source of the passage.",
    ),
    _run,
    weight=0.38,
    limits="A quotation without marks, a change of subject, a part written on another day or help "
    "with editing can each change the style.",
)
