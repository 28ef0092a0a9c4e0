"""Group blocks into k authors, for every k, from the probabilities that pairs share one."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

MAX_AUTHORS = 20


def embed(same: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points whose dot products are the probabilities that two blocks share an author."""
    roots = np.sqrt(shares)
    values, vectors = np.linalg.eigh(same * np.outer(roots, roots))
    return (vectors * np.sqrt(np.maximum(values, 0)) / roots[:, None])[:, ::-1]


def expected_bcubed(same: NDArray, shares: NDArray, labels: NDArray) -> float:
    """The BCubed F to be expected of `labels`, given the probabilities `same` of one author."""
    together = labels[:, None] == labels
    right = (same * together) @ shares
    precision, recall = shares @ (right / (together @ shares)), shares @ (right / (same @ shares))
    return float(2 * precision * recall / (precision + recall))


def average_linkage(
    similarities: NDArray, weights: NDArray
) -> Iterator[tuple[NDArray[np.int64], float]]:
    """Each partition from singletons to one group, and the similarity of its two closest groups.

    Groups are numbered by first appearance. SciPy's `linkage` cannot weight its items.
    """
    links, weights, labels = similarities.copy(), weights.copy(), np.arange(len(weights))
    np.fill_diagonal(links, -np.inf)
    for _ in range(len(weights)):
        kept, merged = sorted(divmod(int(links.argmax()), len(links)))
        yield np.cumsum(labels == np.arange(len(labels)))[labels] - 1, float(links[kept, merged])
        summed = links[kept] * weights[kept] + links[merged] * weights[merged]
        links[kept] = links[:, kept] = summed / (weights[kept] + weights[merged])
        links[merged] = links[:, merged] = -np.inf
        weights[kept] += weights[merged]
        labels[labels == merged] = kept


def agglomerate(
    same: NDArray, shares: NDArray, affinity: NDArray | float = 0
) -> dict[int, NDArray[np.int64]]:
    """For each k up to MAX_AUTHORS, the blocks in k groups.

    The linkage is on the log of the probabilities `same`, plus any further `affinity`.
    """
    steps = list(average_linkage(np.log(np.maximum(same, 1e-6)) + affinity, shares))
    return {k: labels for k, (labels, _) in enumerate(steps[::-1][:MAX_AUTHORS], 1)}
