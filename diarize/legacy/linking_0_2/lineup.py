"""Questioned texts against the known writing of some people, as tables for the model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.legacy.linking_0_2.normalisation import (
    BackgroundScores,
    plain_table,
    relative_table,
    size_columns,
)
from diarize.writers.normalisation import MAX_BACKGROUND, MAX_TEXTS_COUNTED
from diarize.writers.profiles import Indices


@dataclass(frozen=True, eq=False)
class Lineup:
    """The known texts of some candidates, followed by any background.

    Attributes:
        owners: The writer of each text, numbered from 0.
        words: The length of each text.
        people: The number of candidates. They are the first owners.
        sample: The texts against which scores are normalised.
        among: Texts by `sample` by MEASURES. With one owner it is not read.
    """

    owners: Indices
    words: NDArray[np.float64]
    people: int
    sample: Indices
    among: NDArray[np.float32]

    @property
    def has_background(self) -> bool:
        """Whether there are texts by a second writer, candidate or not."""
        return bool(self.owners.any())

    @property
    def setting(self) -> str:
        """The name of the network that judges this lineup, and of its trials."""
        return "among" if self.has_background else "alone"

    def sizes(self, words: float) -> tuple[float, ...]:
        """What makes trials comparable with a text of so many `words` against the first person."""
        own = self.words[self.owners == 0]
        others = min(len(self.words) - len(own), MAX_BACKGROUND)
        return words, own.mean(), min(len(own), MAX_TEXTS_COUNTED), np.sqrt(others + 1)

    def table(self, measures: NDArray, words: NDArray) -> Table:
        """From questioned texts by known texts by MEASURES: a row for each text and person.

        A person's measures are means over their texts, so more writing brings no higher score.
        """
        is_own = np.arange(self.people)[:, None] == self.owners
        weights = is_own * np.sqrt(self.words)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        text, person = np.divmod(np.arange(len(words) * self.people), self.people)
        own = (weights @ measures).reshape(len(text), -1)
        lengths = np.exp(weights @ np.log(self.words))
        sizes = size_columns(words[text], lengths[person], is_own.sum(axis=1)[person])
        if not self.has_background:
            return plain_table(own, sizes)
        is_other, sampled = ~is_own[:, self.sample], self.owners[self.sample]
        shape = self.people, *self.among.shape[1:]
        texts = [
            BackgroundScores.of(np.broadcast_to(row[self.sample], shape), is_other)
            for row in measures
        ]
        people = BackgroundScores.of(np.tensordot(weights, self.among, 1), is_other)
        background = BackgroundScores.of(self.among[self.sample], sampled[:, None] != sampled)
        return relative_table(
            own, sizes, [BackgroundScores.stacked(texts), people.rows(person)], background
        )


def attribution_terms(ratios: NDArray) -> NDArray[np.float64]:
    """From texts by people's log likelihood ratios: texts by people by terms.

    Each ratio already depends on the other people's texts, so the ratios are not independent. A
    weighted sum of these terms is the evidence for a person against someone else.
    """
    people = ratios.shape[1]
    best = np.broadcast_to(ratios.max(axis=1, keepdims=True), ratios.shape)
    ones = np.ones_like(ratios)
    return np.stack([ratios, best, best / people, ones, ones / people], axis=2)
