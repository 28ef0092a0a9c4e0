"""Sari and Stevenson (2016), as Stamatatos et al. describe them: character n-grams, k-means, and
k by the silhouette. The n-grams' lengths, number and weights are this project's choice.
"""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from crossdoc.methods.common import (
    ClusteringInput,
    LabelsAndLinks,
    best_k_means,
    coordinates,
    links,
)
from diarize.features.items import count

_LENGTHS = (3, 4, 5)
_FEATURES = 10_000


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    grams = [count(inputs.units.characters.ngrams(n), len(inputs)) for n in _LENGTHS]
    counts = sparse.hstack(grams, format="csr")
    frequent = np.argsort(-counts.sum(axis=0), kind="stable")[:_FEATURES]
    points = coordinates(TfidfTransformer().fit_transform(counts[:, frequent]))
    labels = best_k_means(points, inputs)
    return labels, links(points @ points.T, labels)
