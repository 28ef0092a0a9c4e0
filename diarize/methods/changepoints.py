"""The searches of ruptures, with a penalty that does not depend on the scale of the signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import ruptures
from ruptures.base import BaseCost
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import normalize

from diarize.methods.base import LabellingInput, Labels, Tunable
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import Signal, signal_of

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


class _KernelCost(BaseCost):
    """Scatter under a kernel, in constant time. The costs of ruptures sum a block each call."""

    model, min_size = "kernel", 1

    def __init__(self, gamma: float | None) -> None:
        self.gamma = gamma

    def fit(self, signal: Signal) -> "_KernelCost":
        self.signal = signal
        if self.gamma is None:
            gram = signal @ signal.T
        else:
            gram = np.exp(-self.gamma * squareform(pdist(signal, "sqeuclidean")))
        self._sums = np.pad(gram.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0))).item
        self._own = [0.0, *np.cumsum(gram.diagonal()).tolist()]
        return self

    def error(self, start: int, end: int) -> float:
        block = self._sums(end, end) - 2 * self._sums(start, end) + self._sums(start, start)
        return self._own[end] - self._own[start] - block / (end - start)


def _dynp(exact: Any, cost: _KernelCost, penalty: float) -> list[int]:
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

    def candidates(self, task: str) -> Sequence[float]:
        return RELATIVE_PENALTIES

    def labels_at(self, inputs: LabellingInput, penalties: Sequence[float]) -> list[Labels]:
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
        cost = _KernelCost(gamma)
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
