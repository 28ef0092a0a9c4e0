"""The baselines of PAN 2016 (Stamatatos et al. 2016, section 3.4)."""

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks, links


def random_answer(size: int, fewest: int, most: int, seed: int) -> LabelsAndLinks:
    rng = np.random.default_rng(seed)
    labels = rng.integers(rng.integers(fewest, most + 1), size=size)
    return labels, links(rng.random((size, size)), labels)


def random(inputs: ClusteringInput) -> LabelsAndLinks:
    return random_answer(len(inputs), inputs.fewest, inputs.most, seed=0)


def singleton(inputs: ClusteringInput) -> LabelsAndLinks:
    labels = np.arange(len(inputs))
    return labels, links(np.eye(len(inputs)), labels)


def cosine(inputs: ClusteringInput) -> LabelsAndLinks:
    """Over the words that occur at least three times in the collection."""
    counts = inputs.units.counts("words")
    return np.arange(len(inputs)), links(cosine_similarity(counts * (counts.sum(axis=0) >= 3)))
