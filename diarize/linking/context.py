"""What the other links of a collection say about one link.

A likeness counts for more if neither text has a closer partner, if both are like a third, and if
the collection is full of likenesses.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from diarize.features.table import Table
from diarize.linking.collection import Indices

# Only so many of each text's best partners are looked at, so the rest need not be kept.
PARTNERS = 10
_NO_PARTNER = -6.0
# The features of a pair that are looked at again in context.
CARRIED = (
    "length: shorter",
    "length: longer",
    "collection: size",
    "collection: has norms",
    "absolute: style beyond strangers",
    "absolute: all items",
    # A class that answers one question is full of likenesses that mean nothing.
    "collection: mean content words",
    "absolute: content words",
    "standardised: content words",
)


def carried_from(table: Table) -> NDArray[np.float32]:
    return np.column_stack([table[name] for name in CARRIED])


def partner_ranks(first: Indices, second: Indices, scores: NDArray) -> NDArray[np.int64]:
    """The place of each pair among its first text's pairs (row 0) and its second's (row 1)."""
    owners = np.concatenate([first, second])
    order = np.lexsort((np.concatenate([second, first]), -np.tile(scores, 2), owners))
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return ranks.reshape(2, -1)


class Context:
    """From log odds for pairs, which must include every text's best PARTNERS."""

    def __init__(self, size: int, first: Indices, second: Indices, scores: NDArray) -> None:
        ranks = partner_ranks(first, second, scores).ravel()
        near = ranks < PARTNERS
        owners, partners = np.append(first, second)[near], np.append(second, first)[near]
        self._best = np.full((size, PARTNERS), _NO_PARTNER, dtype=np.float32)
        self._best[owners, ranks[near]] = scores = np.tile(scores, 2)[near]
        self._paths = {}
        for name, level in (("weak", 0), ("strong", 2)):
            ties = sparse.csr_array((expit(scores - level), (owners, partners)), shape=(size, size))
            self._paths[name] = (ties @ ties.maximum(ties.T)).sorted_indices()
        best = self._best
        self._overall = {
            "collection: mean best link": best[:, 0].mean(),
            "collection: mean second link": best[:, 1].mean(),
            "collection: mean fourth link": best[:, 3].mean(),
            "collection: upper best link": np.quantile(best[:, 0], 0.8),
            "collection: lead of best links": (best[:, 0] - best[:, 3]).mean(),
            "collection: share with a strong link": expit(2 * (best[:, 0] - 2)).mean(),
        }

    def table(self, first: Indices, second: Indices, scores: NDArray, carried: NDArray) -> Table:
        """`carried` is pairs by CARRIED."""
        best = self._best[np.stack([first, second])]
        rival = np.where(best[..., 0] > scores, best[..., 0], best[..., 1])
        sides = {
            "rank": (best > scores[:, None]).sum(axis=2),
            "lead": scores - rival,
            "lead over the next few": scores - best[..., 1:5].mean(axis=2),
            "ties": expit(best - 1).sum(axis=2),
        }
        columns = {
            "link: score": scores,
            **self._overall,
            **dict(zip(CARRIED, carried.T, strict=True)),
        }
        for name, values in sides.items():
            columns[f"link: lower {name}"], columns[f"link: higher {name}"] = np.sort(
                values, axis=0
            )
        for name, paths in self._paths.items():
            through = (paths[first, second] + paths[second, first]) / 2
            columns[f"link: {name} paths"] = through
            columns[f"link: share of {name} paths"] = through / (sides["ties"].sum(axis=0) + 0.5)
        return Table.of(columns, len(scores))
