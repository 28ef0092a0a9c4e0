"""The measures by which any two spans of text are compared, from a paragraph to a whole essay.

A span is a set of parts: blocks of one text, or whole texts. The measures of a pair depend on its
two spans alone, and not on their order.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import TEXT_AXES, WRITER_AXES, Background
from diarize.features.habits import Habits
from diarize.features.items import Units, find_sorted, sum_occurrences
from diarize.features.masking import (
    PHRASING_VIEWS,
    STYLE_VIEWS,
    VOCABULARY_VIEWS,
    item_occurrences,
    view_slices,
)
from diarize.features.shared_items import SharedItems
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
# The style axes are compared in bands between these.
_BANDS = (0, 4, 12, TEXT_AXES, *(TEXT_AXES + end for end in (4, 16, 48, WRITER_AXES)))
# `WholeTexts` multiplies sparse matrices from this many texts on.
_MANY_TEXTS = 20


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


def _style_columns(
    groups: Mapping[str, NDArray], first: NDArray, second: NDArray
) -> Iterator[tuple[str, NDArray]]:
    """Yield each pair's cosine and distance in each of `groups`, which are spans by dimensions."""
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
    """The stored names of the measures of shared items, and of the habits."""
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
    def _items(self) -> SharedItems:
        return SharedItems.of(self.counts.keys, self.counts.items, self.background)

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
        overlaps = self._items.measures(sets, first, second, sizes)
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
    def _items(self) -> SharedItems:
        keys, items = self.counts.keys, self.counts.items
        return SharedItems.of(keys, items, self.background, items.shape[0] >= _MANY_TEXTS)

    def compare_texts(self, first: NDArray, second: NDArray) -> Table:
        """A row for each i: text `first[i]` against text `second[i]`."""
        return self.compare(np.eye(len(self.counts.words)), first, second)
