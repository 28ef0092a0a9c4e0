"""How alike two sets of sentences are, under several views of the same document.

Every view is linear in the sentences, so the dot products of sentences, or of blocks of them,
are all that is needed to compare any two sets.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.habits import Habits
from diarize.features.membership import members_between

TOPIC_VIEWS = ("content words", "names", "word pairs", "character 4-grams")
STYLE_VIEWS = (
    "function words",
    "punctuation",
    "phrasing pairs",
    "grammar pairs",
    "character 3-grams",
)


def merged_rows(rows: sparse.csr_array, edges: NDArray[np.int64]) -> sparse.csr_array:
    """Sum the rows from each edge up to the next. The result may hold duplicate entries."""
    starts = rows.indptr[edges]
    cells = slice(starts[0], starts[-1])
    parts = (rows.data[cells], rows.indices[cells], starts - starts[0])
    return sparse.csr_array(parts, shape=(len(edges) - 1, rows.shape[1]))


@dataclass(frozen=True, eq=False)
class View:
    """A weighted vector for each sentence. The text's mean is the sum of these, per word.

    Attributes:
        shared: Sentences by the items that occur in more than one.
        private: Each sentence's squared norm over the items that only it has.
        with_mean: Each sentence's dot product with the mean.
        mean_norm: The squared norm of the mean.
        spread: The variance of the vectors about the mean, per word.
        centred: Whether the mean is subtracted before comparing.
    """

    shared: sparse.csr_array
    private: NDArray[np.float64]
    with_mean: NDArray[np.float64]
    mean_norm: float
    spread: float
    centred: bool

    @property
    def is_topic(self) -> bool:
        """Only views of topic are left uncentred, so that their cosines measure shared items."""
        return not self.centred

    @classmethod
    def of(cls, vectors: sparse.csr_array, words: NDArray[np.float64], centred: bool) -> "View":
        """Build a view from `vectors`, sentences by items, and each sentence's `words`."""
        n_units, n_items = vectors.shape
        items, values = vectors.indices.astype(np.intp), vectors.data.astype(np.float64)
        is_shared = np.bincount(items, minlength=n_items) > 1
        keep = is_shared[items]
        kept, alone = np.flatnonzero(keep), np.flatnonzero(~keep)
        columns = (np.cumsum(is_shared, dtype=np.int32) - 1)[items[kept]]
        row_starts = kept.searchsorted(vectors.indptr).astype(np.int32)
        shape = (n_units, max(np.count_nonzero(is_shared), 1))
        shared = sparse.csr_array((vectors.data[kept], columns, row_starts), shape=shape)
        mean = np.bincount(items, values, n_items) / words.sum()
        with_mean, mean_norm = vectors @ mean, float(mean @ mean)
        scatter = (values**2).sum() - 2 * words @ with_mean + words @ words * mean_norm
        units = np.repeat(np.arange(n_units), np.diff(vectors.indptr - row_starts))
        private = np.bincount(units, values[alone] ** 2, n_units).astype(np.float64)
        return cls(shared, private, with_mean, mean_norm, scatter / words.sum() + 1e-9, centred)

    @classmethod
    def of_counts(cls, counts: sparse.csr_array, words: NDArray, is_topic: bool) -> "View":
        """Weight the roots of `counts` by rarity: strongly for topic, weakly for style."""
        in_units = np.maximum(np.bincount(counts.indices), 1)
        rarity = np.log((counts.shape[0] + 1) / in_units) if is_topic else (in_units + 3.0) ** -0.5
        data = (np.sqrt(counts.data) * rarity.take(counts.indices)).astype(np.float32)
        weighted = sparse.csr_array((data, counts.indices, counts.indptr), shape=counts.shape)
        return cls.of(weighted, words, centred=not is_topic)

    @classmethod
    def of_habits(cls, habits: Habits, words: NDArray[np.float64]) -> "View":
        """Use the habits' standardised residuals as vectors."""
        total = habits.bases.sum(axis=0)
        residuals = habits.counts - habits.bases * habits.counts.sum(axis=0) / total
        scaled = residuals / np.sqrt(habits.variances * total / words.sum())
        return cls.of(sparse.csr_array(scaled.astype(np.float32)), words, centred=True)

    def dots(self, edges: NDArray[np.int64], words: NDArray[np.float64]) -> NDArray[np.float64]:
        """The dot products of the runs of sentences between `edges`, of `words` words each."""
        sums = merged_rows(self.shared, edges)
        if sums.shape[0] * sums.shape[1] < 50 * sums.nnz:
            dense = sums.toarray()
            dots = (dense @ dense.T).astype(np.float64)
        else:
            sums = members_between(edges - edges[0]) @ self.shared[edges[0] : edges[-1]]
            dots = (sums @ sums.T).toarray().astype(np.float64)
        dots.flat[:: len(dots) + 1] += np.add.reduceat(self.private[: edges[-1]], edges[:-1])
        if self.centred:
            with_mean = np.add.reduceat(self.with_mean[: edges[-1]], edges[:-1])
            half = np.outer(with_mean - words * self.mean_norm / 2, words)
            dots -= half + half.T
        return dots / self.spread


def cosine(across: NDArray, first: NDArray, second: NDArray) -> NDArray[np.float64]:
    """The cosine of two vectors, from their dot product and their squared norms."""
    return across / np.sqrt(np.maximum(first, 1e-6) * np.maximum(second, 1e-6))


def distance(
    across: NDArray, first: NDArray, second: NDArray, first_words: NDArray, second_words: NDArray
) -> NDArray[np.float64]:
    """The squared distance between two sets' means per word, scaled to be about 1 by chance."""
    ratio = first_words / second_words
    return (first / ratio - 2 * across + second * ratio) / (first_words + second_words)
