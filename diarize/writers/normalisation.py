"""From a pair's scores to the log likelihood ratio of one writer.

The scores are normalised against each side's scores with other people's texts, the background
(s-norm), and against those with the texts nearest in subject (adaptive s-norm). The smaller the
background, the more the raw scores count. One logistic regression weighs them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.models.core import Regression
from diarize.writers.cohort import log_lengths
from diarize.writers.profiles import Indices
from diarize.writers.scores import DISTANCE, SCORES, STYLE, SUBJECT, TEXT, WRITER

# The most texts of a background that are compared.
MAX_BACKGROUND = 64
# The number of a person's known texts counts up to this.
MAX_TEXTS_COUNTED = 6
# With a background of so many texts, raw and normalised scores count alike.
_SHRINKAGE = 3
# Both are log distances beyond the usual one to the cohort. About one pair in twenty of a known
# kind is farther from the cohort than the first. Half the strangers of one kind are within the
# second of each other, and few texts of two kinds.
_UNFAMILIAR, _SAME_KIND = 0.22, 0.42
# Where nothing shows what strangers look like, their kind may account for this much of a log
# ratio, as it does among novelists. That part counts for less than the limit.
OF_THE_KIND, _UNFAMILIAR_LIMIT = 4, 0.5
# A collection is mostly of one kind, so what sets two of its texts apart is often their writer.
OF_THE_KIND_IN_COLLECTIONS = 2
# The highest log ratio of two unaccented texts.
_UNACCENTED_LIMIT = 0
# The novelty of any text in a language that has no cohort, and the most that counts.
MAX_NOVELTY = 0.5
_TYPICAL_WORDS = 500


def background_sample(size: int, most: int = MAX_BACKGROUND) -> Indices:
    """Evenly spaced indices of up to `most` among `size` texts."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.int64)


class Sides(NamedTuple):
    """What is known of texts, or of people's writing, apart from any pair.

    Attributes:
        words: The length of each, or for a person the typical length of a text.
        usual: The usual log distance from a text of that length to the cohort.
        novelty: How far its own log distance exceeds that.
        unaccented: As in `Profiles`. For a person, it holds if it does for any text.
    """

    words: NDArray[np.float64]
    usual: NDArray[np.float64]
    novelty: NDArray[np.float64]
    unaccented: NDArray[np.bool_]

    def rows(self, which: NDArray | Sequence[int]) -> "Sides":
        return Sides._make(values[which] for values in self)

    @classmethod
    def stacked(cls, parts: Sequence["Sides"]) -> "Sides":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Pairs of sides, each with its background.

    Attributes:
        scores: Pairs by SCORES.
        sides: The first and the second side, each with a row for each pair.
        against: For each of the two, pairs by other texts by SCORES.
        is_background: Pairs by those other texts: which of them count for the pair.
        texts: The number of texts on the second side, over which its scores are means.
    """

    scores: NDArray[np.float32]
    sides: tuple[Sides, Sides]
    against: tuple[NDArray[np.float32], NDArray[np.float32]]
    is_background: NDArray[np.bool_]
    texts: NDArray[np.int64] | int = 1

    @cached_property
    def _novelty(self) -> NDArray[np.float64]:
        return (self.sides[0].novelty + self.sides[1].novelty) / 2

    @cached_property
    def are_unfamiliar(self) -> NDArray[np.bool_]:
        """For each pair, whether neither the cohort nor the background has texts of its kind."""
        distances = (self.against[0][..., DISTANCE] + self.against[1][..., DISTANCE]) / 2
        nearest = distances.min(axis=1, where=self.is_background, initial=np.inf)
        usual = (self.sides[0].usual + self.sides[1].usual) / 2
        return (self._novelty > _UNFAMILIAR) & (nearest - usual > _SAME_KIND)

    @property
    def are_unaccented(self) -> NDArray[np.bool_]:
        return self.sides[0].unaccented & self.sides[1].unaccented

    def _raw_columns(self, shorter: NDArray, count: NDArray) -> dict[str, NDArray]:
        writer, novelty = self.scores[:, WRITER], self._novelty.clip(0, MAX_NOVELTY)
        return {SCORES[score]: self.scores[:, score] for score in (WRITER, TEXT, STYLE)} | {
            "constant": np.ones_like(writer),
            "length": shorter,
            "writer by length": writer * shorter,
            "known texts": count,
            "writer by known texts": writer * count,
            "novelty": novelty,
        }

    def _normalised_columns(self, weights: NDArray) -> dict[str, NDArray]:
        """`weights` is pairs by other texts: 1 for the background, and else 0."""

        def mean(values: NDArray, weights: NDArray) -> NDArray:
            return (weights[:, None] @ values)[:, 0] / (weights.sum(axis=1, keepdims=True) + 1e-9)

        ours, theirs = self.against
        means = [mean(side, weights) for side in self.against]
        squares = sum(mean(side**2, weights) for side in self.against)
        count = weights.sum(axis=1, keepdims=True)
        variance = (squares - means[0] ** 2 - means[1] ** 2).clip(0) / 2
        spread = np.sqrt((count * variance + _SHRINKAGE) / (count + _SHRINKAGE))
        # Each side against the texts that are nearest to the other side's subject.
        near = [
            mean(side, weights * other[..., SUBJECT] ** 8)
            for side, other in ((ours, theirs), (theirs, ours))
        ]
        level = (means[0] + means[1]) / 2
        forms = {
            "level": level,
            "standard": (self.scores - level) / spread,
            "adaptive": (self.scores - (near[0] + near[1]) / 2) / spread,
        }
        return {
            f"{SCORES[score]}, {form}": values[:, score].clip(-20, 20)
            for form, values in forms.items()
            for score in (WRITER, TEXT, STYLE)
        }

    def table(self) -> Table:
        """The inputs of the regression."""
        weights = (self.is_background & ~self.are_unfamiliar[:, None]).astype(np.float32)
        trust = weights.sum(axis=1) / (weights.sum(axis=1) + _SHRINKAGE)
        words = np.minimum(self.sides[0].words, self.sides[1].words)
        shorter = log_lengths(words) - np.log(_TYPICAL_WORDS)
        count = np.log(np.minimum(self.texts, MAX_TEXTS_COUNTED)) * np.ones(len(words))
        raw = self._raw_columns(shorter, count)
        columns = {f"alone: {name}": (1 - trust) * values for name, values in raw.items()}
        for name, values in (raw | self._normalised_columns(weights)).items():
            columns[f"among others: {name}"] = trust * values
        return Table.of(columns, len(words))

    def log_ratios(
        self, regression: Regression, of_the_kind: float = OF_THE_KIND
    ) -> NDArray[np.float64]:
        """For each pair, the log likelihood ratio of one writer against two."""
        ratios = limited(regression.values(self.table()), self.are_unfamiliar, of_the_kind)
        return np.where(self.are_unaccented, ratios.clip(max=_UNACCENTED_LIMIT), ratios)


def limited(
    ratios: NDArray, are_unfamiliar: NDArray[np.bool_], of_the_kind: float = OF_THE_KIND
) -> NDArray[np.float64]:
    """The likeness of unfamiliar texts may be that of their kind: it ranks, but proves little."""
    part = ratios.clip(0, of_the_kind)
    return np.where(are_unfamiliar, ratios - part + _UNFAMILIAR_LIMIT * part / (2 + part), ratios)
