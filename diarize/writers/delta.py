"""Burrows's Delta: the mean difference between the standard scores of the commonest words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer

from diarize.writers.profiles import Prose

_WORDS = 150


def delta_distances(text: Prose, people: Sequence[Sequence[Prose]]) -> NDArray[np.float64]:
    """To each person's writing as one. Words are chosen and standardised on the known texts."""
    known = [" ".join(prose) for own in people for prose in own]
    counter = CountVectorizer(token_pattern=r"\w+", max_features=_WORDS).fit(known)
    texts = [*known, " ".join(text)]
    counts, split = counter.transform(texts).toarray(), counter.build_analyzer()
    words = np.array([max(len(split(own)), 1) for own in texts])[:, None]
    deviations = (counts / words)[:-1].std(axis=0)
    starts = np.cumsum([0, *map(len, people)])
    rates = np.add.reduceat(counts, starts) / np.add.reduceat(words, starts)
    return (np.abs(rates[:-1] - rates[-1]) / np.where(deviations, deviations, np.inf)).mean(axis=1)
