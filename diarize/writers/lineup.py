"""Questioned texts against the known writing of some people."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.writers.normalisation import MAX_TEXTS_COUNTED, Comparisons, Sides
from diarize.writers.profiles import Indices


@dataclass(frozen=True, eq=False)
class Lineup:
    """The known texts of some candidates, followed by any background.

    Attributes:
        owners: The writer of each text, numbered from 0.
        sides: A row for each text.
        people: The number of candidates. They are the first owners.
        sample: The texts against which scores are normalised.
        among: The candidates' texts by `sample` by SCORES. Those within one owner are not read.
    """

    owners: Indices
    sides: Sides
    people: int
    sample: Indices
    among: NDArray[np.float32]

    def sizes(self, words: float, background_share: float) -> tuple[float, ...]:
        """What makes trials comparable with a text of so many `words`."""
        own = self.sides.words[self.owners < self.people]
        texts = min(len(own) / self.people, MAX_TEXTS_COUNTED)
        return words, own.mean(), texts, np.exp(background_share), self.people

    def comparisons(self, scores: NDArray, texts: Sides) -> Comparisons:
        """From questioned texts by known texts by SCORES: a pair for each text and person.

        A person's scores are means over their texts, so more writing brings no higher score.
        """
        is_own = np.arange(self.people)[:, None] == self.owners
        weights = is_own * np.sqrt(self.sides.words)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        text, person = np.divmod(np.arange(len(scores) * self.people), self.people)
        people = Sides(np.exp(weights @ np.log(self.sides.words)), is_own @ self.sides.unaccented)
        theirs = np.tensordot(weights[:, : len(self.among)], self.among, 1)
        return Comparisons(
            (weights @ scores).reshape(len(text), -1),
            (texts.rows(text), people.rows(person)),
            (scores[:, self.sample][text], theirs[person]),
            ~is_own[:, self.sample][person],
            is_own.sum(axis=1)[person],
        )
