"""The measures by which any two spans of text are compared, from a paragraph to a whole essay.

A span is a set of parts: blocks of one text, or whole texts. The measures of a pair depend on its
two spans alone, and not on their order.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import TEXT_AXES, WRITER_AXES, Background, find_sorted
from diarize.features.habits import Habits
from diarize.features.items import Units, sum_occurrences
from diarize.features.masking import (
    ITEM_VIEWS,
    PHRASING_VIEWS,
    STYLE_VIEWS,
    VOCABULARY_VIEWS,
    item_occurrences,
    view_edges,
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


def _pair_sums(
    weights: NDArray, left: NDArray, right: NDArray, first: NDArray, second: NDArray
) -> NDArray[np.float32]:
    """Weights by pairs: the weighted sum over items of `left[first] * right[second]`."""
    if len(first) > 2 * len(left):
        return ((weights[:, None] * left) @ right.T)[:, first, second]
    products = left.take(first, axis=0)
    products *= right.take(second, axis=0)
    return weights @ products.T


def _size_weights(words: NDArray) -> NDArray[np.float32]:
    """_SIZES by spans, for interpolating between them."""
    place = np.interp(np.log(words), np.log(_SIZES), np.arange(len(_SIZES)))
    return np.maximum(1 - np.abs(np.arange(len(_SIZES))[:, None] - place), 0).astype(np.float32)


def _overlap_columns(
    sums: list[NDArray], words: NDArray, small: NDArray, large: NDArray
) -> Iterator[tuple[str, NDArray]]:
    """Each measure, as views by pairs. The `sums` are weights by views by spans or by pairs."""
    counted, present, repeated, roots, both, small_repeats, large_repeats = sums
    cosines = roots / np.sqrt(counted[..., small] * counted[..., large] + 1e-3)
    yield from zip(("cosine", "cosine by rarity", "cosine by bunching"), cosines, strict=True)
    rarity, unknown, text, writer = both
    yield "unknown items shared", np.log1p(unknown)
    for side, own, other, repeats in (
        ("smaller", small, large, small_repeats),
        ("larger", large, small, large_repeats),
    ):
        has, scale = present[..., own], words[small] ** -0.5
        absent = has[_ABSENT:].reshape(2, len(_SIZES), *has.shape[1:])
        absent = (absent * _size_weights(words[other])[:, None]).sum(axis=1)
        yield f"share of the {side} found", rarity / (has[_RARITY] + 5)
        yield f"unknown share of the {side} found", unknown / (has[_UNKNOWN] + 2)
        yield f"same text by the {side}", (text + absent[0]) * scale
        yield f"same writer by the {side}", (writer + absent[1]) * scale
        repeating = repeated[..., own]
        yield f"repeats only in the {side}", np.log1p(np.abs(repeating[0] - repeats[0]))
        yield f"repeats of the {side} found", (repeats[1] + 1) / (repeating[1] + 3)
    for name, row in (("rarity", _RARITY), ("unknown items", _UNKNOWN)):
        rates = np.sqrt(present[row] / (present[_ONE] + 1))
        yield f"{name}, larger less smaller", rates[:, large] - rates[:, small]


def _style_columns(
    groups: Mapping[str, NDArray], small: NDArray, large: NDArray
) -> Iterator[tuple[str, NDArray]]:
    """`groups` holds spans by some dimensions of their style vectors."""
    for name, vectors in groups.items():
        norms = np.einsum("ij,ij->i", vectors, vectors) + 1e-9
        if len(small) > 2 * len(vectors):
            dots = (vectors @ vectors.T)[small, large]
        else:
            dots = np.einsum("ij,ij->i", vectors[small], vectors[large])
        yield f"style vector: {name}, cosine", dots / np.sqrt(norms[small] * norms[large])
        yield (
            f"style vector: {name}, distance",
            np.sqrt(abs(norms[small] + norms[large] - 2 * dots)),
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
        edges = pairwise(view_edges(self.background.style_keys))
        views = {view: weighted[:, a:b] for view, (a, b) in zip(ITEM_VIEWS, edges, strict=True)}
        axes = {f"axes {a + 1} to {b}": projected[:, a:b] for a, b in pairwise(_BANDS)}
        return {view: views[view] for view in STYLE_VIEWS} | axes

    @cached_property
    def _views(self) -> list[tuple[NDArray, NDArray, NDArray]]:
        """For each view: counts and weights of items in several parts, and sums over the others.

        Most items occur in one part only. Summing those beforehand saves a dense column for each.
        """
        items, keys = self.counts.items, self.counts.keys
        weights = _item_weights(self.background, keys)
        is_shared = np.bincount(items.indices, minlength=len(keys)) > 1
        rows = np.repeat(np.arange(items.shape[0]), np.diff(items.indptr))
        kept = is_shared[items.indices]
        shared = np.zeros((items.shape[0], np.count_nonzero(is_shared)), np.float32)
        shared[rows[kept], (is_shared.cumsum() - 1)[items.indices[kept]]] = items.data[kept]
        columns, uses = items.indices[~kept], items.data[~kept]
        views = view_edges(keys).searchsorted(columns, "right") - 1
        cells = views * len(shared) + rows[~kept]
        own = weights.take(columns, axis=1)
        terms = [*(own[_OF_COUNTS] * uses), *own, *(own[_OF_REPEATS] * (uses > 1))]
        size = len(ITEM_VIEWS) * len(shared)
        private = np.array([np.bincount(cells, term, size) for term in terms], np.float32)
        private = private.reshape(len(terms), len(ITEM_VIEWS), len(shared))
        weights = weights[:, is_shared]
        return [
            (shared[:, low:high], weights[:, low:high], private[:, view])
            for view, (low, high) in enumerate(pairwise(view_edges(keys[is_shared])))
        ]

    def _item_sums(self, sets: NDArray, small: NDArray, large: NDArray) -> list[NDArray]:
        found = []
        for shared, weights, private in self._views:
            counts = sets @ shared
            present = np.minimum(counts, 1)
            repeated = np.minimum(counts, 2)
            repeated -= present
            totals = private @ sets.T
            counted, any_use, repeats = totals[:3], totals[3:-2], totals[-2:]
            counted += weights[_OF_COUNTS] @ counts.T
            any_use += weights @ present.T
            repeats += weights[_OF_REPEATS] @ repeated.T
            roots = np.sqrt(counts, out=counts)
            pairs = (
                _pair_sums(weights[_OF_COUNTS], roots, roots, small, large),
                _pair_sums(weights[_OF_BOTH], present, present, small, large),
                _pair_sums(weights[_OF_REPEATS], repeated, present, small, large),
                _pair_sums(weights[_OF_REPEATS], repeated, present, large, small),
            )
            found.append((counted, any_use, repeats, *pairs))
        return [np.stack(sums, axis=1) for sums in zip(*found, strict=True)]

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
        swap = words[first] > words[second]
        small, large = np.where(swap, second, first), np.where(swap, first, second)
        measures, overlaps = zip(
            *_overlap_columns(self._item_sums(sets, small, large), words, small, large), strict=True
        )
        # Roots of rates have the same variance, however common the habit.
        bases = np.maximum(sets @ habits.bases, 1)
        roots = np.sqrt(sets @ habits.counts / bases).astype(np.float32)
        noise = np.sqrt(1 / words[small] + 1 / words[large])
        columns = dict(_style_columns(self._styles(sets, words), small, large)) | {
            "size: the smaller, log": np.log(words[small]),
            "size: the larger, log": np.log(words[large]),
            "size: the background, log": np.full(len(small), np.log1p(len(self.background.keys))),
        }
        names = (
            *(f"{view}, {measure}" for measure in measures for view in _VIEW_NAMES),
            *(f"habit: {name}" for name in habits.names),
            *columns,
        )
        differences = np.abs(roots[small] - roots[large]).T / noise
        values = np.vstack([*overlaps, differences, *columns.values()], dtype=np.float32)
        return Table(names, values.T)


def _gram(weights: NDArray, left: sparse.csc_array, right: sparse.csc_array) -> NDArray:
    """Weights by texts by texts. Items that many texts have are faster to multiply densely."""
    is_common = np.diff(right.indptr) * _COMMON_FROM > right.shape[0]
    ours, theirs = left[:, is_common].toarray(), right[:, is_common].toarray()
    found = np.stack([(ours * own) @ theirs.T for own in weights[:, is_common]])
    if not is_common.all():
        rare, others = left[:, ~is_common].tocsr(), right[:, ~is_common].T
        uses = rare.data
        for sums, own in zip(found, weights[:, ~is_common], strict=True):
            rare.data = uses * own[rare.indices]
            sums += (rare @ others).toarray()
    return found


class WholeTexts(Parts):
    """`Parts` for spans of one part each, with sparse products that scale to hundreds of texts."""

    def _item_sums(self, sets: NDArray, small: NDArray, large: NDArray) -> list[NDArray]:
        if len(sets) < _COMMON_FROM:
            return super()._item_sums(sets, small, large)
        items, found = self.counts.items.tocsc(), []
        all_weights = _item_weights(self.background, self.counts.keys)
        for low, high in pairwise(view_edges(self.counts.keys)):
            counts, weights = items[:, low:high], all_weights[:, low:high]
            present, repeated = counts.sign(), (counts > 1).astype(np.float32)
            totals = (
                weights[_OF_COUNTS] @ counts.T,
                weights @ present.T,
                weights[_OF_REPEATS] @ repeated.T,
            )
            shared = np.diff(counts.indptr) > 1
            roots, weights = counts[:, shared].sqrt(), weights[:, shared]
            present, repeated = present[:, shared], repeated[:, shared]
            repeats = _gram(weights[_OF_REPEATS], repeated, present)
            pairs = (
                _gram(weights[_OF_COUNTS], roots, roots)[:, small, large],
                _gram(weights[_OF_BOTH], present, present)[:, small, large],
                repeats[:, small, large],
                repeats[:, large, small],
            )
            found.append((*totals, *pairs))
        return [np.stack(sums, axis=1) for sums in zip(*found, strict=True)]

    def compare_texts(self, first: NDArray, second: NDArray) -> Table:
        """A row for each i: text `first[i]` against text `second[i]`."""
        return self.compare(np.eye(len(self.counts.words)), first, second)
