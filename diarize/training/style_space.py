"""Learn a StyleSpace from documents with known authors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from diarize.features.items import Units
from diarize.features.style import (
    BUCKET_BITS,
    N_BUCKETS,
    StyleSpace,
    bucket_occurrences,
    sum_occurrences,
    surprise,
    unit_length,
)
from diarize.text.document import prepare
from diarize.training.corpus import Writing

_MAX_ITEMS = 16_000
_MIN_DOCUMENTS = 4
_BATCH_AUTHORS = 96
_TEMPERATURE = 0.03
_LEARNING_RATE = 0.03


@dataclass(frozen=True, eq=False)
class Sample:
    """A writing as sentences by buckets. Counting is slow, so folds share their samples."""

    writing: Writing
    counts: sparse.csr_array
    words: NDArray[np.float64]

    @classmethod
    def of(cls, writing: Writing) -> "Sample":
        prose = prepare(writing.text, language=writing.language).prose
        units = Units(prose or writing.paragraphs, writing.language)
        counts = sum_occurrences(*bucket_occurrences(units), (len(units), N_BUCKETS))
        return cls(writing, counts, units.words)


class _Pairs:
    """Draws two excerpts by each of several authors of one corpus."""

    def __init__(self, samples: Sequence[Sample], kept: NDArray, rates: NDArray, seed: int) -> None:
        self.samples, self.rates, self.rng = samples, rates, np.random.default_rng(seed)
        self.columns = np.full(N_BUCKETS, len(kept), dtype=np.int32)
        self.columns[kept] = np.arange(len(kept))
        grouped: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
        for sample in samples:
            grouped[sample.writing.corpus][sample.writing.author].append(sample)
        self.authors = {corpus: list(authors.values()) for corpus, authors in grouped.items()}
        # Halves of one document share its subject, so they serve only where there is no better.
        self.prolific = {
            corpus: prolific
            for corpus, authors in self.authors.items()
            if len(prolific := [own for own in authors if len(own) > 1]) > 1
        }

    def _excerpt(self, sample: Sample, low: int, high: int) -> tuple[Sample, int, int]:
        size, before = self.rng.integers(low, high), np.append(0, np.cumsum(sample.words))
        start = int(self.rng.integers(max(before.searchsorted(before[-1] - size), 1)))
        return sample, start, min(int(before.searchsorted(before[start] + size)), len(sample.words))

    def _two(self, own: list[Sample]) -> list[tuple[Sample, int, int]]:
        if len(own) == 1:
            size = len(own[0].words)
            return [(own[0], 0, max(size // 2, 1)), (own[0], size // 2, size)]
        first, second = self.rng.choice(len(own), 2, replace=False)
        return [self._excerpt(own[first], 150, 400), self._excerpt(own[second], 300, 800)]

    def draw(self, corpus: str) -> NDArray[np.float32]:
        """Rows 0 and 1 are by one author, rows 2 and 3 by the next, and so on."""
        authors = self.prolific.get(corpus, self.authors[corpus])
        chosen = self.rng.permutation(len(authors))[:_BATCH_AUTHORS]
        excerpts = [excerpt for index in chosen for excerpt in self._two(authors[index])]
        counts = np.empty((len(excerpts), len(self.rates)), dtype=np.float32)
        for row, (sample, start, end) in zip(counts, excerpts, strict=True):
            cells = slice(sample.counts.indptr[start], sample.counts.indptr[end])
            columns = self.columns[sample.counts.indices[cells]]
            row[:] = np.bincount(columns, sample.counts.data[cells], len(row) + 1)[:-1]
        words = np.array([sample.words[start:end].sum() for sample, start, end in excerpts])
        return surprise(counts, words, self.rates)


def _background(
    samples: Sequence[Sample], shares: Mapping[str, float]
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float64]]:
    """The commonest buckets, their rates for a word, and how much each bunches in documents."""
    corpus_words: dict[str, float] = defaultdict(float)
    for sample in samples:
        corpus_words[sample.writing.corpus] += sample.words.sum()
    rates, documents, total, repeats = np.zeros((4, N_BUCKETS))
    for sample in samples:
        found, inverse = np.unique(sample.counts.indices, return_inverse=True)
        counts, corpus = np.bincount(inverse, sample.counts.data), sample.writing.corpus
        rates[found] += counts * shares[corpus] / corpus_words[corpus]
        documents[found] += 1
        total[found] += counts
        repeats[found] += counts * (counts - 1)
    rates *= documents >= _MIN_DOCUMENTS
    kept = np.sort(np.argsort(-rates, kind="stable")[: min(_MAX_ITEMS, np.count_nonzero(rates))])
    return kept.astype(np.int32), rates[kept].astype(np.float32), (repeats / (total + 1))[kept]


def _contrastive_gradient(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of the InfoNCE loss, with respect to the logarithm of each item's weight."""
    units = unit_length(vectors - vectors.mean(axis=0))
    first, second = units[::2], units[1::2]
    similarity = first @ second.T
    odds = np.exp((similarity - similarity.max()) / _TEMPERATURE)
    pull = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0)
    pull[np.diag_indices_from(pull)] -= 2
    stretch = pull * similarity
    across = 2 * np.einsum("ij,ij->j", first, pull @ second)
    return (across - stretch.sum(axis=1) @ first**2 - stretch.sum(axis=0) @ second**2) / len(first)


def _fit_weights(pairs: _Pairs, corpora: NDArray, groups: Sequence[NDArray]) -> NDArray[np.float32]:
    """A log weight is a sum over the item's groups, so rare items learn from their like."""
    effects, means, squares = ([np.zeros(g.max() + 1) for g in groups] for _ in range(3))

    def weights() -> NDArray[np.float32]:
        return np.exp(sum(e[g] for e, g in zip(effects, groups, strict=True))).astype(np.float32)

    for step, corpus in enumerate(corpora, 1):
        gradient = _contrastive_gradient(pairs.draw(corpus) * weights())
        rate = _LEARNING_RATE * min(1, 2 * (1 - step / len(corpora)))
        for effect, mean, square, group in zip(effects, means, squares, groups, strict=True):
            pooled = np.bincount(group, gradient)
            mean += 0.1 * (pooled - mean)
            square += 0.01 * (pooled**2 - square)
            scale = np.sqrt(square / (1 - 0.99**step))
            effect -= rate * mean / (scale + 0.5 * scale.mean() + 1e-12)
    return weights() / np.median(weights())


def _fit_nuisance(pairs: _Pairs, shares: Mapping[str, float], weights: NDArray) -> NDArray:
    differences = []
    for corpus in pairs.prolific or pairs.authors:
        batches = [unit_length(pairs.draw(corpus) * weights) for _ in range(12)]
        found = np.concatenate([batch[::2] - batch[1::2] for batch in batches])
        # A small corpus must not pass its few subjects off as the main ways in which texts vary.
        differences.append(found * np.float32(shares[corpus] / max(len(found), 400)) ** 0.5)
    stacked = np.concatenate(differences)
    rank = max(min(48, len(stacked) // 12), 1)
    _, spreads, directions = randomized_svd(stacked, rank, n_iter=3, random_state=0)
    scaled = directions * np.sqrt(1 - spreads[-1] / (spreads + 1e-12))[:, None]
    # Rounded as a model file stores it, so that a model scores alike before and after saving.
    return scaled.astype(np.float16).astype(np.float32)


def fit_style_space(
    samples: Sequence[Sample], shares: Mapping[str, float], seed: int = 0
) -> StyleSpace:
    """`samples` are in one language; `shares` says how much each of their corpora counts."""
    corpora = sorted({sample.writing.corpus for sample in samples})
    odds = np.array([shares[corpus] for corpus in corpora]) / sum(shares[c] for c in corpora)
    shares = dict(zip(corpora, odds, strict=True))
    kept, rates, bunching = _background(samples, shares)
    pairs = _Pairs(samples, kept, rates, seed)
    n_authors = sum(map(len, pairs.authors.values()))
    groups = [
        (kept >> BUCKET_BITS) * 4 + np.searchsorted([3e-4, 1e-3, 5e-3], rates),
        np.searchsorted(np.quantile(bunching, np.arange(1, 10) / 10), bunching),
    ]
    # With few authors, a weight of each item's own would only learn those authors.
    if n_authors >= 200:
        groups.append(np.arange(len(kept)))
    steps = 300 if n_authors >= 200 else 30
    weights = _fit_weights(pairs, pairs.rng.choice(corpora, steps, p=odds), groups)
    return StyleSpace(kept, rates, weights, _fit_nuisance(pairs, shares, weights))
