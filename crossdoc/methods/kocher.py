"""Kocher (2016), as Stamatatos et al. describe it: very frequent terms, and groups of the texts
that a path of significant links connects. The distance and the level are this project's choice.
"""

import numpy as np
from scipy.special import ndtr
from sklearn.metrics import pairwise_distances

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks, links
from diarize.features.items import count
from diarize.writers import components

_TERMS = 200
_SIGNIFICANT = 0.975


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    units, size = inputs.units, len(inputs)
    counts = count(units.field("lower").where(~units.tokens["newline"]), size)
    frequent = np.argsort(-counts.sum(axis=0), kind="stable")[:_TERMS]
    rates = counts[:, frequent].toarray() / counts.sum(axis=1)[:, None]
    distances = pairwise_distances(rates, metric="manhattan")
    others = distances[~np.eye(size, dtype=bool)].reshape(size, -1)
    nearness = (others.mean(axis=1) - distances) / (others.std(axis=1) + 1e-9)
    # A link has to stand out among the distances of both its texts.
    pairs = links(ndtr(np.minimum(nearness, nearness.T)))
    return components(size, *pairs.where(pairs.scores > _SIGNIFICANT)[:2]), pairs
