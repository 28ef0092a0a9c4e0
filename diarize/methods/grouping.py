"""From breaks to authors and intrusions, so that a method which finds borders answers any task."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from diarize.errors import InputError
from diarize.methods.base import MAX_SENTENCES, LabellingInput, Labels, between
from diarize.methods.signals import Signal

# In Task A, the main author wrote at least 70%.
_MOST_INTRUDED = 0.3


def answer_from_breaks(inputs: LabellingInput, signal: Signal, breaks: Sequence[int]) -> Labels:
    if inputs.task == "breaches":
        return between(breaks, len(inputs))
    if len(breaks) >= MAX_SENTENCES:
        raise InputError(
            f"the search found {len(breaks) + 1:,} segments, and {MAX_SENTENCES:,} at most can be "
            "grouped by author: raise its penalty, or ask for breaches"
        )
    if inputs.task == "intrusions":
        return _intrusions(signal, sorted(breaks), inputs.lengths)
    return _authors(signal, sorted(breaks), inputs.fewest, inputs.most)


def _ward(means: Signal, sizes: NDArray, others: Signal, other_sizes: NDArray) -> NDArray:
    """How much the squared error grows when one set of sentences joins another."""
    weights = np.outer(sizes, other_sizes) / np.add.outer(sizes, other_sizes)
    return weights * cdist(means, others, "sqeuclidean")


def _best_split(signal: Signal, breaks: list[int]) -> int:
    gains = np.full(len(signal), -1.0)
    for start, end in pairwise([0, *breaks, len(signal)]):
        left = np.arange(1, end - start)
        drift = np.cumsum(signal[start:end] - signal[start:end].mean(axis=0), axis=0)[:-1]
        gains[start + 1 : end] = (drift**2).sum(axis=1) * (1 / left + 1 / (end - start - left))
    return int(gains.argmax())


def _authors(signal: Signal, breaks: list[int], fewest: int, most: int) -> Labels:
    """Ward's linkage, while two groups differ less than half as much as any two neighbours."""
    while len(breaks) + 1 < fewest:
        breaks = sorted([*breaks, _best_split(signal, breaks)])
    segment = between(breaks, len(signal))
    sizes = np.bincount(segment).astype(np.float64)
    means = np.add.reduceat(signal, [0, *breaks]) / sizes[:, None]
    costs = _ward(means, sizes, means, sizes)
    limit = np.diagonal(costs, 1).min(initial=np.inf) / 2
    np.fill_diagonal(costs, np.inf)
    author, alive = np.arange(len(sizes)), np.ones(len(sizes), dtype=bool)
    for count in range(len(sizes), fewest, -1):
        kept, gone = divmod(int(costs.argmin()), len(sizes))
        if count <= most and costs[kept, gone] >= limit:
            break
        total = sizes[kept] + sizes[gone]
        means[kept] = (sizes[kept] * means[kept] + sizes[gone] * means[gone]) / total
        sizes[kept], alive[gone], author[author == gone] = total, False, kept
        row = _ward(means[[kept]], sizes[[kept]], means, sizes)[0]
        costs[kept] = costs[:, kept] = np.where(alive, row, np.inf)
        costs[gone] = costs[:, gone] = costs[kept, kept] = np.inf
    return author[segment]


def _intrusions(signal: Signal, breaks: list[int], lengths: NDArray) -> Labels:
    """Flag other authors' segments, the least like the whole text first, up to the limit."""
    authors, segment = _authors(signal, breaks, 1, len(signal)), between(breaks, len(signal))
    main, starts = np.bincount(authors, lengths).argmax(), [0, *breaks]
    means = np.add.reduceat(signal, starts) / np.bincount(segment)[:, None]
    sizes, room = np.bincount(segment, lengths), _MOST_INTRUDED * lengths.sum()
    flagged = np.zeros(len(starts), dtype=np.int64)
    for index in np.argsort(-((means - signal.mean(axis=0)) ** 2).sum(axis=1), kind="stable"):
        if authors[starts[index]] != main and sizes[index] <= room:
            flagged[index], room = 1, room - sizes[index]
    return flagged[segment]
