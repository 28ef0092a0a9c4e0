"""The features of a collection's pairs, with the collection itself as the background."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.writers.measures import SUBJECT
from diarize.writers.normalisation import (
    BackgroundScores,
    background_sample,
    relative_table,
    size_columns,
)
from diarize.writers.profiles import Indices

# With fewer texts, a pair would dominate its own background.
MIN_TEXTS = 5


@dataclass(frozen=True, eq=False)
class Collection:
    """Two texts or more in one language: their lengths in words, and their background scores."""

    words: NDArray[np.float64]
    scores: BackgroundScores

    @classmethod
    def of(cls, words: NDArray, blocks: Iterable[tuple[Indices, NDArray]]) -> "Collection":
        """`blocks` hold all texts in order, with their measures against the `background_sample`."""
        sample = background_sample(len(words))
        parts = [BackgroundScores.of(found, texts[:, None] != sample) for texts, found in blocks]
        return cls(words, BackgroundScores.stacked(parts))

    @classmethod
    def whole(cls, words: NDArray, measures: NDArray) -> "Collection":
        """From texts by texts by MEASURES."""
        return cls.of(words, [(np.arange(len(words)), measures[:, background_sample(len(words))])])

    @property
    def shared_subject(self) -> float:
        """The root of the mean cosine between the texts' content words."""
        return float(np.sqrt(self.scores.mean[:, SUBJECT].mean()))

    def table(self, first: Indices, second: Indices, measures: NDArray) -> Table:
        """A row for each pair, from its row of `measures`."""
        sizes = size_columns(self.words[first], self.words[second], 1)
        sides = [self.scores.rows(first), self.scores.rows(second)]
        background = self.scores.rows(background_sample(len(self.words)))
        return relative_table(measures, sizes, sides, background)
