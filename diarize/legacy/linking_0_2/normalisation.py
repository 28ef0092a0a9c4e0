"""Score normalisation: a pair's measures, relative to each side's measures with a background."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.legacy.linking_0_2.measures import MEASURES, ONE_TEXT, ONE_WRITER, SUBJECT
from diarize.writers.normalisation import MAX_BACKGROUND, MAX_TEXTS_COUNTED, background_sample
from diarize.writers.profiles import Indices

# Standard scores are shrunk towards 0: by half, with a background of so many texts.
_SHRINKAGE = 6
_UPPER_QUANTILE = 0.85
# The features that stay unnormalised.
ABSOLUTE = (MEASURES[ONE_TEXT], MEASURES[ONE_WRITER])


@dataclass(frozen=True, eq=False)
class BackgroundScores:
    """How some texts compare with a background.

    Attributes:
        mean: Texts by MEASURES, over the background.
        variance: Likewise.
        upper: For each text, an upper quantile of its log odds of one writer.
        count: For each text, the number of texts in its background.
    """

    mean: NDArray[np.float32]
    variance: NDArray[np.float32]
    upper: NDArray[np.float32]
    count: NDArray[np.int64]

    @classmethod
    def of(cls, measures: NDArray, is_background: NDArray[np.bool_]) -> "BackgroundScores":
        """From texts by other texts by MEASURES, and which of the others count for each text."""
        count = is_background.sum(axis=1)
        weights = (is_background / count[:, None]).astype(np.float32)[:, None]
        mean = weights @ measures
        variance = weights @ (measures - mean) ** 2
        odds = np.sort(np.where(is_background, measures[..., ONE_WRITER], np.inf), axis=1)
        upper = odds[np.arange(len(odds)), (count * _UPPER_QUANTILE).astype(np.int64)]
        return cls(mean[:, 0], variance[:, 0], upper, count)

    @classmethod
    def stacked(cls, parts: list["BackgroundScores"]) -> "BackgroundScores":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def rows(self, which: NDArray) -> "BackgroundScores":
        return BackgroundScores(*(values[which] for values in vars(self).values()))


def size_columns(words: NDArray, other_words: NDArray, texts: NDArray | int) -> dict[str, NDArray]:
    """The features of length. The other side has a number of `texts`, of `other_words` each."""
    lengths = np.log(np.broadcast_arrays(words, other_words))
    return {
        "size: the shorter": lengths.min(axis=0),
        "size: the longer": lengths.max(axis=0),
        "size: known texts": np.log(np.minimum(texts, MAX_TEXTS_COUNTED)),
    }


def plain_table(measures: NDArray, sizes: dict[str, NDArray]) -> Table:
    """The features of pairs that have no background."""
    return Table.side_by_side([Table(MEASURES, measures), Table.of(sizes, len(measures))])


def relative_table(
    measures: NDArray,
    sizes: dict[str, NDArray],
    sides: list[BackgroundScores],
    background: BackgroundScores,
) -> Table:
    """The features of pairs that have a background.

    Args:
        measures: Pairs by MEASURES.
        sizes: The pairs' `size_columns`.
        sides: The scores of the first and of the second side, each with a row for each pair.
        background: The scores of the background's texts among themselves.
    """
    one, other = sides
    mean, variance = background.mean.mean(axis=0), np.median(background.variance, axis=0)
    excess = measures - one.mean - other.mean + mean
    count = np.minimum(one.count, MAX_BACKGROUND)
    shrinkage = (count / (count + _SHRINKAGE)).astype(np.float32)[:, None]
    deviation = np.sqrt((one.variance + other.variance) / 4 + variance / 2 + 1e-8)
    odds = measures[:, ONE_WRITER]
    columns = {name: measures[:, MEASURES.index(name)] for name in ABSOLUTE} | sizes
    columns |= {"others: number": np.log(count), "others: subject": np.sqrt(mean[SUBJECT])}
    columns["others: spread"] = deviation[:, ONE_WRITER]
    for name, values in (
        ("lead over rivals", [odds - side.upper for side in sides]),
        ("likeness to them", [side.mean[:, ONE_WRITER] - mean[ONE_WRITER] for side in sides]),
    ):
        columns[f"others: lower {name}"], columns[f"others: higher {name}"] = np.sort(values, 0)
    standard = (shrinkage * excess / deviation).clip(-20, 20)
    relative = [
        Table(tuple(f"excess: {name}" for name in MEASURES), excess),
        Table(tuple(f"standard: {name}" for name in MEASURES), standard),
    ]
    return Table.side_by_side([*relative, Table.of(columns, len(measures))])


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
