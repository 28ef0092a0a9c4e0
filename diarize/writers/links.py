"""The probability of every link, or of every likely one, among texts in one language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.options import Progress
from diarize.writers.collection import MIN_TEXTS, Collection
from diarize.writers.grouping import Pairs, members_of
from diarize.writers.known import UNFAMILIAR
from diarize.writers.link_graph import LinkGraph
from diarize.writers.measures import BATCH_SIZE, measure_against, measure_pairs
from diarize.writers.model import AnyLinkingModel, LinkingModel
from diarize.writers.neighbours import candidate_pairs, sketch
from diarize.writers.normalisation import background_sample, plain_table, size_columns
from diarize.writers.profiles import Indices, Profiles, Prose, profile

# Up to so many texts, every pair is scored.
MAX_EXACT = 2_000
# A text of fewer words can show a difference, but any similarity is chance.
_MIN_WORDS_TO_LINK = 15
_PAIRS_AT_ONCE = 50_000
# So many texts are measured against their nearest neighbours in one batch.
_QUERIES_AT_ONCE = 24


@dataclass(frozen=True, eq=False)
class ScoredLinks:
    """The likelihood ratios of a collection's pairs, and the model that makes probabilities."""

    model: LinkingModel
    language: str
    graph: LinkGraph
    notes: list[str]

    def log_odds(self) -> NDArray[np.float64]:
        """The log odds of one writer for each of the graph's pairs."""
        if len(self.graph.words) < MIN_TEXTS:
            return self.graph.ratios + self.graph.prior
        pairs = np.arange(len(self.graph.ratios))
        chunks = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
        return np.concatenate([self.model.links.log_odds(self.graph.table(own)) for own in chunks])

    @cached_property
    def pairs(self) -> Pairs:
        """All the graph's pairs, with their probabilities."""
        return Pairs(self.graph.first, self.graph.second, expit(self.log_odds()))


def _batches(size: int) -> list[Indices]:
    return np.split(np.arange(size), range(BATCH_SIZE, size, BATCH_SIZE))


def _all_pairs(size: int) -> Iterator[tuple[Indices, Indices]]:
    for rows, columns in combinations_with_replacement(_batches(size), 2):
        first, second = np.nonzero(rows[:, None] < columns)
        if len(first):
            yield rows[first], columns[second]


def _graph(
    words: NDArray, subject: float, first: Indices, second: Indices, ratios: NDArray
) -> LinkGraph:
    is_short = np.minimum(words[first], words[second]) < _MIN_WORDS_TO_LINK
    ratios = np.where(is_short, np.minimum(ratios, 0), ratios)
    return LinkGraph(words, subject, first, second, ratios)


def _score_few(
    profiles: Profiles, language: str, model: LinkingModel, progress: Progress
) -> ScoredLinks:
    """With too few texts for a background, each pair is judged as `verify` would."""
    (first, second), words = np.triu_indices(len(profiles), 1), profiles.words
    measures = measure_pairs(profiles, first, second, *model.for_language(language))
    sizes = size_columns(words[first], words[second], 1)
    ratios, notes = model.alone.log_odds(plain_table(measures, sizes)), []
    for pair, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        if model.are_unfamiliar(profiles.rows([a]), profiles.rows([b]), language)[0]:
            ratios[pair], notes = min(ratios[pair], 0), [UNFAMILIAR]
    progress("Comparing", len(first), len(first))
    notes.append(f"With under {MIN_TEXTS} texts, the probabilities are uncalibrated.")
    return ScoredLinks(model, language, _graph(words, 0, first, second, ratios), notes)


def score_pairs(
    profiles: Profiles,
    language: str,
    model: LinkingModel,
    progress: Progress,
    *,
    max_exact: int = MAX_EXACT,
) -> ScoredLinks:
    """Score two texts or more: all pairs up to `max_exact` texts, else nearest neighbours."""
    size, (cohort, scorer) = len(profiles), model.for_language(language)
    if size < MIN_TEXTS:
        return _score_few(profiles, language, model, progress)

    def against_background() -> Iterator[tuple[Indices, NDArray]]:
        for texts in _batches(size):
            yield texts, measure_against(profiles, texts, background_sample(size), cohort, scorer)
            progress("Weighing", int(texts[-1]) + 1, size)

    collection = Collection.of(profiles.words, against_background())
    batches, total = _all_pairs(size), size * (size - 1) // 2
    if size > max_exact:
        sketches = np.concatenate([sketch(profiles.rows(own), cohort) for own in _batches(size)])
        first, second = candidate_pairs(sketches, progress)
        chunks, total = members_of(first // _QUERIES_AT_ONCE), len(first)
        batches = ((first[chunk], second[chunk]) for chunk in chunks)
    parts, done = [], 0
    for rows, columns in batches:
        measures = measure_pairs(profiles, rows, columns, cohort, scorer)
        table = collection.table(rows, columns, measures)
        parts.append((rows, columns, model.likeness.log_odds(table)))
        progress("Comparing", done := done + len(rows), total)
    first, second, ratios = map(np.concatenate, zip(*parts, strict=True))
    graph = _graph(profiles.words, collection.shared_subject, first, second, ratios)
    return ScoredLinks(model, language, graph, [])


def baseline_links(texts: Sequence[Prose], language: str, model: AnyLinkingModel) -> Pairs:
    """Every pair of two texts or more, in row order, scored by the model's plain classifier."""
    if not isinstance(model, LinkingModel):
        return model.baseline_links(texts, language)
    indices, profiles = np.arange(len(texts)), profile(texts, language, model.comparison)
    measures = measure_against(profiles, indices, indices, *model.for_language(language))
    collection, scores = Collection.whole(profiles.words, measures), []
    for text in indices[:-1]:
        later = indices[text + 1 :]
        table = collection.table(np.full(len(later), text), later, measures[text, later])
        scores.append(expit(model.classic.log_odds(table)))
    first, second = np.triu_indices(len(texts), 1)
    return Pairs(first, second, np.concatenate(scores))
