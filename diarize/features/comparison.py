"""The measures by which any two spans of text are compared, from a paragraph to a whole essay.

A span is a set of parts: blocks of one text, or whole texts. The measures of a pair depend on its
two spans alone, and not on their order.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import TEXT_AXES, WRITER_AXES, Background, find_sorted
from diarize.features.habits import Habits
from diarize.features.items import Units, sum_occurrences
from diarize.features.masking import (
    HASH_BITS,
    PHRASING_VIEWS,
    STYLE_VIEWS,
    VOCABULARY_VIEWS,
    item_occurrences,
    view_slices,
)
from diarize.features.table import Table

# The comparison's two outputs. Both are log odds that the spans are by two writers: the first
# against their being parts of one text, the second against their being two texts by one writer.
OTHER_TEXT = "comparison: a stranger's, or of the same text"
OTHER_WRITER = "comparison: a stranger's, or the writer's other work"
ODDS = (OTHER_TEXT, OTHER_WRITER)
_VIEW_NAMES = [
    *(f"vocabulary: {view}" for view in VOCABULARY_VIEWS),
    *(f"phrasing: {view}" for view in PHRASING_VIEWS),
]
# The weight of an absent item depends on the other span's words. It is interpolated between these.
_SIZES = np.array([40, 200, 1000, 5000], np.float32)
# The style axes are compared in bands between these.
_BANDS = (0, 4, 12, TEXT_AXES, *(TEXT_AXES + end for end in (4, 16, 48, WRITER_AXES)))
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


@dataclass(frozen=True, eq=False)
class Counts:
    """What is counted in each part of a text.

    Attributes:
        keys: The sorted keys of the items that occur.
        items: Counts, parts by `keys`.
        habits: The habits of each part.
        words: The number of words in each part.
    """

    keys: NDArray[np.uint32]
    items: sparse.csr_array
    habits: Habits
    words: NDArray[np.float64]

    @classmethod
    def of(cls, units: Units, habits: Habits, common_words: NDArray[np.uint32]) -> "Counts":
        """Count the items of `units`, masking all but function words and `common_words`."""
        rows, found = item_occurrences(units, common_words)
        keys, columns = np.unique(found, return_inverse=True)
        items = sum_occurrences(rows, columns, (len(units), len(keys)))
        return cls(keys, items, habits, units.words)

    @classmethod
    def joined(cls, texts: Sequence["Counts"]) -> "Counts":
        """Concatenate the parts of several texts."""
        keys, columns = np.unique(
            np.concatenate([text.keys for text in texts]), return_inverse=True
        )
        own = np.split(columns, np.cumsum([len(text.keys) for text in texts])[:-1])
        items = [
            sparse.csr_array(
                (text.items.data, found[text.items.indices], text.items.indptr),
                shape=(len(text.words), len(keys)),
            )
            for text, found in zip(texts, own, strict=True)
        ]
        habits = Habits(
            texts[0].habits.names,
            np.concatenate([text.habits.counts for text in texts]),
            np.concatenate([text.habits.bases for text in texts]),
        )
        words = np.concatenate([text.words for text in texts])
        return cls(keys, sparse.vstack(items, format="csr"), habits, words)

    def merged(self, members: sparse.csr_array) -> "Counts":
        """Sum the parts into larger ones. `members` is new parts by present ones, 0 or 1."""
        habits = self.habits.merged(members)
        return Counts(self.keys, members @ self.items, habits, members @ self.words)

    def uses(self, keys: NDArray[np.uint32]) -> NDArray[np.float32]:
        """Return the dense counts of the items `keys`, parts by keys."""
        columns, occurs = find_sorted(self.keys, keys)
        uses = np.zeros((len(self.words), len(keys)), np.float32)
        uses[:, occurs] = self.items[:, columns[occurs]].toarray()
        return uses


def _item_weights(background: Background, keys: NDArray[np.uint32]) -> NDArray[np.float32]:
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
class _Columns:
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
    def of(cls, counts: Counts, background: Background) -> "_Columns":
        items = counts.items
        # An item's signature is its view, followed by a random linear hash of its counts.
        hashes = np.zeros(len(counts.keys), np.uint64)
        factors = _random_factors(items.shape[0]).repeat(np.diff(items.indptr))
        np.add.at(hashes, items.indices, items.data.astype(np.uint64) * factors)
        signatures = (counts.keys >> HASH_BITS).astype(np.uint64) << 60 | hashes >> 4
        order = signatures.argsort()
        starts = np.flatnonzero(np.diff(signatures[order], prepend=~signatures[order[:1]]))
        weights = np.add.reduceat(_item_weights(background, counts.keys)[:, order], starts, axis=1)
        kept = order[starts]
        columns, views = items.tocsc()[:, kept], view_slices(counts.keys[kept])
        return cls(columns, weights, weights * (np.diff(columns.indptr) > 1), [*views.values()])

    def side(self, counts: Matrix) -> _Side:
        present, repeated = ((counts > least).astype(np.float32) for least in (0, 1))
        terms = ((_OF_COUNTS, counts), (slice(None), present), (_OF_REPEATS, repeated))
        totals = [_group_sums(self.weights[rows], values, self.views) for rows, values in terms]
        return _Side(np.sqrt(counts), present, repeated, np.concatenate(totals))

    def pair_sums(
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
        return [
            np.stack([_gram(w[:, v], a[:, v], b[:, v])[:, first, second] for v in self.views], 1)
            for w, a, b in terms
        ]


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
        shared: The `_Columns.pair_sums`, with the smaller span on the left.
        words: The words of each pair's smaller span, and those of its larger one.
    """
    counted, present, repeated = totals[:, :3], totals[:, 3:-2], totals[:, -2:]
    roots, (rarity, unknown, text, writer), *repeats = shared
    cosines = roots / np.sqrt(counted[0] * counted[1] + 1e-3)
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


def _style_columns(
    groups: Mapping[str, NDArray], first: NDArray, second: NDArray
) -> Iterator[tuple[str, NDArray]]:
    """`groups` holds spans by some dimensions of their style vectors."""
    norms = np.array([np.vecdot(own, own) for own in groups.values()]) + 1e-9
    if len(first) > norms.shape[1]:
        dots = np.array([(own @ own.T)[first, second] for own in groups.values()])
    else:
        dots = np.array([np.vecdot(own[first], own[second]) for own in groups.values()])
    left, right = norms[:, first], norms[:, second]
    cosines, distances = dots / np.sqrt(left * right), np.sqrt(abs(left + right - 2 * dots))
    for name, cosine, distance in zip(groups, cosines, distances, strict=True):
        yield f"style vector: {name}, cosine", cosine
        yield f"style vector: {name}, distance", distance


@cache
def _names(overlaps: tuple[str, ...], habits: tuple[str, ...]) -> tuple[str, ...]:
    return (
        *(f"{view}, {measure}" for measure in overlaps for view in _VIEW_NAMES),
        *(f"habit: {name}" for name in habits),
    )


@dataclass(frozen=True, eq=False)
class Parts:
    """Parts of text with their language's background, for comparing any sets of them."""

    counts: Counts
    background: Background

    @cached_property
    def _style_uses(self) -> NDArray[np.float32]:
        return self.counts.uses(self.background.style_keys)

    def _styles(self, sets: NDArray, words: NDArray) -> dict[str, NDArray]:
        weighted, projected = self.background.styles(sets @ self._style_uses, words)
        views = view_slices(self.background.style_keys)
        axes = {f"axes {a + 1} to {b}": projected[:, a:b] for a, b in pairwise(_BANDS)}
        return {view: weighted[:, views[view]] for view in STYLE_VIEWS} | axes

    @cached_property
    def _columns(self) -> _Columns:
        columns = _Columns.of(self.counts, self.background)
        return replace(columns, counts=columns.counts.toarray("C"))

    @cached_property
    def _each_part(self) -> _Side:
        return self._columns.side(self._columns.counts)

    def _side(self, sets: NDArray, rows: NDArray) -> tuple[_Side, NDArray]:
        """A side that holds the spans `sets[rows]`, and the place of each in it."""
        if (sets.sum(axis=1)[rows] == 1).all():
            return self._each_part, sets.argmax(axis=1)[rows]
        is_used = np.bincount(rows, minlength=len(sets)) > 0
        side = self._columns.side(sets[is_used] @ self._columns.counts)
        return side, is_used.cumsum()[rows] - 1

    def _overlaps(
        self, sets: NDArray, first: NDArray, second: NDArray, words: NDArray
    ) -> dict[str, NDArray]:
        """The measures of shared items. `words` has a row for `first` and one for `second`."""
        if (sets.sum(axis=1)[first] == 1).all():
            (left, first), (right, second) = self._side(sets, first), self._side(sets, second)
        else:
            left = right = self._columns.side(sets @ self._columns.counts)
        roots, both, *repeats = self._columns.pair_sums(left, right, first, second)
        totals = np.array([left.totals.take(first, axis=2), right.totals.take(second, axis=2)])
        swap = words[0] > words[1]
        totals, words, found = (np.where(swap, own[::-1], own) for own in (totals, words, repeats))
        return dict(_overlap_columns(totals, [roots, both, *found], words))

    def compare(self, sets: NDArray, first: NDArray, second: NDArray) -> Table:
        """Measure pairs of spans.

        Args:
            sets: Spans by parts, 0 or 1.
            first: For each pair, a row of `sets`.
            second: For each pair, a row that shares no part with the first.

        Returns:
            A row for each pair.
        """
        sets, habits = sets.astype(np.float32), self.counts.habits
        words = np.maximum(sets @ self.counts.words, 1).astype(np.float32)
        sizes = words[np.array([first, second])]
        overlaps = self._overlaps(sets, first, second, sizes)
        # Roots of rates have the same variance, however common the habit.
        bases = np.maximum(sets @ habits.bases, 1)
        roots = np.sqrt(sets @ habits.counts / bases).astype(np.float32)
        differences = np.abs(roots[first] - roots[second]).T / np.sqrt((1 / sizes).sum(axis=0))
        columns = dict(_style_columns(self._styles(sets, words), first, second)) | {
            "size: the smaller, log": np.log(sizes.min(axis=0)),
            "size: the larger, log": np.log(sizes.max(axis=0)),
            "size: the background, log": np.full(len(first), np.log1p(len(self.background.keys))),
        }
        rows = [*overlaps.values(), differences, np.array(list(columns.values()))]
        names = (*_names(tuple(overlaps), habits.names), *columns)
        return Table(names, np.concatenate(rows, dtype=np.float32).T)


class WholeTexts(Parts):
    """`Parts` for spans of one part each, with sparse products that scale to hundreds of texts."""

    @cached_property
    def _columns(self) -> _Columns:
        if len(self.counts.words) < _COMMON_FROM:
            return super()._columns
        return _Columns.of(self.counts, self.background)

    def compare_texts(self, first: NDArray, second: NDArray) -> Table:
        """A row for each i: text `first[i]` against text `second[i]`."""
        return self.compare(np.eye(len(self.counts.words)), first, second)
