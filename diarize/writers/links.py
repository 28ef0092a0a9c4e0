"""The probability of every link, or of every likely one, among texts in one language."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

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
    robust_deviation,
    subject_ratios,
)
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import (
    BACKGROUND_WIDTH,
    BATCH_SIZE,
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
# The usual median and deviation of a collection's log ratios, which count as so many of its pairs.
_USUAL_LEVEL, _USUAL_SPREAD, _PRIOR_PAIRS = -1.5, 1.2, 10
# The log ratio that a z-score stands for, as a polynomial.
_RATIO_OF_Z = 1.8, -1.2
# A lone link's log odds rise slowly with its ratio, so the test weighs the ratio too.
_RATIO_IN_TEST = 2
# The test adds up so many of the best links, each through a softplus with this knee and width.
_LINKS_IN_TEST, _KNEE, _KNEE_WIDTH = 6, 9, 2
# Few trials have more texts than this, and the best of strangers' links grows with the pairs.
_TEXTS_IN_TRIALS = 50
_PAIRS_AT_ONCE, _COMPARED_AT_ONCE = 50_000, 500
# So many texts are measured against their nearest neighbours in one batch.
_QUERIES_AT_ONCE = 24
# Each text gets as many neighbours as keep the pairs near this number, within these bounds.
_PAIRS, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS = 300_000, 6, 30
_BITS = 10
_SEARCHED_AT_ONCE = 250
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
    """Each text with its nearest neighbours among the later texts, which halves the search."""
    size = len(sketches)
    sketches -= sketches.mean(axis=0)
    sketches /= np.sqrt(np.vecdot(sketches, sketches) + 1e-12)[:, None]
    count, found = int(np.clip(_PAIRS // size, _MIN_NEIGHBOURS, _MAX_NEIGHBOURS)), []
    for start in range(0, size, _SEARCHED_AT_ONCE):
        queries = sketches[start : start + _SEARCHED_AT_ONCE]
        cosines, most = queries @ sketches[start:].T, min(count, size - start)
        cosines[np.tril_indices(len(queries))] = -np.inf
        nearest = start + np.argpartition(cosines, -most, axis=1)[:, -most:].ravel()
        texts = start + np.arange(len(queries)).repeat(most)
        found.append(np.stack([texts, nearest])[:, texts < nearest])
        progress("Finding neighbours", start + len(queries), size)
    first, second = np.hstack(found)
    return first, second


@dataclass(frozen=True, eq=False)
class ScoredLinks:
    """The likelihood ratios of a collection's pairs, and what makes probabilities of them.

    Attributes:
        graph: The ratios.
        calibration: From a graph and some of its pairs to their log odds of one writer.
        strangers: The `statistic` of collections by strangers. None if no rate holds.
        notes: What limits the probabilities.
        with_subject: The same pairs with a shared subject counted too, if the model can.
    """

    graph: LinkGraph
    calibration: Callable[[LinkGraph, Indices], NDArray[np.float64]]
    strangers: Trials | None
    notes: list[str]
    with_subject: "ScoredLinks | None" = None

    @classmethod
    def of(cls, graph: LinkGraph, heads: Heads, strangers: Trials | None) -> "ScoredLinks":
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
    def _log_odds(self, graph: LinkGraph) -> NDArray[np.float64]:
        if len(graph.words) < MIN_TEXTS:
            return graph.ratios + graph.prior
        pairs = np.arange(len(graph.ratios))
        chunks = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
        return np.concatenate([self.calibration(graph, own) for own in chunks])

    def statistic(self, graph: LinkGraph, is_inside: NDArray[np.bool_], margin: float = 0) -> float:
        """What is tested against `strangers`, for a group of the graph or of a part of it.

        It is the group's best link, supported by the graph's next best. One strong link is enough,
        and so are several fair ones, which strangers seldom have.

        Args:
            graph: The collection.
            is_inside: For each of its pairs, whether it lies in the group.
            margin: Added to the strength of each link.
        """
        margin -= 2 * np.log(max(len(graph.words) / _TEXTS_IN_TRIALS, 1))
        strengths = self._log_odds(graph) + _RATIO_IN_TEST * graph.ratios + margin
        best = np.sort(strengths[strengths <= strengths[is_inside].max()])[-_LINKS_IN_TEST:]
        return np.log(np.logaddexp(0, (best - _KNEE) / _KNEE_WIDTH).sum())

    @cached_property
    def pairs(self) -> Pairs:
        """All the graph's pairs, with their probabilities."""
        return Pairs(self.graph.first, self.graph.second, expit(self._log_odds(self.graph)))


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


def against_empirical_null(ratios: NDArray, null: NDArray) -> NDArray[np.float64]:
    """The mean of each log ratio and of what its robust z-score among the `null` ratios suggests.

    Most pairs of a collection are strangers', and their ratios' level and spread vary by genre.
    """
    share = len(null) / (len(null) + _PRIOR_PAIRS)
    level = share * np.median(null) + (1 - share) * _USUAL_LEVEL
    variance = share * robust_deviation(null) ** 2
    spread = np.sqrt(variance + (1 - share) * _USUAL_SPREAD**2).clip(_USUAL_SPREAD / 2)
    return (ratios + np.polyval(_RATIO_OF_Z, (ratios - level) / spread)) / 2


def _are_short(words: NDArray, first: Indices, second: Indices) -> NDArray[np.bool_]:
    return np.minimum(words[first], words[second]) < _MIN_WORDS_TO_LINK


def link_graph(
    words: NDArray,
    subject: float,
    first: Indices,
    second: Indices,
    ratios: NDArray,
    subjects: NDArray | None = None,
) -> LinkGraph:
    """A `LinkGraph` in which the likeness of the shortest texts does not count."""
    ratios = np.where(_are_short(words, first, second), np.minimum(ratios, 0), ratios)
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

    def weighed(batches: Iterable[tuple[Indices, Indices]]) -> Iterator[NDArray]:
        both, parts = [], []
        for rows, columns in batches:
            both.append((rows, columns))
            for pairs in collection.comparisons(rows, columns, scorer(rows, columns)):
                subjects = subject_ratios(pairs.table)
                parts.append((pairs.log_ratios(model.heads), subjects, pairs.are_unfamiliar))
        return map(np.concatenate, (*zip(*both, strict=True), *zip(*parts, strict=True)))

    batches = pair_batches(size, sketches if size > max_exact else None, progress)
    first, second, ratios, subjects, are_unfamiliar = weighed(batches)
    *pairs, null = first, second, ratios
    if size > max_exact:
        # Neighbours are more alike than strangers are, so the null is taken from a sample.
        texts = background_sample(size, BATCH_SIZE)
        *pairs, null, _, _ = weighed((texts[a], texts[b]) for a, b in _all_pairs(len(texts)))
    if size >= MIN_TEXTS and len(null := null[~_are_short(profiles.words, *pairs)]):
        ratios = against_empirical_null(ratios, null)
    are_unaccented = profiles.unaccented[first] & profiles.unaccented[second]
    ratios = np.where(are_unaccented, ratios.clip(max=0) - _UNACCENTED_PENALTY, ratios)
    graph = link_graph(profiles.words, collection.shared_subject, first, second, ratios, subjects)
    links = ScoredLinks.of(graph, model.heads, model.trials["collections"])
    if are_unfamiliar.mean() > 0.5 or (size < MIN_TEXTS and are_unfamiliar.any()):
        links.notes.insert(0, UNFAMILIAR)
    return links
