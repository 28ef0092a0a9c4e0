"""How much two spans share of each view's items, weighted by what the background says of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import Background
from diarize.features.masking import HASH_BITS, view_slices

# The weight of an absent item depends on the other span's words. It is interpolated between these.
_SIZES = np.array([40, 200, 1000, 5000], np.float32)
# Rows of the items' weights. The last are for absence: same text, then same writer, at each size.
_ONE, _SQUARED_RARITY, _BURSTINESS, _RARITY, _UNKNOWN, _TEXT, _WRITER, _ABSENT = range(8)
_OF_COUNTS, _OF_REPEATS = slice(_ONE, _RARITY), slice(_BURSTINESS, _UNKNOWN)
_OF_BOTH = slice(_RARITY, _ABSENT)
# An item is multiplied densely if more than one text in this many has it.
_COMMON_FROM = 20
# Up to this many products, taking them pair by pair is faster than a matrix product for each view.
_FEW_PRODUCTS = 200_000

# A dense array, or a sparse one in CSC format.
Matrix = Any


def _item_weights(background: Background, keys: NDArray[np.uint32]) -> NDArray[np.float32]:
    """Weights by `keys`. The rows are _ONE to _WRITER, and then those of _ABSENT."""
    (rarity, rate, text, writer), is_unknown = background.look_up(keys)
    odds = np.exp(rate) * _SIZES[:, None]
    absent = [np.log((1 + odds) / (1 + odds * np.exp(ratio))) for ratio in (text, writer)]
    burstiness = np.maximum(text, 0.05)
    rows = [np.ones_like(rarity), rarity**2, burstiness, rarity, is_unknown, text, writer]
    return np.vstack([*rows, *absent], dtype=np.float32)


def _group_sums(weights: NDArray, values: Matrix, groups: Sequence[slice]) -> NDArray[np.float32]:
    """Weights by groups by rows: the weighted sum of `values` over each group of columns."""
    return np.array([weights[:, own] @ values[:, own].T for own in groups]).swapaxes(0, 1)


def _gram(weights: NDArray, left: Matrix, right: Matrix) -> NDArray[np.float32]:
    """Weights by rows of `left` by rows of `right`: their weighted dot products."""
    if isinstance(left, np.ndarray):
        weighted = (weights[:, None] * right).reshape(len(weights) * len(right), left.shape[1])
        return (left @ weighted.T).reshape(len(left), len(weights), len(right)).swapaxes(0, 1)
    is_common = np.diff(right.indptr) * _COMMON_FROM > right.shape[0]
    found = _gram(weights[:, is_common], *(side[:, is_common].toarray() for side in (left, right)))
    if not is_common.all():
        rare, others = left[:, ~is_common].tocsr(), right[:, ~is_common].T
        uses = rare.data
        for sums, own in zip(found, weights[:, ~is_common], strict=True):
            rare.data = uses * own[rare.indices]
            sums += (rare @ others).toarray()
    return found


@lru_cache(maxsize=100)
def _random_factors(count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64)


class _Side(NamedTuple):
    """The items of the spans on one side of some pairs. Each matrix is spans by columns.

    Attributes:
        roots: The square roots of the counts.
        present: 1 where a span has the item.
        repeated: 1 where a span has it twice or more.
        totals: Weights by views by spans: the sums of the counts, `present` and `repeated`.
    """

    roots: Matrix
    present: Matrix
    repeated: Matrix
    totals: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class SharedItems:
    """The items of some parts. Those of a view with equal counts in every part share a column.

    Every sum over items is linear in their weights, so a column has the sum of its items' weights.

    Attributes:
        counts: Parts by columns.
        weights: The rows of `_item_weights` by columns.
        shared_weights: The same, but 0 for the items of one part only, which no pair shares.
        views: The columns of each of ITEM_VIEWS.
    """

    counts: Matrix
    weights: NDArray[np.float32]
    shared_weights: NDArray[np.float32]
    views: list[slice]

    @classmethod
    def of(
        cls, keys: NDArray, items: sparse.csr_array, background: Background, is_sparse: bool = False
    ) -> "SharedItems":
        """`items` is parts by `keys`. With `is_sparse`, each span must be one part."""
        # An item's signature is its view, followed by a random linear hash of its counts.
        hashes = np.zeros(len(keys), np.uint64)
        factors = _random_factors(items.shape[0]).repeat(np.diff(items.indptr))
        np.add.at(hashes, items.indices, items.data.astype(np.uint64) * factors)
        signatures = (keys >> HASH_BITS).astype(np.uint64) << 60 | hashes >> 4
        order = signatures.argsort()
        starts = np.flatnonzero(np.diff(signatures[order], prepend=~signatures[order[:1]]))
        kept = order[starts]
        weights = np.add.reduceat(_item_weights(background, keys).take(order, 1), starts, axis=1)
        columns, views = items.tocsc()[:, kept], view_slices(keys[kept])
        shared = weights * (np.diff(columns.indptr) > 1)
        return cls(
            columns if is_sparse else columns.toarray("C"), weights, shared, [*views.values()]
        )

    def _side(self, counts: Matrix) -> _Side:
        present, repeated = ((counts > least).astype(np.float32) for least in (0, 1))
        terms = ((_OF_COUNTS, counts), (slice(None), present), (_OF_REPEATS, repeated))
        totals = [_group_sums(self.weights[rows], values, self.views) for rows, values in terms]
        return _Side(np.sqrt(counts), present, repeated, np.concatenate(totals))

    def _pair_sums(
        self, left: _Side, right: _Side, first: NDArray, second: NDArray
    ) -> list[NDArray]:
        """The sums over the items that both spans have, each as weights by views by pairs."""
        terms = (
            (self.shared_weights[_OF_COUNTS], left.roots, right.roots),
            (self.shared_weights[_OF_BOTH], left.present, right.present),
            (self.shared_weights[_OF_REPEATS], left.repeated, right.present),
            (self.shared_weights[_OF_REPEATS], left.present, right.repeated),
        )
        spans, columns = right.roots.shape
        if isinstance(right.roots, np.ndarray) and (
            len(first) <= 2 * spans or len(first) * columns < _FEW_PRODUCTS
        ):
            return [_group_sums(w, a[first] * b[second], self.views) for w, a, b in terms]
        # With the same spans on both sides, the last matrix is the transpose of the one before.
        grams = [
            np.stack([_gram(w[:, view], a[:, view], b[:, view]) for view in self.views], axis=1)
            for w, a, b in (terms[:-1] if left is right else terms)
        ]
        if left is right:
            grams.append(grams[-1].mT)
        return [gram[..., first, second] for gram in grams]

    @cached_property
    def _each_part(self) -> _Side:
        return self._side(self.counts)

    def _side_of(self, sets: NDArray, rows: NDArray) -> tuple[_Side, NDArray]:
        """A side that holds the spans `sets[rows]`, and the place of each in it."""
        if (sets.sum(axis=1)[rows] == 1).all():
            return self._each_part, sets.argmax(axis=1)[rows]
        is_used = np.bincount(rows, minlength=len(sets)) > 0
        return self._side(sets[is_used] @ self.counts), is_used.cumsum()[rows] - 1

    def measures(
        self, sets: NDArray, first: NDArray, second: NDArray, words: NDArray
    ) -> dict[str, NDArray]:
        """Measure pairs as in `Parts.compare`. Returns, by name, an array of views by pairs.

        `words` has the words of each pair's first span, and then of its second.
        """
        if (sets.sum(axis=1)[first] == 1).all():
            # Many calls set single parts against something, so the parts' side is kept.
            left, first = self._side_of(sets, first)
            right, second = self._side_of(sets, second)
        else:
            left = right = self._side(sets @ self.counts)
        roots, both, *repeats = self._pair_sums(left, right, first, second)
        totals = np.array([left.totals.take(first, axis=2), right.totals.take(second, axis=2)])
        swap = words[0] > words[1]
        totals, words, found = (np.where(swap, own[::-1], own) for own in (totals, words, repeats))
        return dict(_overlap_columns(totals, [roots, both, *found], words))


def _size_weights(words: NDArray) -> NDArray[np.float32]:
    """For each of _SIZES, its weight in interpolating at each of `words`."""
    place = np.interp(np.log(words), np.log(_SIZES), np.arange(len(_SIZES)))
    distances = np.abs(np.subtract.outer(np.arange(len(_SIZES)), place))
    return np.maximum(1 - distances, 0).astype(np.float32)


def _overlap_columns(
    totals: NDArray, shared: list[NDArray], words: NDArray
) -> Iterator[tuple[str, NDArray]]:
    """Yield each measure of shared items, as views by pairs.

    Args:
        totals: The `_Side.totals` of each pair's smaller span, and those of its larger one.
        shared: The `SharedItems._pair_sums`, with the smaller span on the left.
        words: The words of each pair's smaller span, and those of its larger one.
    """
    counted, present, repeated = totals[:, :3], totals[:, 3:-2], totals[:, -2:]
    roots, (rarity, unknown, text, writer), *repeats = shared
    cosines = roots / np.sqrt(counted[0] * counted[1] + 1e-3)
    # "Bunching" is the stored name of burstiness.
    yield from zip(("cosine", "cosine by rarity", "cosine by bunching"), cosines, strict=True)
    yield "unknown items shared", np.log1p(unknown)
    absent = present[:, _ABSENT:].reshape(2, 2, len(_SIZES), *rarity.shape)
    absent = np.einsum("orsvp,sop->orvp", absent, _size_weights(words[::-1]))
    scale, found = words[0] ** -0.5, np.array(repeats)
    of_sides = {
        "share of the {} found": rarity / (present[:, _RARITY] + 5),
        "unknown share of the {} found": unknown / (present[:, _UNKNOWN] + 2),
        "same text by the {}": (text + absent[:, 0]) * scale,
        "same writer by the {}": (writer + absent[:, 1]) * scale,
        "repeats only in the {}": np.log1p(np.abs(repeated[:, 0] - found[:, 0])),
        "repeats of the {} found": (found[:, 1] + 1) / (repeated[:, 1] + 3),
    }
    for index, side in enumerate(("smaller", "larger")):
        yield from ((name.format(side), values[index]) for name, values in of_sides.items())
    for name, row in (("rarity", _RARITY), ("unknown items", _UNKNOWN)):
        smaller, larger = np.sqrt(present[:, row] / (present[:, _ONE] + 1))
        yield f"{name}, larger less smaller", larger - smaller
