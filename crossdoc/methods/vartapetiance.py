"""After Vartapetiance and Gillam (2016), reconstructed from the survey by Stamatatos et al.

Two texts are linked where a verification distance over very frequent words is under a threshold,
and linked texts form a cluster. The number of words, the cosine distance and the threshold are this
project's choice, and were not tuned.
"""

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks, links
from diarize.writers import components

_WORDS = 50
_MOST_DISTANCE = 0.2


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    counts = inputs.units.counts("words")
    frequent = np.argsort(-counts.sum(axis=0), kind="stable")[:_WORDS]
    pairs = links(cosine_similarity(counts[:, frequent]))
    linked = pairs.where(1 - pairs.scores < _MOST_DISTANCE)
    return components(len(inputs), linked.first, linked.second), linked
