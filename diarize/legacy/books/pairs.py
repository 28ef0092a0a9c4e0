"""The features of pairs of spans of a long text, compared in batches of bounded size."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import ODDS, Counts, Parts
from diarize.features.matrices import unit_length
from diarize.legacy.books.blocks import (
    BookBlocks,
    reliability_of,
    sparse_one_hot,
    style_cosines,
    topic_vectors,
)

# The comparison learned from spans of up to about this size.
_SAMPLE_WORDS = 4000
# Its memory grows with spans times items, so at most twice this many spans are compared at once.
_GROUP = 40
MEASURES = (
    "vocabulary: content words, cosine by rarity",
    "vocabulary: word pairs, cosine by rarity",
    "vocabulary: uncommon words, repeats of the smaller found",
    "vocabulary: uncommon words, repeats of the larger found",
    "phrasing: masked pairs, cosine by rarity",
)


def samples_of(words: NDArray, labels: NDArray[np.int64]) -> sparse.csr_array:
    """Sets by blocks: all of a set's blocks, or evenly spaced ones where it is too long."""
    kept = []
    for label, total in enumerate(np.bincount(labels, words)):
        own = np.flatnonzero(labels == label)
        count = int(np.ceil(len(own) * min(_SAMPLE_WORDS / total, 1)))
        kept.append(own[np.arange(count) * len(own) // count])
    columns = np.concatenate(kept)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, (labels[columns], columns)), shape=(len(kept), len(labels)))


def _without_unused(counts: Counts) -> Counts:
    items = counts.items
    is_used = np.zeros(len(counts.keys), bool)
    is_used[items.indices] = True
    keys, columns = counts.keys[is_used], is_used.cumsum(dtype=np.int32)[items.indices] - 1
    used = sparse.csr_array((items.data, columns, items.indptr), (len(counts.words), len(keys)))
    return Counts(keys, used, counts.habits, counts.words)


def compare(
    blocks: BookBlocks, parts: sparse.csr_array, sets: NDArray, first: NDArray, second: NDArray
) -> NDArray[np.float64]:
    """ODDS and MEASURES by pairs of `sets`. `parts` is parts by blocks, `sets` sets by parts."""
    background, scorer = blocks.comparer
    counts = _without_unused(blocks.counts.merged(parts))
    table = Parts(counts, background).compare(sets, first, second)
    return np.vstack([scorer.log_odds(table).T, table.select(MEASURES).T])


def _batches(count: int) -> Sequence[NDArray[np.int64]]:
    """Split `count` spans into batches, such that each pair is in at least one."""
    groups = np.array_split(np.arange(count), max(-(-count // _GROUP), 2))
    return [np.concatenate(pair) for pair in combinations(groups, 2)]


def compare_all(blocks: BookBlocks, spans: sparse.csr_array) -> dict[str, NDArray[np.float64]]:
    """Spans by spans, for each of ODDS and MEASURES. `spans` is two or more spans by blocks."""
    names, count = (*ODDS, *MEASURES), spans.shape[0]
    found = np.zeros((len(names), count, count))
    for batch in _batches(count):
        first, second = np.triu_indices(len(batch), 1)
        values = compare(blocks, spans[batch], np.eye(len(batch)), first, second)
        found[:, batch[first], batch[second]] = found[:, batch[second], batch[first]] = values
    return dict(zip(names, found, strict=True))


def pair_weights(words: NDArray) -> NDArray[np.float64]:
    """Parts by parts: the reliability of each pair, and 0 for a part with itself."""
    return np.outer(reliability_of(words), reliability_of(words)) * (1 - np.eye(len(words)))


def above_usual(values: NDArray, words: NDArray, apart: NDArray) -> NDArray[np.float64]:
    """Double-centre the similarities `values`, weighting pairs by `words` and by `apart`."""
    pairs = pair_weights(words) * (apart + 0.02)
    usual = (values * pairs).sum(axis=1) / pairs.sum(axis=1)
    return values - np.add.outer(usual, usual) + np.average(values, weights=pairs)


def _among_others(similarity: NDArray, words: NDArray, apart: NDArray) -> dict[str, NDArray]:
    excess, is_self = above_usual(similarity, words, apart), np.eye(len(words), dtype=bool)
    best = np.where(is_self, -np.inf, excess).max(axis=1)
    with_others: NDArray = excess * ~is_self * np.sqrt(reliability_of(words))
    rows = unit_length(with_others)
    spread = np.sqrt(np.average(excess**2, weights=pair_weights(words) * (apart + 0.02)))
    return {
        "above the usual": excess,
        "in spreads": excess / (spread + 1e-3),
        "below their best, least": excess - np.minimum.outer(best, best),
        "below their best, most": excess - np.maximum.outer(best, best),
        "agreement on others": rows @ rows.T,
    }


def pair_columns(
    blocks: BookBlocks, labels: NDArray[np.int64], apart: NDArray
) -> dict[str, NDArray]:
    """Compare all parts of a long text.

    Args:
        blocks: The text.
        labels: Each block's part. There are two or more.
        apart: Parts by parts, the probability so far that they come from different sources.

    Returns:
        By feature, parts by parts. Higher means more similar, except in the ODDS themselves.
    """
    samples, members = samples_of(blocks.words, labels), sparse_one_hot(labels)
    words, background = samples @ blocks.words, blocks.comparer.background
    columns = compare_all(blocks, samples)
    styles = style_cosines(samples @ blocks.style, words, background)
    columns |= {f"in the text: {name}": values for name, values in styles.items()}
    for name, view in blocks.topics.items():
        vectors = topic_vectors(members @ view)
        columns[f"in the text: {name}"] = (vectors @ vectors.T).toarray()
    for name, values in list(columns.items()):
        found = _among_others(-values if name in ODDS else values, words, apart)
        columns |= {f"{name}, {detail}": relative for detail, relative in found.items()}
    columns["size: the smaller"] = np.minimum.outer(words, words)
    columns["size: the larger"] = np.maximum.outer(words, words)
    return columns
