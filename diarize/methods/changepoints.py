"""The searches of ruptures and their costs, with a penalty that is relative to the signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import ruptures
from numpy.typing import ArrayLike
from ruptures.base import BaseCost
from ruptures.exceptions import NotEnoughPoints
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import normalize

from diarize.methods.base import LabellingInput, Labels, Tunable
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import SIGNAL_PRESETS, Signal, checked_signal, signal, signal_of

SEARCHES = {
    "pelt": "PELT",
    "binseg": "binary segmentation",
    "bottomup": "bottom-up merging",
    "window": "sliding window",
    "dynp": "dynamic programming",
}
COSTS = ("cosine", "l2", "rbf")
# In units of a sentence's mean cost. A split of pure noise lowers the cost by about 1.
RELATIVE_PENALTIES = (0.75, 1.0, *np.round(1 + np.geomspace(0.2, 30, 18), 2).tolist())
_SHORTEST, _WINDOW, _MOST_BREAKS = 2, 10, 60
# Why a search cannot take a book.
HOLDS_EVERY_PAIR = "its kernel holds a number for every pair of sentences"
TRIES_EVERY_SEGMENT = "its search may try every possible segment"


# These two costs take constant time for a segment, where those of ruptures sum it at each call.
class ScatterCost(BaseCost):
    """The squared distances of a segment's rows from their mean. Memory is linear in the rows.

    Attributes:
        signal: The rows that it was last fitted to.
    """

    model, min_size = "scatter", 1

    def fit(self, signal: ArrayLike) -> "ScatterCost":
        """Take `signal`, an array of sentences by features. A search calls this."""
        self.signal = checked_signal(signal)
        self._sums = list(np.pad(self.signal.cumsum(axis=0), ((1, 0), (0, 0))))
        self._own = [0.0, *np.cumsum((self.signal**2).sum(axis=1)).tolist()]
        return self

    def error(self, start: int, end: int) -> float:
        """The cost of the rows from `start` up to `end`."""
        if end <= start:
            raise NotEnoughPoints
        total = self._sums[end] - self._sums[start]
        return self._own[end] - self._own[start] - float(total.dot(total)) / (end - start)


class RbfCost(BaseCost):
    """Scatter under a Gaussian kernel. Memory is quadratic in the rows."""

    model, min_size = "kernel", 1

    def __init__(self, gamma: float) -> None:
        self.gamma = gamma

    def fit(self, signal: Signal) -> "RbfCost":
        self.signal = signal
        gram = np.exp(-self.gamma * squareform(pdist(signal, "sqeuclidean")))
        self._sums = np.pad(gram.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0))).item
        return self

    def error(self, start: int, end: int) -> float:
        block = self._sums(end, end) - 2 * self._sums(start, end) + self._sums(start, start)
        return end - start - block / (end - start)


def _dynp(exact: Any, cost: BaseCost, penalty: float) -> list[int]:
    """The best of the optimal partitions under Lebarbier's (2005) penalty on their number."""
    n = exact.n_samples
    most = min(_MOST_BREAKS, n // _SHORTEST - 1)
    # Asked for the most first, ruptures keeps the solutions for fewer.
    partitions = [*(exact.predict(n_bkps=count) for count in range(most, 0, -1)), [n]]
    return min(
        partitions,
        key=lambda ends: (
            cost.sum_of_costs(ends) + penalty * len(ends) * (1 + 0.4 * np.log(n / len(ends)))
        ),
    )


@dataclass(frozen=True)
class Changepoints(Tunable):
    parameter = "relative_penalty"

    search: str = "pelt"
    cost: str = "cosine"
    signal: str = "tfidf"

    def describe(self) -> str:
        return f"{SEARCHES[self.search]} (ruptures), {self.cost} cost, {self.signal} signal"

    def preset_used(self) -> str | None:
        return SIGNAL_PRESETS.get(self.signal)

    def candidates(self, task: str) -> Sequence[float]:
        return RELATIVE_PENALTIES

    def labels_at(self, inputs: LabellingInput, penalties: Sequence[float]) -> list[Labels]:
        if self.cost == "rbf":
            inputs.refuse_if_long(HOLDS_EVERY_PAIR)
        if self.search == "dynp":
            inputs.refuse_if_long(TRIES_EVERY_SEGMENT)
        values = signal_of(inputs, self.signal)
        values = normalize(values) if self.cost == "cosine" else values
        search = self._searcher(values, inputs.fewest - 1)
        answer = cache(lambda breaks: answer_from_breaks(inputs, values, breaks))
        return [answer(tuple(search(penalty)[:-1])) for penalty in penalties]

    def _searcher(self, values: Signal, fewest: int) -> Callable[[float], list[int]]:
        """From a penalty to the ends of the segments."""
        n, gamma = len(values), None
        if n < 2 * _SHORTEST or np.ptp(values, axis=0).max() < 1e-6:
            return lambda _: [n]
        if self.cost == "rbf":
            distances = pdist(values, "sqeuclidean")
            gamma = float(1 / np.median(distances[distances > 1e-12]))
        cost = RbfCost(gamma) if gamma else ScatterCost()
        if self.search in ("pelt", "dynp"):
            # The same optimum as ruptures' Pelt and Dynp, found in C.
            kernel = {"kernel": "rbf", "params": {"gamma": gamma}} if gamma else {}
            estimator = ruptures.KernelCPD(min_size=_SHORTEST, **kernel)
            cost.fit(values)
        elif self.search == "window":
            if n <= _WINDOW:
                return lambda _: [n]
            estimator = ruptures.Window(_WINDOW, custom_cost=cost, min_size=_SHORTEST, jump=1)
        else:
            greedy = ruptures.Binseg if self.search == "binseg" else ruptures.BottomUp
            estimator = greedy(custom_cost=cost, min_size=_SHORTEST, jump=1)
        estimator.fit(values)
        unit = cost.error(0, n) / n

        def search(penalty: float) -> list[int]:
            if self.search == "dynp":
                # Halved, because the logarithm about doubles it.
                ends = _dynp(estimator, cost, penalty * unit / 2)
            else:
                ends = estimator.predict(pen=penalty * unit)
            if len(ends) <= fewest < n // _SHORTEST:
                ends = estimator.predict(n_bkps=fewest)
            return ends

        return search


def cost(text: str, *, language: str | None = None) -> ScatterCost:
    """Make a ruptures cost of the default pipeline's comparison, for `custom_cost=`.

    A segment costs the more, the more its sentences disagree on which stretches of the text are
    by their writer. A sentence costs about 1, and a split of one writer's text seldom gains 4.

    Args:
        text: The text, of any length.
        language: An ISO 639 code or a language's English name. Detected when left out.

    Returns:
        A `ruptures.base.BaseCost`. Fit a search to its `signal`, which is the "learned" one.

    Raises:
        InputError: The text or an option cannot be used.

    Examples:
        >>> import ruptures
        >>> cost = diarize.methods.cost(diarize.read("examples/essays/two-voices.txt"))
        >>> ends = ruptures.Binseg(custom_cost=cost, jump=1).fit(cost.signal).predict(n_bkps=1)
        >>> len(ends), ends[-1] == len(cost.signal)
        (2, True)
    """
    return ScatterCost().fit(signal(text, "learned", language=language))
