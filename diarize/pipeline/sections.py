"""Sections: runs of blocks that come from one source, such as a chapter or an article.

A long text is divided among its authors section by section. Each pair of sections is set against
what both score with the text's other parts, which takes out what is only their genre.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.features.comparison import ODDS

# In a book, the weight of the blocks' comparison beside the seams, and the centred log odds of one
# text that a pair of blocks must pass to hold a section together.
_COHESION_WEIGHT, _LEAST_COHESION = 3, 0.3
# A section of this many words counts half as much as a very long one.
_HALF_RELIABLE_WORDS = 1500
# Full centring would make a writer with one section look as usual as the others.
_CENTRING = 0.85
# The weights of the two `ODDS` in the affinity. The first also follows the subject.
_ODDS_WEIGHTS = np.array([0.2, 0.8])
# The log odds of strangers for two parts of one section.
_WITHIN_A_SECTION = -8
# A mean over pairs of sections counts half where the pairs weigh this much together.
_HALF_SUPPORT = 0.5
_CONTRASTS = (
    "across",
    "across, the closest pair",
    "across over within the two",
    "across over within, centred",
    "across over other authors, centred",
)
SEPARATION = (
    *(f"sections: {contrast}, {odds}" for contrast in _CONTRASTS for odds in ODDS),
    "sections: support within authors",
    "sections: for an author, log",
    "sections: of the smaller author, log",
)


def double_centred(values: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """Subtract each row's and each column's weighted mean. The diagonal is left out, and is 0."""
    is_pair = 1 - np.eye(len(weights))
    pairs = np.outer(weights, weights) * is_pair
    sums, totals = (values * pairs).sum(axis=-1), pairs.sum(axis=-1) + 1e-9
    means, mean = sums / totals, sums.sum(axis=-1) / totals.sum()
    return (values - means[..., None] - means[..., None, :] + mean[..., None, None]) * is_pair


def section_labels(
    text_odds: NDArray, words: NDArray, seams: NDArray, book_weight: float
) -> NDArray[np.int64]:
    """The section of each block, by kernel changepoint detection with a prior for each border.

    Args:
        text_odds: Blocks by blocks, the log odds of strangers against one text.
        words: The number of words in each block.
        seams: For each inner edge, the probability of a seam.
        book_weight: With 0, a section ends wherever a seam is likelier than not.
    """
    if not book_weight:
        return np.append(0, np.cumsum(seams > 0.5))
    size = len(words)
    kernel = -double_centred(text_odds, np.sqrt(words)) - _LEAST_COHESION * (1 - np.eye(size))
    sums = np.pad(kernel.cumsum(axis=0).cumsum(axis=1), (1, 0)) * _COHESION_WEIGHT * book_weight
    priors, best, starts = np.append(0, logit(seams)), np.zeros(size + 1), np.zeros(size + 1, int)
    for end in range(1, size + 1):
        within = sums[end, end] - 2 * sums[:end, end] + sums.diagonal()[:end]
        totals = best[:end] + priors[:end] + within / 2 / np.arange(end, 0, -1)
        starts[end], best[end] = totals.argmax(), totals.max()
    opens, start = np.zeros(size, np.int64), starts[size]
    while start:
        opens[start], start = 1, starts[start]
    return opens.cumsum()


@dataclass(frozen=True, eq=False)
class Sections:
    """The sections of a text, each compared with each other as a whole.

    Attributes:
        of_block: The section of each block.
        words: The number of words in each section.
        odds: `ODDS` by sections by sections, with 0 for a section against itself.
    """

    of_block: NDArray[np.int64]
    words: NDArray[np.float64]
    odds: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def reliability(self) -> NDArray[np.float64]:
        """The weight of each section in a mean over pairs, from 0 to 1."""
        return self.words / (self.words + _HALF_RELIABLE_WORDS)

    @cached_property
    def _centred(self) -> NDArray[np.float64]:
        return double_centred(self.odds, self.reliability)

    @cached_property
    def affinity(self) -> NDArray[np.float64]:
        """Sections by sections: how alike their authors are. Only differences have a meaning."""
        # Among three sections or fewer, centring leaves nothing of a pair's own score.
        centring = _CENTRING * (len(self) > 3)
        odds = np.tensordot(_ODDS_WEIGHTS, (1 - centring) * self.odds + centring * self._centred, 1)
        return -(odds + np.eye(len(self)) * (odds.min() + _WITHIN_A_SECTION))

    def closest_authors(self, shares: NDArray) -> tuple[int, int]:
        """The two rows of `shares`, authors by their share of each section, that are most alike."""
        weights = shares * self.words
        weights /= weights.sum(axis=1, keepdims=True)
        first, second = np.triu_indices(len(shares), 1)
        closest = (weights @ self.affinity @ weights.T)[first, second].argmax()
        return first[closest], second[closest]

    def separation(self, shares: NDArray) -> NDArray[np.float64]:
        """The measures SEPARATION of the `closest_authors`, beside their own sections'."""
        one, other = self.closest_authors(shares)
        weights, is_self = shares * self.reliability, np.eye(len(self))
        across = np.outer(weights[one], weights[other])
        within = weights.T @ weights * (1 - is_self)
        of_two = weights[[one, other]].T @ weights[[one, other]] * (1 - is_self)
        others = weights.T @ (1 - np.eye(len(shares))) @ weights - across - across.T

        def excess(odds: NDArray, pairs: NDArray) -> NDArray:
            """The mean across over the mean of `pairs`, shrunk to 0 where those are few."""
            mean = (odds * across).sum(axis=(1, 2)) / across.sum()
            summed = mean * pairs.sum() - (odds * pairs).sum(axis=(1, 2))
            return summed / (pairs.sum() + _HALF_SUPPORT)

        raw = np.where(is_self, _WITHIN_A_SECTION, self.odds)
        centred = self._centred + is_self * _WITHIN_A_SECTION
        return np.hstack(
            [
                (raw * across).sum(axis=(1, 2)) / across.sum(),
                raw[:, across > across.max() / 10].min(axis=1),
                excess(raw, of_two),
                excess(centred, within),
                excess(centred, others),
                within.sum() / (within.sum() + _HALF_SUPPORT),
                np.log(len(self) / len(shares)),
                np.log(shares[[one, other]].sum(axis=1).min()),
            ]
        )
