"""Karaś, Śpiewak and Sobecki (2017), section 1: word 3-grams, five measures and hashing.

The paper does not say how the measures are scaled, what is clustered for the silhouette, or how
k shapes the buckets. Here they are not scaled, k-means is, and a bucket is a signature of k bits:
of six readings, the one whose precision and recall come closest to the paper's with no added
constant. As in its section 1.1, links are scored inside clusters.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from crossdoc.methods.common import (
    ClusteringInput,
    LabelsAndLinks,
    best_k_means,
    coordinates,
    links,
)
from diarize.features.items import VIEWS, buckets, count


def _vectors(inputs: ClusteringInput) -> sparse.csr_array:
    units, sentences = inputs.units, np.array([len(prose) for prose in inputs.prose])
    characters = np.array([len(text) for text in units.texts])
    special = [sum(not c.isalnum() and not c.isspace() for c in text) for text in units.texts]
    measures = [
        special / characters,
        units.total(units.tokens["length"] * units.tokens["word"]) / units.words,
        characters / sentences,
        units.words / sentences,
        np.diff(units.counts("words").indptr) / units.words,
    ]
    trigrams = count(VIEWS["words"](units).ngrams(3), len(units))
    return sparse.hstack([trigrams, sparse.csr_array(np.column_stack(measures))], format="csr")


def superbit_signatures(points: NDArray, bits: int, seed: int = 0) -> NDArray[np.bool_]:
    """The sides of random hyperplanes that are made orthogonal (Ji et al. 2012)."""
    planes = np.linalg.qr(np.random.default_rng(seed).normal(size=(points.shape[1], bits)))[0]
    return points @ planes > 0


def superbit(inputs: ClusteringInput) -> LabelsAndLinks:
    points = coordinates(_vectors(inputs))
    k = len(set(best_k_means(points, inputs)))
    # Centred, because otherwise all vectors lie on one side of nearly every hyperplane.
    signatures = superbit_signatures(points - points.mean(axis=0), k)
    labels = np.unique(signatures, axis=0, return_inverse=True)[1].ravel()
    return labels, links(cosine_similarity(points), labels)


def minhash(inputs: ClusteringInput) -> LabelsAndLinks:
    """A text's signature is the least hash among its word 3-grams."""
    points, trigrams = coordinates(_vectors(inputs)), VIEWS["words"](inputs.units).ngrams(3)
    least = np.full(len(inputs), np.iinfo(np.int64).max)
    np.minimum.at(least, trigrams.units, buckets(trigrams.hashes, "minhash", 62))
    labels = least % len(set(best_k_means(points, inputs)))
    return labels, links(cosine_similarity(points), labels)
