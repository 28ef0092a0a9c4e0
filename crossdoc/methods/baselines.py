"""The baselines of PAN 2016 (Stamatatos et al. 2016, section 3.4)."""

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from crossdoc.methods.common import Answer, Question, links


def random_answer(size: int, fewest: int, most: int, seed: int) -> Answer:
    rng = np.random.default_rng(seed)
    labels = rng.integers(rng.integers(fewest, most + 1), size=size)
    return labels, links(rng.random((size, size)), labels)


def random(question: Question) -> Answer:
    return random_answer(len(question), question.fewest, question.most, seed=0)


def singleton(question: Question) -> Answer:
    labels = np.arange(len(question))
    return labels, links(np.eye(len(question)), labels)


def cosine(question: Question) -> Answer:
    """Over the words that occur at least three times in the collection."""
    counts = question.units.counts("words")
    return np.arange(len(question)), links(cosine_similarity(counts * (counts.sum(axis=0) >= 3)))
