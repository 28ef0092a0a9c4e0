"""Costs for the searches of ruptures, in constant time. Its own sum a block at each call."""

import numpy as np
from numpy.typing import ArrayLike
from ruptures.base import BaseCost
from ruptures.exceptions import NotEnoughPoints
from scipy.spatial.distance import pdist, squareform

from diarize.methods.signals import Signal, checked_signal, signal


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


def cost(text: str, *, language: str | None = None) -> ScatterCost:
    """Make a ruptures cost of the default pipeline's comparison, for `custom_cost=`.

    A segment costs the more, the more its sentences disagree on which stretches of the text are
    by their writer. A sentence costs about 1, and a split of one writer's text seldom gains 4.

    Args:
        text: The text, of any length.
        language: An ISO 639 code or a language's name. Detected when left out.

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
