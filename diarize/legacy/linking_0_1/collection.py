"""How alike two texts are, measured against the other texts that came with them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

from diarize.features.matrices import unit_length
from diarize.features.table import Table
from diarize.legacy.linking_0_1.profiles import (
    N_COLUMNS,
    PROFILE_VIEWS,
    Norms,
    Placed,
    Profiles,
    space_columns,
)
from diarize.legacy.spaces import BUCKET_BITS
from diarize.writers.profiles import Indices

# Past this size, a text is standardised against a sample of the others.
BLOCK = 200
# The model learned from collections up to this size.
LARGEST_LEARNED = 130
_LEARNED = (
    "vocabulary",
    "phrasing",
    "spelling",
    "style",
    "style beyond strangers",
    "genre",
    "habits",
    "habit nearness",
)
_PLAIN = ("all items", "plain habits", "plain habit nearness", "variety", "length")
_MEASURES = (*PROFILE_VIEWS, *_PLAIN, *_LEARNED)
_ABSOLUTE = ("content words", "all items", "phrasing pairs", *_LEARNED)
# In these views every text has most items, so only the counts differ.
_COUNTED = np.isin(PROFILE_VIEWS, ("function words", "punctuation", "characters", "grammar pairs"))
_TOPICAL = np.isin(PROFILE_VIEWS, ("content words", "names", "character 4-grams"))
_VARIED = np.isin(PROFILE_VIEWS, ("words", "function words", "phrasing triples", "content words"))
# How fast the number of different items grows with a text's length, in each of those views.
_GROWTH = np.array([0.75, 0.5, 0.75, 0.85])
# With fewer texts, a pair would be its own standard.
_LEAST_TO_STANDARDISE = 5


@dataclass(frozen=True, eq=False)
class Vectors:
    """Some texts of a collection. `items` has a row for each view of each text."""

    texts: Indices
    items: sparse.csr_array
    # The length of each view's vector, were all the views one vector of length 1.
    shares: NDArray[np.float32]
    variety: NDArray[np.float64]
    placed: Placed | None


def _usual(similarities: NDArray, others: NDArray[np.bool_]) -> NDArray:
    """Each text's mean similarity to the middling others.

    With its close partners in that mean, the texts that have none would look alike by contrast.
    """
    count = similarities.shape[2] - 1
    ordered = np.sort(np.where(others, similarities, np.inf), axis=2)
    return ordered[..., count // 6 : max(round(count * 0.7), 1)].mean(axis=2)


class Collection:
    """Texts in one language. Without `norms`, the measures that need them are 0."""

    def __init__(
        self,
        profiles: Profiles,
        norms: Norms | None,
        visit: Callable[[Vectors], object] | None = None,
    ) -> None:
        """`visit` is shown every text once, a block at a time."""
        self.profiles, self.norms, size = profiles, norms, len(profiles)
        self._weigh_items()
        habits = norms.habits.scores(profiles.habits) if norms else profiles.habits.rates()
        floor = 0.3 if norms else 1e-9
        self._habits = ((habits - habits.mean(axis=0)) / (habits.std(axis=0) + floor)).astype("f4")
        sample = self.vectors(np.linspace(0, size - 1, min(size, BLOCK)).round().astype(np.int64))
        among_sample = self.similarities(sample, sample)
        self._whole = among_sample if size <= BLOCK else None
        sample_means = _usual(among_sample, ~np.eye(len(sample.texts), dtype=bool))
        self._mean = sample_means.mean(axis=1)
        self._offsets, self._spreads = np.empty((2, len(_MEASURES), size), dtype=np.float32)
        for texts in self.blocks():
            block = sample if size <= BLOCK else self.vectors(texts)
            found = among_sample if size <= BLOCK else self.similarities(block, sample)
            found = found - sample_means[:, None]
            others = texts[:, None] != sample.texts
            count = np.maximum(others.sum(axis=1), 1)
            self._offsets[:, texts] = offsets = _usual(found, others)
            self._spreads[:, texts] = ((found - offsets[..., None]) ** 2 * others).sum(2) / count
            if visit:
                visit(block)
        # One close partner would otherwise pass for a text that is loosely like everything.
        self._spread = np.median(self._spreads, axis=1) + 1e-12
        self._spreads = np.sqrt((self._spreads + self._spread[:, None]) / 2)

    def __len__(self) -> int:
        return len(self.profiles)

    def blocks(self) -> list[Indices]:
        return np.split(np.arange(len(self)), range(BLOCK, len(self), BLOCK))

    def _weigh_items(self) -> None:
        counts, size = self.profiles.counts, len(self)
        holders, totals = np.zeros((2, N_COLUMNS), dtype=np.float32)
        np.add.at(holders, counts.indices, np.float32(1))
        np.add.at(totals, counts.indices, counts.data)
        shared = np.flatnonzero(holders > 1)
        holders, totals = holders[shared], totals[shared]
        weights = np.log(np.minimum((size + 1) / holders, BLOCK)) + 0.3
        # Items that bunch in a few texts tell of a subject more than of a writer.
        evenness = np.minimum(holders / (size * -np.expm1(-totals / size)), 1)
        weights *= np.where(_TOPICAL[shared >> BUCKET_BITS], 1, evenness)
        if self.norms:
            known = space_columns(self.norms.style, shared)
            rates = np.append(self.norms.style.rates, self.norms.style.rates.min() / 4)[known]
            weights *= np.sqrt(np.log(np.minimum(rates, 0.5)) / np.log(rates.min(initial=0.5)))
        # Column 0 stands for all the items that one text has to itself.
        self._columns = np.zeros(N_COLUMNS, dtype=np.int32)
        self._columns[shared] = np.arange(1, len(shared) + 1)
        self._weights = np.append(np.log(min(size + 1, BLOCK)), weights).astype(np.float32)

    def vectors(self, texts: Indices) -> Vectors:
        profiles = self.profiles.rows(texts)
        counts, n_rows = profiles.counts, len(texts) * len(PROFILE_VIEWS)
        rows = np.repeat(np.arange(0, n_rows, len(PROFILE_VIEWS)), np.diff(counts.indptr))
        views = counts.indices >> BUCKET_BITS
        rows += views
        distinct = np.bincount(rows, minlength=n_rows).reshape(len(texts), -1)[:, _VARIED]
        variety = np.log1p(distinct) - np.log(profiles.words)[:, None] * _GROWTH
        columns = self._columns[counts.indices]
        values = np.where(_COUNTED[views], np.sqrt(counts.data), 1) * self._weights[columns]
        lengths = np.sqrt(np.bincount(rows, values**2, n_rows)).astype(np.float32)
        shared = np.flatnonzero(columns)
        rows = rows[shared]
        starts = np.searchsorted(rows, np.arange(n_rows + 1)).astype(np.int32)
        parts = (values[shared] / lengths[rows], columns[shared], starts)
        items = sparse.csr_array(parts, shape=(n_rows, len(self._weights)))
        placed = self.norms.place(profiles) if self.norms else None
        return Vectors(texts, items, unit_length(lengths.reshape(len(texts), -1)), variety, placed)

    def similarities(self, a: Vectors, b: Vectors) -> NDArray[np.float32]:
        """Measures by `a` by `b`."""
        n_views = len(PROFILE_VIEWS)
        found = np.zeros((len(_MEASURES), len(a.texts), len(b.texts)), dtype=np.float32)
        # Views share no column, so one product holds them all.
        dots = (b.items @ a.items.T).tocoo()
        found[dots.row % n_views, dots.col // n_views, dots.row // n_views] = dots.data
        habits = self._habits[a.texts], self._habits[b.texts]
        lengths = np.log(self.profiles.words[a.texts]), np.log(self.profiles.words[b.texts])
        found[n_views : n_views + len(_PLAIN)] = [
            np.einsum("vab,av,bv->ab", found[:n_views], a.shares, b.shares),
            unit_length(habits[0]) @ unit_length(habits[1]).T,
            -cdist(*habits, "cityblock"),
            -cdist(a.variety, b.variety),
            -np.abs(np.subtract.outer(*lengths)),
        ]
        if self.norms and a.placed and b.placed:
            learned = self.norms.similarities(a.placed, b.placed)
            found[-len(_LEARNED) :] = [learned[name] for name in _LEARNED]
        return found

    def table(self, first: Indices, second: Indices) -> Table:
        """A row for each pair. The work grows with distinct firsts times distinct seconds."""
        if self._whole is not None:
            raw = self._whole[:, first, second]
        else:
            (a, in_a), (b, in_b) = (np.unique(x, return_inverse=True) for x in (first, second))
            raw = self.similarities(self.vectors(a), self.vectors(b))[:, in_a, in_b]
        size = len(self)
        excess = raw - self._mean[:, None] - self._offsets[:, first] - self._offsets[:, second]
        excess *= size >= _LEAST_TO_STANDARDISE
        standard = excess / np.sqrt(self._spreads[:, first] * self._spreads[:, second])
        columns = {f"standardised: {m}": row for m, row in zip(_MEASURES, standard, strict=True)}
        for measure in _ABSOLUTE:
            index = _MEASURES.index(measure)
            columns[f"absolute: {measure}"] = raw[index]
            columns[f"excess: {measure}"] = excess[index]
        for measure in ("content words", "style", "style beyond strangers"):
            index = _MEASURES.index(measure)
            columns[f"collection: mean {measure}"] = self._mean[index]
            columns[f"collection: spread of {measure}"] = np.sqrt(self._spread[index])
        lengths = np.log(self.profiles.words[np.stack([first, second])])
        columns["length: shorter"], columns["length: longer"] = np.sort(lengths, axis=0)
        columns["length: ratio"] = np.abs(lengths[0] - lengths[1])
        columns["collection: size"] = np.log(min(size, LARGEST_LEARNED))
        columns["collection: has norms"] = self.norms is not None
        return Table.of(columns, len(first))
