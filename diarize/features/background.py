"""What many writers' texts say about each item of a language."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.features.masking import HASH_BITS, ITEM_VIEWS
from diarize.features.style import surprise, unit_length

# Each is a natural logarithm. Given that a span has the item, the second is the odds that one
# word of a near-topic stranger's text has it too. The last two are how much higher those odds are
# in the rest of the same text, and in the same writer's other work.
STATISTICS = ("rarity", "stranger's rate", "same text", "same writer")
# Statistics are stored in steps of this size, a byte each.
STEP = 1 / 8
# The style axes: first those on which a text agrees with itself, then with its writer's other work.
TEXT_AXES, WRITER_AXES = 32, 128


@dataclass(frozen=True, eq=False)
class Background:
    """Items and words are known by hash only, so it holds no vocabulary."""

    common_words: NDArray[np.uint32]
    keys: NDArray[np.uint32]
    # A row for each key, then one for the unknown items of each view, in units of STEP.
    statistics: NDArray[np.int8]
    # The commonest items of style, whose rates make a span's style vector.
    style_keys: NDArray[np.uint32]
    # For each of those: its rate for a word, its mean in style vectors, and its weight.
    style_norms: NDArray[np.float32]
    style_axes: NDArray[np.float16]

    @classmethod
    def empty(cls) -> "Background":
        """For a language without training texts: all items are unknown, and weigh the same."""
        none = np.zeros(0, np.uint32)
        statistics = np.tile(np.divide([4, -8, 1, 0.5], STEP).astype("i1"), (len(ITEM_VIEWS), 1))
        axes = np.zeros((0, TEXT_AXES + WRITER_AXES), np.float16)
        return cls(none, none, statistics, none, np.zeros((3, 0), np.float32), axes)

    @cached_property
    def _axes(self) -> NDArray[np.float32]:
        return self.style_axes.astype(np.float32)

    def styles(self, uses: NDArray[np.float32], words: NDArray) -> tuple[NDArray, NDArray]:
        """From spans by `style_keys`: their weighted style vectors, and those on the axes."""
        rates, mean, weights = self.style_norms
        vectors = style_vectors(uses, words, rates)
        vectors -= mean
        projected = vectors @ self._axes
        vectors *= weights
        return vectors, projected

    def look_up(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Statistics by `keys`, and which of them are unknown."""
        places, is_known = find_sorted(self.keys, keys)
        rows = np.where(is_known, places, len(self.keys) + (keys >> HASH_BITS))
        return self.statistics.take(rows, axis=0).T * np.float32(STEP), ~is_known


def style_vectors(uses: NDArray[np.float32], words: NDArray, rates: NDArray) -> NDArray[np.float32]:
    return unit_length(surprise(uses, words, rates))


def find_sorted(known: NDArray, keys: NDArray) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each key's place in the sorted array `known`, and whether it is there."""
    places = known.searchsorted(keys)
    if not len(known):
        return places, np.zeros(len(keys), bool)
    return places, known.take(places, mode="clip") == keys
