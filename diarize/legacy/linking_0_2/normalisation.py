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
