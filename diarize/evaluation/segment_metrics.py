"""The measures of changepoint detection and text segmentation.

Each takes two segmentations of one sequence as ruptures writes them: the end of every segment,
the last being the length.
"""

from collections.abc import Sequence

import numpy as np
from ruptures import metrics

Ends = Sequence[int]


def f1_with_margin(true: Ends, found: Ends, margin: int) -> float:
    """As in the Turing Change Point benchmark (van den Burg and Williams 2020).

    The start counts as a changepoint of both, and each true one takes the nearest found one that
    is free. ruptures' `precision_recall` does neither.
    """
    free, hits = {0, *found[:-1]}, 0
    for point in (0, *true[:-1]):
        near = [(abs(point - other), other) for other in free if abs(point - other) <= margin]
        if near:
            free.remove(min(near)[1])
            hits += 1
    return 2 * hits / (len(true) + len(found))


def covering(true: Ends, found: Ends) -> float:
    """The best Jaccard index of each true segment with a found one, weighted by its length."""
    starts, ends = np.array([0, *found[:-1]]), np.array(found)
    total = 0.0
    for start, end in zip([0, *true[:-1]], true, strict=True):
        shared = (np.minimum(end, ends) - np.maximum(start, starts)).clip(0)
        total += (end - start) * (shared / (end - start + ends - starts - shared)).max()
    return float(total / true[-1])


def pk(true: Ends, found: Ends) -> float:
    """Beeferman et al. (1999): how often the two disagree on whether a segment holds both of two
    items, which lie half a mean true segment apart."""
    length = true[-1]
    if length < 2:
        return 0.0
    k = max(1, round(length / len(true) / 2))
    first, second = (np.searchsorted(ends, np.arange(length), "right") for ends in (true, found))
    return float(np.mean((first[k:] == first[:-k]) != (second[k:] == second[:-k])))


def hausdorff(true: Ends, found: Ends) -> float:
    """The greatest distance from a changepoint to the other's nearest. Where only one of the two
    has any, the length."""
    if len(true) == 1 or len(found) == 1:
        return 0.0 if len(true) == len(found) else float(true[-1])
    return float(metrics.hausdorff(true, found))


def rand_index(true: Ends, found: Ends) -> float:
    """The share of pairs of items that both put in one segment, or both in two."""
    return float(metrics.randindex(list(true), list(found))) if true[-1] > 1 else 1.0
