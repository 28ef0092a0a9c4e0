"""The features of two parts of a long text: their comparison, also relative to the other pairs."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS
from diarize.features.membership import sparse_one_hot
from diarize.features.style import unit_length
from diarize.pipeline.books.blocks import BookBlocks
from diarize.pipeline.books.spans import compare_all, samples_of
from diarize.pipeline.books.weighting import reliability_of, style_cosines, topic_vectors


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
