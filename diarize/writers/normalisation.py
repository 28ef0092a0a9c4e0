"""From a pair's scores to the log likelihood ratio of one writer.

The scores are normalised against each side's scores with other people's texts, the background
(s-norm), and against those with the texts nearest in subject (adaptive s-norm). A perceptron weighs
them: "alone" for a pair without a background, "among" for one with, and "collection" for two of
many texts. A background counts only in so far as it is of the pair's own kind.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.models.perceptron import Perceptron
from diarize.network.blas import on_one_thread
from diarize.writers.cohort import log_lengths
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import KINSHIP, NORMALISED, SCORES, SUBJECT

# The most texts of a background that are compared.
MAX_BACKGROUND = 64
# The number of a person's known texts counts up to this.
MAX_TEXTS_COUNTED = 6
# The spread of a score within a background is shrunk towards 1, as by so many more texts.
_SHRINKAGE = 3
_MAX_STANDARD_SCORE = 20
# A background text's weight in adaptive s-norm is this power of its likeness in subject, and its
# weight in the background's kinship this power of its own.
_SUBJECT_POWER, _KINSHIP_POWER = 8, 4
# A background counts for nothing up to the first kinship, and in full from the second.
_KINDRED = 0.64, 0.74
# A pair is of an unknown kind above this novelty, unless its background has this kinship. The
# farther from the cohort a text is, the higher its kinship with any other, so the bar rises too.
_UNFAMILIAR, _SAME_KIND = 0.22, 0.85
# Where nothing shows what strangers look like, their kind may account for this much of a log
# ratio, as it does among novelists. That part counts for less than the limit.
_OF_THE_KIND, _UNFAMILIAR_LIMIT = 4, 0.5
# A collection is mostly of one kind, so what sets two of its texts apart is often their writer.
_OF_THE_KIND_IN_COLLECTIONS = 0.5
# The network's log odds of one text are high for two answers to one question too, so a share of
# them is taken from those of one writer. Less an offset, that has this weight beside the head.
_TEXT_DISCOUNT, _NETWORK_OFFSET, _NETWORK_WEIGHT = 0.3, 1.5, 0.4
# With a background, this is taken from a log ratio for each standard deviation of likeness in
# subject within the range.
_SUBJECT_DISCOUNT, _DISCOUNTED_SUBJECT = 0.4, (1, 4)
# Likeness in subject that a pair's neighbours share counts against it from this standard score.
_COMMON_SUBJECT = 0.5
# Where subject counts: what each standard deviation of it adds to a log ratio, and their range.
_SUBJECT_EVIDENCE, _SUBJECT_RANGE = 0.4, (-3, 4)
# Up to the first number of other texts, the few on one subject are often one writer's. From the
# second, they are taken for answers to one question.
_FEW_OTHERS = 24, 48
# Among few texts, a common subject has this weight for a shared writer.
_AMONG_FEW = 1.5
# Takes a normal distribution's median absolute deviation to its standard deviation.
_MAD_SCALE = 1.483

Heads = Mapping[str, Perceptron]


def robust_deviation(scores: NDArray) -> float:
    """The standard deviation of strangers' `scores`, unmoved by the few pairs of one writer."""
    return _MAD_SCALE * np.median(np.abs(scores - np.median(scores)))


def background_sample(size: int, most: int = MAX_BACKGROUND) -> Indices:
    """Evenly spaced indices of up to `most` among `size` texts."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.int64)


class Sides(NamedTuple):
    """What is known of texts, or of people's writing, apart from any pair.

    Attributes:
        words: The length of each, or for a person the typical length of a text.
        unaccented: As in `Profiles`. For a person, it holds if it does for any text.
    """

    words: NDArray[np.float64]
    unaccented: NDArray[np.bool_]

    @classmethod
    def of(cls, texts: Profiles) -> "Sides":
        return cls(texts.words, texts.unaccented)

    def rows(self, which: NDArray | Sequence[int]) -> "Sides":
        return Sides._make(values[which] for values in self)


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Pairs of sides, each with its background.

    Attributes:
        scores: Pairs by SCORES.
        sides: The first and the second side, each with a row for each pair.
        against: For each of the two, pairs by other texts by BACKGROUND_WIDTH scores or more.
        is_background: Pairs by those other texts: which of them count for the pair.
        texts: The number of texts on the second side, over which its scores are means.
        typical: In a collection, the mean of each of NORMALISED over its pairs. Otherwise None.
    """

    scores: NDArray[np.float32]
    sides: tuple[Sides, Sides]
    against: tuple[NDArray[np.float32], NDArray[np.float32]]
    is_background: NDArray[np.bool_]
    texts: NDArray[np.int64] | int = 1
    typical: NDArray[np.float32] | None = None

    @property
    def are_unaccented(self) -> NDArray[np.bool_]:
        return self.sides[0].unaccented & self.sides[1].unaccented

    @property
    def are_unfamiliar(self) -> NDArray[np.bool_]:
        return are_unfamiliar(self.table)

    def _background_table(self) -> Table:
        def mean(values: NDArray, weights: NDArray) -> NDArray:
            return (weights[:, None] @ values)[:, 0] / (weights.sum(axis=1, keepdims=True) + 1e-9)

        weights = self.is_background.astype(np.float32)
        count, scores = weights.sum(axis=1, keepdims=True), self.scores[:, : len(NORMALISED)]
        ours, theirs = (side[..., : len(NORMALISED)] for side in self.against)
        means = mean(ours, weights), mean(theirs, weights)
        variance = (mean(ours**2 + theirs**2, weights) - means[0] ** 2 - means[1] ** 2).clip(0) / 2
        spread = np.sqrt((count * variance + _SHRINKAGE) / (count + _SHRINKAGE))
        level = (means[0] + means[1]) / 2
        # Double centring: a text that is like all others is so in each of its pairs.
        expected = level if self.typical is None else 2 * level - self.typical
        # Each side against the texts that are nearest to the other side's subject.
        near = [
            mean(side, weights * other[..., SUBJECT] ** _SUBJECT_POWER)
            for side, other in ((ours, theirs), (theirs, ours))
        ]
        standard = np.hstack([scores - expected, scores - (near[0] + near[1]) / 2])
        standard = (standard / np.tile(spread, 2)).clip(-_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE)
        names = tuple(f"{form}: {name}" for form in ("standard", "adaptive") for name in NORMALISED)
        kinship = (self.against[0][..., KINSHIP, None] + self.against[1][..., KINSHIP, None]) / 2
        nearest = mean(kinship, weights * kinship[..., 0].clip(0) ** _KINSHIP_POWER)
        columns = {
            "background: texts, log": np.log1p(count[:, 0]),
            "background: mean kinship": mean(kinship, weights)[:, 0],
            "background: kinship": nearest[:, 0],
            "background: subject": level[:, SUBJECT],
        }
        return Table.side_by_side([Table(names, standard), Table.of(columns, len(scores))])

    @cached_property
    def table(self) -> Table:
        """The inputs of the perceptrons."""
        shorter, longer = np.sort([log_lengths(side.words) for side in self.sides], axis=0)
        sizes = {"size: shorter": shorter, "size: longer": longer}
        sizes["size: known texts"] = np.log(np.minimum(self.texts, MAX_TEXTS_COUNTED))
        scores = Table(tuple(f"score: {name}" for name in SCORES), self.scores)
        return Table.side_by_side([scores, Table.of(sizes, len(scores)), self._background_table()])

    @on_one_thread
    def log_ratios(self, heads: Heads) -> NDArray[np.float64]:
        """For each pair, the log likelihood ratio of one writer against two."""
        weigh = lineup_ratios if self.typical is None else collection_ratios
        ratios = weigh(self.table, heads)
        return np.where(self.are_unaccented, ratios.clip(max=0), ratios)


def are_unfamiliar(table: Table) -> NDArray[np.bool_]:
    """For each pair, whether neither the cohort nor the background has texts of its kind."""
    excess = table["score: novelty"] - _UNFAMILIAR
    return (excess > 0) & (table["background: kinship"] < _SAME_KIND + excess.clip(max=0.2))


def background_shares(table: Table) -> NDArray[np.float64]:
    """For each pair, how far its background counts: from 0 for none or another kind, to 1."""
    by_kind = np.interp(table["background: kinship"], _KINDRED, (0, 1)) * ~are_unfamiliar(table)
    return by_kind * -np.expm1(-table["background: texts, log"])


def _limited(ratios: NDArray, are_limited: NDArray, of_the_kind: float) -> NDArray[np.float64]:
    """The likeness of unfamiliar texts may be that of their kind: it ranks, but proves little."""
    part = ratios.clip(0, of_the_kind) * are_limited
    return ratios - part + _UNFAMILIAR_LIMIT * part / (2 + part)


def _ratios_alone(table: Table, heads: Heads) -> NDArray[np.float64]:
    network = table["score: writer"] - _TEXT_DISCOUNT * table["score: text"] - _NETWORK_OFFSET
    return _NETWORK_WEIGHT * network + (1 - _NETWORK_WEIGHT) * heads["alone"].log_odds(table)


def with_ratio_alone(table: Table, heads: Heads) -> Table:
    """Add the log ratio without a background. The other heads see raw likeness only through it."""
    is_novel = table["score: novelty"] > _UNFAMILIAR
    ratios = _limited(_ratios_alone(table, heads), is_novel, _OF_THE_KIND)
    return Table.side_by_side([table, Table.of({"alone: ratio": ratios}, len(table))])


def lineup_ratios(table: Table, heads: Heads) -> NDArray[np.float64]:
    """The log likelihood ratios of pairs with a background of any size or kind, or none."""
    table = with_ratio_alone(table, heads)
    alone, subject = table["alone: ratio"], table["standard: subject"].clip(*_DISCOUNTED_SUBJECT)
    among = heads["among"].log_odds(table) - _SUBJECT_DISCOUNT * (subject - _DISCOUNTED_SUBJECT[0])
    return alone + background_shares(table) * (among - alone)


def _common_subject(table: Table) -> NDArray[np.float32]:
    """The likeness in subject that the texts near a pair share with it.

    Where a collection answers several questions, the answers to each are alike in style by this.
    """
    return (table["standard: subject"] - table["adaptive: subject"] - _COMMON_SUBJECT).clip(0)


def collection_ratios(table: Table, heads: Heads) -> NDArray[np.float64]:
    """The log likelihood ratios by style, of pairs whose background is their collection."""
    ratios = heads["collection"].log_odds(with_ratio_alone(table, heads))
    unfamiliar = are_unfamiliar(table)
    ratios[unfamiliar] = _ratios_alone(table.rows(unfamiliar), heads)
    return _limited(ratios - _common_subject(table), unfamiliar, _OF_THE_KIND_IN_COLLECTIONS)


def subject_ratios(table: Table) -> NDArray[np.float32]:
    """What likeness in subject adds to `collection_ratios`, as the evidence that it usually is."""
    weight = np.interp(np.expm1(table["background: texts, log"]), _FEW_OTHERS, (_AMONG_FEW, 0))
    evidence = _SUBJECT_EVIDENCE * table["standard: subject"].clip(*_SUBJECT_RANGE)
    return (evidence + weight * _common_subject(table)).astype(np.float32)
