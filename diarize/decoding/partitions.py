"""Group blocks into k authors, for every k, from the probabilities that pairs share one."""

import numpy as np
from numpy.typing import NDArray

MAX_AUTHORS = 20


def embed(same: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points whose dot products are the probabilities that two blocks share an author."""
    roots = np.sqrt(shares)
    values, vectors = np.linalg.eigh(same * np.outer(roots, roots))
    return (vectors * np.sqrt(np.maximum(values, 0)) / roots[:, None])[:, ::-1]


def expected_bcubed(same: NDArray, shares: NDArray, labels: NDArray) -> float:
    together = labels[:, None] == labels
    right = (same * together) @ shares
    precision, recall = shares @ (right / (together @ shares)), shares @ (right / (same @ shares))
    return float(2 * precision * recall / (precision + recall))


def agglomerate(same: NDArray, shares: NDArray) -> dict[int, NDArray[np.int64]]:
    """Average linkage on log probabilities, with blocks weighted by their words."""
    links, sizes, labels = np.log(np.maximum(same, 1e-6)), shares.copy(), np.arange(len(shares))
    np.fill_diagonal(links, -np.inf)
    partitions = {}
    for k in range(len(shares), 0, -1):
        if k <= MAX_AUTHORS:
            # A group bears the number of its first block, so these are in order of appearance.
            partitions[k] = np.cumsum(labels == np.arange(len(labels)))[labels] - 1
        kept, gone = sorted(divmod(int(links.argmax()), len(links)))
        summed = links[kept] * sizes[kept] + links[gone] * sizes[gone]
        links[kept] = links[:, kept] = summed / (sizes[kept] + sizes[gone])
        links[gone] = links[:, gone] = -np.inf
        sizes[kept] += sizes[gone]
        labels[labels == gone] = kept
    return dict(sorted(partitions.items()))
