"""Features of a link that come from the other links of its collection.

A similar pair is likelier to share a writer if shared writers are common in the collection, if
neither text has a closer partner, and if both are like a third.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit

from diarize.features.table import Table
from diarize.models.perceptron import Perceptron
from diarize.writers.profiles import Indices

# Only so many of each text's best partners are looked at.
_PARTNERS = 10
_NO_PARTNER = -12.0
# The places among a text's links, from 0, that show how alike it is to strangers.
_NULL_PLACES = 3, 9
_LONG_TEXT = 3_000
# The model learned from collections up to this size.
MAX_TRAINED_SIZE = 300
# The column of `LinkGraph.table` that has a pair's ratio plus the prior.
BAYES = "log odds"


def _partner_ranks(first: Indices, second: Indices, scores: NDArray) -> NDArray[np.int64]:
    """The place of each pair among its first text's pairs (row 0) and its second's (row 1)."""
    owners = np.concatenate([first, second])
    order = np.lexsort((-np.tile(scores, 2), owners))
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return ranks.reshape(2, -1)


@dataclass(frozen=True, eq=False)
class LinkGraph:
    """The scored pairs of a collection. A pair that is not listed has a probability of 0.

    Attributes:
        words: The length of each text.
        shared_subject: How alike the texts are in subject.
        first: One text of each pair.
        second: The other.
        ratios: The log likelihood ratio of one writer for each pair, by style alone.
        subjects: For each pair, what its likeness in subject would add to that, if it is known.
    """

    words: NDArray[np.float64]
    shared_subject: float
    first: Indices
    second: Indices
    ratios: NDArray[np.float64]
    subjects: NDArray[np.float32] | None = None

    def only(self, is_kept: NDArray[np.bool_]) -> "LinkGraph":
        """The collection without the other texts, numbered anew."""
        places, pairs = is_kept.cumsum() - 1, is_kept[self.first] & is_kept[self.second]
        first, second = places[self.first[pairs]], places[self.second[pairs]]
        subjects = None if self.subjects is None else self.subjects[pairs]
        return LinkGraph(
            self.words[is_kept], self.shared_subject, first, second, self.ratios[pairs], subjects
        )

    @cached_property
    def prior(self) -> float:
        """The empirical Bayes estimate of the log odds that a pair shares a writer.

        A pseudocount of half a link, among as many more pairs as there are texts, keeps it finite.
        """
        size = len(self.words)

        def surplus(odds: float) -> float:
            return expit(self.ratios + odds).sum() + 0.5 - expit(odds) * size * (size + 1) / 2

        return brentq(surplus, -30, 10, xtol=1e-4)

    @cached_property
    def partners(self) -> tuple[NDArray[np.float32], sparse.csr_array]:
        """Each text's best log odds, and for each pair the weight of paths of two links."""
        size, scores = len(self.words), self.ratios + self.prior
        ranks = _partner_ranks(self.first, self.second, scores).ravel()
        near = ranks < _PARTNERS
        owners = np.append(self.first, self.second)[near]
        partners, scores = np.append(self.second, self.first)[near], np.tile(scores, 2)[near]
        best = np.full((size, _PARTNERS), _NO_PARTNER, dtype=np.float32)
        best[owners, ranks[near]] = scores
        ties = sparse.csr_array((expit(scores), (owners, partners)), shape=(size, size))
        return best, (ties @ ties.maximum(ties.T)).sorted_indices()

    def context(self, pairs: NDArray | slice) -> tuple[dict[str, NDArray], NDArray]:
        """For these of the listed pairs: measures of both their texts, and their paths' weight."""
        both, (everyone, paths) = np.stack([self.first[pairs], self.second[pairs]]), self.partners
        best, scores = everyone[both], (self.ratios[pairs] + self.prior).astype(np.float32)
        rival = np.where(best[..., 0] > scores, best[..., 0], best[..., 1])
        sides = {
            "rank": np.log1p((best > scores[:, None]).sum(axis=2)),
            "lead": scores - rival,
            "ties": np.sqrt(expit(best).sum(axis=2)),
            "length": np.log(self.words[both]),
        }
        return sides, (paths[both[0], both[1]] + paths[both[1], both[0]]) / 2

    def with_subject(self) -> "LinkGraph":
        """The same pairs, with a shared subject counted."""
        assert self.subjects is not None
        return replace(self, ratios=self.ratios + self.subjects)

    def log_odds(self, head: Perceptron, pairs: NDArray | slice) -> NDArray[np.float64]:
        """Of one writer, for these of the listed pairs: Bayes's rule, corrected by `head`."""
        table = self.table(pairs)
        return table[BAYES] + head.log_odds(table)

    def table(self, pairs: NDArray | slice) -> Table:
        """The inputs of the heads for links, for these of the listed pairs."""
        (sides, through), size = self.context(pairs), len(self.words)
        ratios, best = self.ratios[pairs], self.partners[0]
        # Strangers who answer one question are all alike, so each text's further links are a null.
        levels = best[:, [min(place, size - 2) for place in _NULL_PLACES]] - self.prior
        own_levels = (levels[self.first[pairs]] + levels[self.second[pairs]]) / 2
        columns = {
            "ratio": ratios,
            BAYES: ratios + self.prior,
            "partners": np.log(max(expit(self.prior) * size, 1 / MAX_TRAINED_SIZE)),
            "size": np.log(min(size, MAX_TRAINED_SIZE)),
            "length": sides["length"].min(axis=0).clip(max=np.log(_LONG_TEXT)),
            "paths": np.sqrt(through),
            "share of paths": through / ((sides["ties"] ** 2).sum(axis=0) + 0.5),
            "mean best link": np.sqrt(expit(best[:, 0]).mean()),
            "mean third link": np.sqrt(expit(best[:, 2]).mean()),
        }
        for place, level in zip(_NULL_PLACES, own_levels.T, strict=True):
            columns[f"lead over link {place + 1}"] = ratios - level
        for name in ("rank", "ties"):
            columns[f"lower {name}"], columns[f"higher {name}"] = np.sort(sides[name], axis=0)
        return Table.of(columns, len(through))
