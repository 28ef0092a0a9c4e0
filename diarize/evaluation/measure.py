"""A measure: one column of a comparison, and how it treats failures."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.errors import InputError
from diarize.evaluation.statistics import Pooled


class MeasureError(InputError):
    """A measure failed. That stops a comparison, since the method is not at fault."""


@dataclass(frozen=True)
class Measure:
    """A measure of your own, for `metrics=`. Where higher is better, a plain function will do.

    Attributes:
        key: Its name in results and in CSV.
        function: From a `Problem` and an answer, as `Turn`s that cover the text, to a number.
        title: Its heading in a table. By default, the key.
        lower_is_better: True for an error or a distance.
        on_failure: What a document scores where a method fails on it, or a function from the
            problem to that. By default the worst score in the table, or 0 if that is worse.
        shown: False leaves it to the CSV and JSON.
        pooled: For PAN's pooled measures only: the value from summed counts.

    Examples:
        >>> from diarize.evaluation import Measure, load, score
        >>> def miscount(problem, answer):
        ...     return abs(len(answer) - len(problem.truth))
        >>> score(load("sample")[0], [], [Measure("miscount", miscount, lower_is_better=True)])
        {'miscount': 2.0}
    """

    key: str
    function: Callable[[Any, Any], float] | None = None
    _: KW_ONLY
    title: str = ""
    lower_is_better: bool = False
    on_failure: float | Callable[[Any], float] | None = None
    shown: bool = True
    pooled: Pooled | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", self.title or self.key)


def higher_is_better(measure: Measure, value: Any) -> Any:
    """A value or an array of them, negated where lower is better."""
    return -value if measure.lower_is_better else value


def failure_score(measure: Measure, case: object) -> float:
    """The score of a case on which a method failed, or NaN for `fill_failures` to fill."""
    if measure.on_failure is None:
        return np.nan
    return float(measure.on_failure(case) if callable(measure.on_failure) else measure.on_failure)


def fill_failures(measure: Measure, scores: ArrayLike) -> NDArray[np.float64]:
    """Replace each NaN by the worst of the other scores, or by 0 if that is worse."""
    values = np.asarray(scores, dtype=float)
    known = np.append(values[~np.isnan(values)], 0)
    return np.nan_to_num(values, nan=known.max() if measure.lower_is_better else known.min())


def aggregate(measure: Measure, values: Sequence[Any] | NDArray) -> float:
    """The value for a set, from each case's score, or from its counts if the measure is pooled."""
    return float(measure.pooled(np.sum(values, axis=0)) if measure.pooled else np.mean(values))
