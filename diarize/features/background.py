"""Statistics of a language's items, estimated from many writers' texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import find_sorted
from diarize.features.masking import HASH_BITS, ITEM_VIEWS
from diarize.features.matrices import unit_length

# All are natural logarithms. "rarity" is the inverse document frequency. For an item that a span
# has, "stranger's rate" is its odds per word in another writer's text on a near topic. The last two
# are the ratios to those odds in the rest of the same text, and in the same writer's other work.
STATISTICS = ("rarity", "stranger's rate", "same text", "same writer")
# Statistics are stored in steps of this size, a byte each.
STEP = 1 / 8
# The numbers of style axes that are stable within a text, and across one writer's texts.
TEXT_AXES, WRITER_AXES = 32, 128


@dataclass(frozen=True, eq=False)
class Background:
    """The statistics of one language. Items and words are stored as hashes, so it holds no text.

    Attributes:
        common_words: Sorted hashes of the words that are left unmasked.
        keys: The sorted keys of the known items.
        statistics: In units of STEP, by STATISTICS: a row for each key, then a row for the
            unknown items of each view.
        style_keys: The sorted keys of the commonest style items, whose rates make a style vector.
        style_norms: Three rows by `style_keys`: the rate per word, the mean in style vectors, and
            the weight.
        style_axes: `style_keys` by TEXT_AXES + WRITER_AXES, the projection of style vectors.
    """

    common_words: NDArray[np.uint32]
    keys: NDArray[np.uint32]
    statistics: NDArray[np.int8]
    style_keys: NDArray[np.uint32]
    style_norms: NDArray[np.float32]
    style_axes: NDArray[np.float16]

    @classmethod
    def empty(cls) -> "Background":
        """The background of a language without training texts: all items are unknown."""
        none = np.zeros(0, np.uint32)
        statistics = np.tile(np.divide([4, -8, 1, 0.5], STEP).astype("i1"), (len(ITEM_VIEWS), 1))
        axes = np.zeros((0, TEXT_AXES + WRITER_AXES), np.float16)
        return cls(none, none, statistics, none, np.zeros((3, 0), np.float32), axes)

    @cached_property
    def _axes(self) -> NDArray[np.float32]:
        return self.style_axes.astype(np.float32)

    def styles(self, uses: NDArray[np.float32], words: NDArray) -> tuple[NDArray, NDArray]:
        """Compute the style vectors of spans.

        Args:
            uses: Counts, spans by `style_keys`.
            words: The number of words in each span.

        Returns:
            The weighted vectors, spans by `style_keys`, and their projections, spans by axes.
        """
        rates, mean, weights = self.style_norms
        vectors = style_vectors(uses, words, rates)
        vectors -= mean
        projected = vectors @ self._axes
        vectors *= weights
        return vectors, projected

    def look_up(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return the STATISTICS by `keys`, and a mask of the keys that are unknown."""
        places, is_known = find_sorted(self.keys, keys)
        rows = np.where(is_known, places, len(self.keys) + (keys >> HASH_BITS))
        return self.statistics.take(rows, axis=0).T * np.float32(STEP), ~is_known


def damped_residuals(counts: NDArray, words: NDArray, rates: NDArray) -> NDArray[np.float32]:
    """Compute Pearson residuals of counts, shrunk so that no single item dominates.

    Args:
        counts: Spans by items.
        words: The number of words in each span.
        rates: Each item's expected count per word.
    """
    expected = np.outer(words.astype(np.float32), rates)
    scores = counts - expected
    expected += 0.7
    scores /= np.sqrt(expected, out=expected)
    damping = np.abs(scores, out=expected)
    damping *= 0.7
    damping += 1
    scores /= np.sqrt(damping, out=damping)
    return scores


def style_vectors(uses: NDArray[np.float32], words: NDArray, rates: NDArray) -> NDArray[np.float32]:
    """Spans by items: the `damped_residuals` of the counts, scaled to length 1."""
    return unit_length(damped_residuals(uses, words, rates))
