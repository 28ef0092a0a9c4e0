"""A method's input, and the steps that several methods share."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score

from diarize.features.items import Units
from diarize.languages import lists_for
from diarize.writers import AnyLinkingModel, Indices, Pairs, Prose

LabelsAndLinks = tuple[Indices, Pairs]

_COUNTS_TRIED = 20


@dataclass(frozen=True)
class ClusteringInput:
    """Two texts or more, and the bounds on their authors."""

    prose: Sequence[Prose]
    language: str
    fewest: int
    most: int
    model: AnyLinkingModel

    def __len__(self) -> int:
        return len(self.prose)

    @cached_property
    def units(self) -> Units:
        return Units([" ".join(prose) for prose in self.prose], lists_for(self.language))


def links(scores: NDArray, labels: Indices | None = None) -> Pairs:
    """Every pair of a square matrix, or with `labels` those inside a group."""
    first, second = np.triu_indices(len(scores), 1)
    pairs = Pairs(first, second, scores[first, second].astype(np.float64).clip(0, 1))
    return pairs if labels is None else pairs.where(labels[first] == labels[second])


def coordinates(vectors: sparse.csr_array) -> NDArray[np.float64]:
    """The same lengths and angles, in as many columns as there are rows."""
    values, directions = np.linalg.eigh((vectors @ vectors.T).toarray().astype(np.float64))
    return directions * np.sqrt(values.clip(0))


def k_means(points: NDArray, k: int) -> Indices:
    # Identical texts leave clusters empty, which the result shows.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(k, n_init=1, random_state=0).fit_predict(points)


def best_k_means(points: NDArray, inputs: ClusteringInput) -> Indices:
    """The k-means clustering with the highest mean silhouette."""
    # A silhouette needs two clusters, and one with two members.
    low, high = max(inputs.fewest, 2), min(inputs.most, len(points) - 1)
    counts = (
        np.unique(np.linspace(low, high, _COUNTS_TRIED).round()) if low <= high else [inputs.most]
    )
    tried = [k_means(points, int(k)) for k in counts]
    distances = pairwise_distances(points)

    def silhouette(labels: Indices) -> float:
        is_defined = 1 < len(set(labels)) < len(labels)
        return silhouette_score(distances, labels, metric="precomputed") if is_defined else -1

    return max(tried, key=silhouette)
