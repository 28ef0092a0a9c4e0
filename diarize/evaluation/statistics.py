"""Intervals and tests for documents that come in groups which share text or authors."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.datasets.folds import Groups, group_numbers
from diarize.errors import InputError

# A statistic from summed counts, which run along the last axis.
Pooled = Callable[[NDArray], NDArray]

_RESAMPLES = 10_000
_CELLS_AT_ONCE = 1_000_000


class Estimate(NamedTuple):
    """A mean and its 95% interval.

    Attributes:
        mean: The mean over the documents, or a pooled measure's value for all of them.
        low: The lower bound; NaN where there is only one group of documents.
        high: The upper bound, likewise.
    """

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        bounds = "" if np.isnan(self.low) else f" ({self.low:.3f}, {self.high:.3f})"
        return f"{self.mean:.3f}{bounds}"


def interval(
    values: ArrayLike, groups: Groups, *, seed: int = 0, pooled: Pooled | None = None
) -> Estimate:
    """The mean of the values, with a percentile bootstrap that draws whole groups.

    A single group says nothing about the spread, and gives NaN for both bounds. With `pooled`,
    the values are counts, and its statistic takes the place of the mean.
    """
    sums, statistic = _group_counts(values, groups, pooled), pooled or _mean
    mean = float(statistic(sums.sum(axis=0)))
    if len(sums) == 1:
        return Estimate(mean, np.nan, np.nan)
    means = [
        statistic(np.column_stack([column[drawn].sum(axis=1) for column in sums.T]))
        for drawn in _draws(len(sums), len(sums), seed)
    ]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return Estimate(mean, float(low), float(high))


def paired_test(
    a: ArrayLike, b: ArrayLike, groups: Groups, *, seed: int = 0, pooled: Pooled | None = None
) -> float:
    """The two-sided p-value for equal means, by swapping `a` and `b` in whole groups at random."""
    first, second = (_group_counts(values, groups, pooled) for values in (a, b))
    statistic = pooled or _mean

    def difference(swaps: NDArray) -> NDArray:
        moved = swaps @ (second - first)
        return np.abs(statistic(first.sum(axis=0) + moved) - statistic(second.sum(axis=0) - moved))

    # The slack lets ties count although they were summed in another order.
    observed = difference(np.zeros(len(first))) - 1e-9 * statistic(
        (abs(first) + abs(second)).sum(axis=0)
    )
    as_extreme = sum(
        np.count_nonzero(difference(swaps) >= observed) for swaps in _draws(2, len(first), seed)
    )
    return float((as_extreme + 1) / (_RESAMPLES + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for testing several methods against one."""
    raw = np.array(p_values, dtype=float)
    order, corrected = np.argsort(raw, kind="stable"), np.empty(len(raw))
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return corrected.tolist()


def _mean(counts: NDArray) -> NDArray:
    return counts[..., 0] / counts[..., 1]


def _group_counts(values: ArrayLike, groups: Groups, pooled: Pooled | None) -> NDArray:
    """Each group's summed counts or, for a mean, the sum and the number of its values."""
    numbers = group_numbers(groups)
    columns = list(np.asarray(values).T) if pooled else [values, np.ones(len(numbers))]
    return np.column_stack([_group_sums(column, numbers) for column in columns])


def _group_sums(values: ArrayLike, numbers: NDArray) -> NDArray:
    array = np.asarray(values, dtype=float)
    if array.shape != numbers.shape:
        raise InputError(f"{array.size} values do not match {numbers.size} group labels")
    if not np.isfinite(array).all():
        raise InputError("the values hold NaN or infinity")
    return np.bincount(numbers, array)


def _draws(choices: int, columns: int, seed: int) -> Iterator[NDArray]:
    """Random integers below `choices`, a row for each resample, in batches that bound memory."""
    rng = np.random.default_rng(seed)
    rows = max(1, _CELLS_AT_ONCE // columns)
    for done in range(0, _RESAMPLES, rows):
        yield rng.integers(choices, size=(min(rows, _RESAMPLES - done), columns))
