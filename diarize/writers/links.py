"""The probability of every link, or of every likely one, among texts in one language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from diarize.features.background import TEXT_AXES, Background
from diarize.features.comparison import Counts
from diarize.features.items import buckets
from diarize.features.matrices import unit_length
from diarize.network.blas import on_one_thread
from diarize.options import Progress
from diarize.writers.cohort import style_axes
from diarize.writers.graph import LinkGraph
from diarize.writers.grouping import Pairs, members_of
from diarize.writers.known import UNFAMILIAR
from diarize.writers.model import LinkingModel, Trials
from diarize.writers.normalisation import (
    MAX_BACKGROUND,
    Comparisons,
    Heads,
    Sides,
    background_sample,
)
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import (
    BACKGROUND_WIDTH,
    NORMALISED,
    SUBJECT,
    score_against,
    text_batches,
)

# Up to so many texts, every pair is scored.
MAX_EXACT = 2_000
# With fewer texts, the other links say too little about a link.
MIN_TEXTS = 5
UNCALIBRATED = f"With under {MIN_TEXTS} texts, the probabilities are uncalibrated."
# Past MAX_EXACT texts, scoring the background would take most of the time.
_SMALL_BACKGROUND = 24
# A text of fewer words can show a difference, but any similarity is chance.
_MIN_WORDS_TO_LINK = 15
# Many neutral links among the same texts would add up to a group.
_UNACCENTED_PENALTY = 2
_PAIRS_AT_ONCE, _COMPARED_AT_ONCE = 50_000, 500
# So many texts are measured against their nearest neighbours in one batch.
_QUERIES_AT_ONCE = 24
# Each text gets as many neighbours as keep the pairs near this number, within these bounds.
_PAIRS, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS = 400_000, 8, 40
_BITS = 10
_SEARCHED_AT_ONCE = 2_000
_MEGABYTES = 200
# How much the writer's axes count in a sketch, beside the items.
_STYLE_WEIGHT = 0.5


def sketch(counts: Counts, background: Background) -> NDArray[np.float32]:
    """A count sketch of the items by rarity, which keeps their dot products, and the style."""
    size, rarity = len(counts.keys), background.look_up(counts.keys)[0][0]
    drawn = buckets(counts.keys.astype(np.uint64), "sketch", _BITS + 1)
    weights = (((drawn & 1) * 2 - 1) * rarity).astype(np.float32)
    folding = sparse.csr_array((weights, drawn >> 1, np.arange(size + 1)), shape=(size, 1 << _BITS))
    items = unit_length((counts.items.sqrt() @ folding).toarray())
    return np.hstack(
        [items, _STYLE_WEIGHT * unit_length(style_axes(counts, background)[:, TEXT_AXES:])]
    )


def candidate_pairs(sketches: NDArray[np.float32], progress: Progress) -> tuple[Indices, Indices]:
    """Each text with its nearest neighbours. A pair comes once, and the firsts are in order."""
    size = len(sketches)
    sketches -= sketches.mean(axis=0)
    count = int(np.clip(_PAIRS // size, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS))
    index = NearestNeighbors(n_neighbors=min(count + 1, size), metric="cosine").fit(sketches)
    found = []
    with config_context(working_memory=_MEGABYTES, assume_finite=True):
        for start in range(0, size, _SEARCHED_AT_ONCE):
            queries = sketches[start : start + _SEARCHED_AT_ONCE]
            found.append(index.kneighbors(queries, return_distance=False))
            progress("Finding neighbours", start + len(queries), size)
    first, second = np.repeat(np.arange(size), found[0].shape[1]), np.concatenate(found).ravel()
    cells = np.minimum(first, second) * size + np.maximum(first, second)
    kept = np.sort(np.unique(cells, return_index=True)[1])
    kept = kept[first[kept] != second[kept]]
    return first[kept], second[kept]


@dataclass(frozen=True, eq=False)
class ScoredLinks:
    """The likelihood ratios of a collection's pairs, and what makes probabilities of them.

    Attributes:
        graph: The ratios.
        calibration: From a graph and some of its pairs to their log odds of one writer.
        strangers: The best links of collections by strangers. None if no rate holds.
        notes: What limits the probabilities.
        with_subject: The same pairs with a shared subject counted too, if the model can.
    """

    graph: LinkGraph
    calibration: Callable[[LinkGraph, Indices], NDArray[np.float64]]
    strangers: Trials | None
    notes: list[str]
    with_subject: "ScoredLinks | None" = None

    @classmethod
    def of(cls, graph: LinkGraph, heads: Heads, strangers: Trials) -> "ScoredLinks":
        def by(head: str) -> Callable[[LinkGraph, Indices], NDArray[np.float64]]:
            return lambda graph, pairs: graph.log_odds(heads[head], pairs)

        if len(graph.words) < MIN_TEXTS:
            return cls(graph, by("style links"), strangers, [UNCALIBRATED])
        with_subject = cls(graph.with_subject(), by("links"), None, [])
        return cls(graph, by("style links"), strangers, [], with_subject)

    @property
    def reported(self) -> Pairs:
        """The probabilities that results give."""
        return (self.with_subject or self).pairs

    @on_one_thread
    def log_odds(self) -> NDArray[np.float64]:
        """The log odds of one writer for each of the graph's pairs."""
        if len(self.graph.words) < MIN_TEXTS:
            return self.graph.ratios + self.graph.prior
        pairs = np.arange(len(self.graph.ratios))
        chunks = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
        return np.concatenate([self.calibration(self.graph, own) for own in chunks])

    @cached_property
    def pairs(self) -> Pairs:
        """All the graph's pairs, with their probabilities."""
        return Pairs(self.graph.first, self.graph.second, expit(self.log_odds()))


@dataclass(frozen=True, eq=False)
class Collection:
    """Texts that are each other's background.

    Attributes:
        sides: A row for each text.
        sample: The texts against which scores are normalised.
        against: Texts by `sample` by BACKGROUND_WIDTH scores or more.
    """

    sides: Sides
    sample: Indices
    against: NDArray[np.float32]

    @cached_property
    def _typical(self) -> NDArray[np.float32]:
        is_other = np.arange(len(self.against))[:, None] != self.sample
        return self.against[..., : len(NORMALISED)].mean(axis=(0, 1), where=is_other[..., None])

    @property
    def shared_subject(self) -> float:
        """The mean likeness in subject."""
        return float(self._typical[SUBJECT])

    def comparisons(
        self, first: Indices, second: Indices, scores: NDArray
    ) -> Iterator[Comparisons]:
        """The pairs with these `scores`, a few at a time so that their arrays stay in the cache."""
        typical = self._typical if len(self.against) >= MIN_TEXTS else None
        for start in range(0, len(first), _COMPARED_AT_ONCE):
            chunk = slice(start, start + _COMPARED_AT_ONCE)
            a, b, own = first[chunk], second[chunk], scores[chunk]
            is_background = (a[:, None] != self.sample) & (b[:, None] != self.sample)
            sides = self.sides.rows(a), self.sides.rows(b)
            against = self.against[a], self.against[b]
            yield Comparisons(own, sides, against, is_background, typical=typical)


def _all_pairs(size: int) -> Iterator[tuple[Indices, Indices]]:
    for rows, columns in combinations_with_replacement(text_batches(size), 2):
        first, second = np.nonzero(rows[:, None] < columns)
        if len(first):
            yield rows[first], columns[second]


def pair_batches(
    size: int, sketches: Callable[[Indices], NDArray] | None, progress: Progress
) -> Iterator[tuple[Indices, Indices]]:
    """All pairs of `size` texts, or with a function that `sketches` texts, nearest neighbours."""
    batches, total, done = _all_pairs(size), size * (size - 1) // 2, 0
    if sketches:
        points = np.concatenate([sketches(own) for own in text_batches(size)])
        first, second = candidate_pairs(points, progress)
        del points
        chunks, total = members_of(first // _QUERIES_AT_ONCE), len(first)
        batches = ((first[chunk], second[chunk]) for chunk in chunks)
    for rows, columns in batches:
        yield rows, columns
        progress("Comparing", done := done + len(rows), total)


def link_graph(
    words: NDArray,
    subject: float,
    first: Indices,
    second: Indices,
    ratios: NDArray,
    subjects: NDArray | None = None,
) -> LinkGraph:
    """A `LinkGraph` in which the likeness of the shortest texts does not count."""
    is_short = np.minimum(words[first], words[second]) < _MIN_WORDS_TO_LINK
    ratios = np.where(is_short, np.minimum(ratios, 0), ratios)
    return LinkGraph(words, subject, first, second, ratios, subjects)


@on_one_thread
def score_pairs(
    profiles: Profiles,
    language: str,
    model: LinkingModel,
    progress: Progress,
    *,
    max_exact: int = MAX_EXACT,
) -> ScoredLinks:
    """Score two texts or more: all pairs up to `max_exact` texts, else nearest neighbours."""
    size, scorer = len(profiles), model.scorer(profiles, language)
    sample = background_sample(size, MAX_BACKGROUND if size <= MAX_EXACT else _SMALL_BACKGROUND)
    against = np.empty((size, len(sample), BACKGROUND_WIDTH), np.float32)
    for texts in text_batches(size):
        against[texts] = score_against(scorer, texts, sample)[..., :BACKGROUND_WIDTH]
        progress("Weighing", int(texts[-1]) + 1, size)
    collection = Collection(Sides.of(profiles), sample, against)

    def sketches(texts: Indices) -> NDArray[np.float32]:
        encoded = profiles.rows(texts).encoded(model.network, language)
        return sketch(encoded.counts, encoded.background)

    batches, parts = [], []
    for rows, columns in pair_batches(size, sketches if size > max_exact else None, progress):
        batches.append((rows, columns))
        for pairs in collection.comparisons(rows, columns, scorer(rows, columns)):
            ratios = pairs.log_ratios(model.heads) - _UNACCENTED_PENALTY * pairs.are_unaccented
            parts.append((ratios, pairs.table["standard: subject"].copy(), pairs.are_unfamiliar))
    first, second = map(np.concatenate, zip(*batches, strict=True))
    ratios, subjects, are_unfamiliar = map(np.concatenate, zip(*parts, strict=True))
    graph = link_graph(profiles.words, collection.shared_subject, first, second, ratios, subjects)
    links = ScoredLinks.of(graph, model.heads, model.trials["collections"])
    if are_unfamiliar.mean() > 0.5 or (size < MIN_TEXTS and are_unfamiliar.any()):
        links.notes.insert(0, UNFAMILIAR)
    return links
