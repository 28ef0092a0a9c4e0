"""How alike the texts of a collection are, each pair measured against the other texts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.writers.measures import SUBJECT
from diarize.writers.profiles import Indices
from diarize.writers.standing import MOST_OTHERS, Standing, relative_table, size_columns

# With fewer texts, a pair would be its own standard.
LEAST_TEXTS = 5


def sample_of(size: int) -> Indices:
    """The texts that show what is usual in a collection."""
    return np.linspace(0, size - 1, min(size, MOST_OTHERS)).round().astype(np.int64)


@dataclass(frozen=True, eq=False)
class Collection:
    """Two texts or more in one language."""

    words: NDArray[np.float64]
    standing: Standing

    @classmethod
    def of(cls, words: NDArray, blocks: Iterable[tuple[Indices, NDArray]]) -> "Collection":
        """`blocks` hold all texts in order, each with its measures against the `sample_of` them."""
        sample = sample_of(len(words))
        parts = [Standing.of(measures, texts[:, None] != sample) for texts, measures in blocks]
        return cls(words, Standing.stacked(parts))

    @classmethod
    def whole(cls, words: NDArray, measures: NDArray) -> "Collection":
        """From texts by texts by MEASURES."""
        return cls.of(words, [(np.arange(len(words)), measures[:, sample_of(len(words))])])

    @property
    def shared_subject(self) -> float:
        return float(np.sqrt(self.standing.usual[:, SUBJECT].mean()))

    def table(self, first: Indices, second: Indices, measures: NDArray) -> Table:
        """A row for each pair, from its row of `measures`."""
        sizes = size_columns(self.words[first], self.words[second], 1)
        sides = [self.standing.rows(first), self.standing.rows(second)]
        return relative_table(
            measures, sizes, sides, self.standing.rows(sample_of(len(self.words)))
        )
