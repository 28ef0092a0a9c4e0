"""How alike two sides are, beside how alike each is to other people's texts of their kind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.writers.measures import MEASURES, ONE_TEXT, ONE_WRITER, SUBJECT

# More texts than these tell no more of what is usual, or of one writer.
MOST_OTHERS, MOST_TEXTS = 64, 6
# The spread among so many others is trusted by half.
_HALF_TRUSTED = 6
_RIVAL = 0.85
# The features that say how alike the sides are whatever the others are like.
ABSOLUTE = (MEASURES[ONE_TEXT], MEASURES[ONE_WRITER])


@dataclass(frozen=True, eq=False)
class Standing:
    """For each of some texts, the mean and the variance of its MEASURES against the others.

    `rival` is its odds of one writer with the others that are nearly the most like it.
    """

    usual: NDArray[np.float32]
    variance: NDArray[np.float32]
    rival: NDArray[np.float32]
    others: NDArray[np.int64]

    @classmethod
    def of(cls, measures: NDArray, is_other: NDArray[np.bool_]) -> "Standing":
        """From texts by others by MEASURES, and which of the others count for each text."""
        others = is_other.sum(axis=1)
        weights = (is_other / others[:, None]).astype(np.float32)[:, None]
        usual = weights @ measures
        variance = weights @ (measures - usual) ** 2
        odds = np.sort(np.where(is_other, measures[..., ONE_WRITER], np.inf), axis=1)
        rival = odds[np.arange(len(odds)), (others * _RIVAL).astype(np.int64)]
        return cls(usual[:, 0], variance[:, 0], rival, others)

    @classmethod
    def stacked(cls, parts: list["Standing"]) -> "Standing":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def rows(self, which: NDArray) -> "Standing":
        return Standing(*(values[which] for values in vars(self).values()))


def size_columns(words: NDArray, other_words: NDArray, texts: NDArray | int) -> dict[str, NDArray]:
    """The other side has `texts`, of `other_words` each."""
    lengths = np.log(np.broadcast_arrays(words, other_words))
    return {
        "size: the shorter": lengths.min(axis=0),
        "size: the longer": lengths.max(axis=0),
        "size: known texts": np.log(np.minimum(texts, MOST_TEXTS)),
    }


def plain_table(measures: NDArray, sizes: dict[str, NDArray]) -> Table:
    """For pairs that have no others beside them."""
    return Table.side_by_side([Table(MEASURES, measures), Table.of(sizes, len(measures))])


def relative_table(
    measures: NDArray, sizes: dict[str, NDArray], sides: list[Standing], everyone: Standing
) -> Table:
    """A row for each row of `measures` and of the two `sides`. `everyone` is among the others."""
    one, other = sides
    mean, variance = everyone.usual.mean(axis=0), np.median(everyone.variance, axis=0)
    excess = measures - one.usual - other.usual + mean
    others = np.minimum(one.others, MOST_OTHERS)
    trust = (others / (others + _HALF_TRUSTED)).astype(np.float32)[:, None]
    spread = np.sqrt((one.variance + other.variance) / 4 + variance / 2 + 1e-8)
    odds = measures[:, ONE_WRITER]
    columns = {name: measures[:, MEASURES.index(name)] for name in ABSOLUTE} | sizes
    columns |= {"others: number": np.log(others), "others: subject": np.sqrt(mean[SUBJECT])}
    columns["others: spread"] = spread[:, ONE_WRITER]
    for name, values in (
        ("lead over rivals", [odds - side.rival for side in sides]),
        ("likeness to them", [side.usual[:, ONE_WRITER] - mean[ONE_WRITER] for side in sides]),
    ):
        columns[f"others: lower {name}"], columns[f"others: higher {name}"] = np.sort(values, 0)
    relative = [
        Table(tuple(f"excess: {name}" for name in MEASURES), excess),
        Table(tuple(f"standard: {n}" for n in MEASURES), (trust * excess / spread).clip(-20, 20)),
    ]
    return Table.side_by_side([*relative, Table.of(columns, len(measures))])
