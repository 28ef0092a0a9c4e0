"""Group blocks into k authors, for every k, from the probabilities that pairs share one."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.assembly import by_first_appearance

MAX_AUTHORS = 20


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
            partitions[k] = by_first_appearance(labels)
        kept, gone = divmod(int(links.argmax()), len(links))
        merged = np.average(links[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        links[kept] = links[:, kept] = merged
        links[gone] = links[:, gone] = -np.inf
        sizes[kept] += sizes[gone]
        labels[labels == gone] = kept
    return dict(sorted(partitions.items()))
