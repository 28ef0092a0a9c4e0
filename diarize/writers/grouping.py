"""From links to groups: average linkage, cut where BCubed F is expected to peak."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from diarize.writers.profiles import Indices

_MAX_COMPONENT = 2_000


class Pairs(NamedTuple):
    """Scored pairs of texts, each once. A pair that is not listed has a probability of 0."""

    first: Indices
    second: Indices
    scores: NDArray[np.float64]

    @classmethod
    def empty(cls) -> "Pairs":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

    def ranked(self) -> "Pairs":
        """The highest score first."""
        return self.where(np.argsort(-self.scores, kind="stable"))

    def where(self, which: NDArray | slice) -> "Pairs":
        return Pairs(self.first[which], self.second[which], self.scores[which])

    def matrix(self, size: int) -> sparse.csr_array:
        half = sparse.csr_array((self.scores, (self.first, self.second)), shape=(size, size))
        return half + half.T


def components(size: int, first: Indices, second: Indices) -> Indices:
    """The connected component of each of `size` texts, given pairs that are linked."""
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def members_of(labels: NDArray) -> list[Indices]:
    """The indices that have each label, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _parts(size: int, pairs: Pairs) -> list[Indices]:
    """Connected components, split at their weakest links until each fits a full matrix."""
    while True:
        labels = components(size, pairs.first, pairs.second)
        in_large = (np.bincount(labels) > _MAX_COMPONENT)[labels[pairs.first]]
        if not in_large.any():
            return members_of(labels)
        pairs = pairs.where(~in_large | (pairs.scores > np.quantile(pairs.scores[in_large], 0.2)))


def _recall(inside: NDArray, total: NDArray) -> float:
    """The expected BCubed recall, summed over texts.

    Both arguments are 2 by texts: the mean and the variance of the number of texts by the same
    writer, `inside` the text's group and in `total`.
    """
    whole = 1 + total[0]
    return float(((1 + inside[0]) / whole * (1 + (total[1] - inside[1]) / whole**2)).sum())


def _merges(
    part: Indices, probabilities: NDArray
) -> Iterator[tuple[float, int, int, float, float]]:
    """Each merge: its mean probability, a text of each side, its gains in precision and recall."""
    variances = probabilities * (1 - probabilities)
    total = np.stack([probabilities.sum(axis=1), variances.sum(axis=1)])
    inside = np.zeros_like(total)
    groups = {index: np.array([index]) for index in range(len(part))}
    tree = linkage(squareform(1 - probabilities, checks=False), "average")
    for number, (left, right, distance, _) in enumerate(tree, len(part)):
        a, b = groups.pop(int(left)), groups.pop(int(right))
        groups[number] = both = np.append(a, b)
        precision = (1 + inside[0, a]).mean() + (1 + inside[0, b]).mean()
        recall = _recall(inside[:, both], total[:, both])
        across = np.stack([probabilities[np.ix_(a, b)], variances[np.ix_(a, b)]])
        inside[:, a] += across.sum(axis=2)
        inside[:, b] += across.sum(axis=1)
        gains = (1 + inside[0, both]).mean() - precision, _recall(inside[:, both], total[:, both])
        yield 1 - distance, part[a[0]], part[b[0]], gains[0], gains[1] - recall


def group(size: int, pairs: Pairs, fewest: int, most: int, threshold: float = 0) -> Indices:
    """A label for each text, with between `fewest` and `most` different ones.

    Unless `most` demands it, no two sets are joined at a mean probability under `threshold`.
    """
    probabilities, parts = pairs.matrix(size), _parts(size, pairs)
    found = [m for p in parts if len(p) > 1 for m in _merges(p, probabilities[p][:, p].toarray())]
    found.sort(key=lambda merge: -merge[0])
    # Texts that nothing links are joined only when the caller's numbers demand it.
    found += [(0, parts[0][0], part[0], -1, 0) for part in parts[1:]]
    means, first, second, precision, recall = np.array(found).reshape(-1, 5).T
    total = np.stack(
        [probabilities.sum(axis=1), (probabilities - probabilities * probabilities).sum(axis=1)]
    )
    precision = np.cumsum([size, *precision])
    recall = np.cumsum([_recall(np.zeros_like(total), total), *recall])
    allowed = slice(
        size - most, int(np.clip((means >= threshold).sum(), size - most, size - fewest)) + 1
    )
    count = size - most + int(np.argmax((precision * recall / (precision + recall))[allowed]))
    return components(size, first[:count].astype(np.int64), second[:count].astype(np.int64))
