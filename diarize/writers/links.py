"""The probability of every link, or of every likely one, among texts in one language."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.models.conformal import conformal_p_value
from diarize.options import Progress
from diarize.writers.collection import LEAST_TEXTS, Collection, sample_of
from diarize.writers.context import Context
from diarize.writers.grouping import Pairs, members_of
from diarize.writers.known import UNFAMILIAR
from diarize.writers.measures import BLOCK, measure_against, measure_pairs
from diarize.writers.model import LinkingModel
from diarize.writers.neighbours import candidates, sketch
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.standing import plain_table, size_columns

# Up to so many texts, every pair is scored.
MAX_EXACT = 2_000
# Fewer words may show that two texts differ, but their likeness is chance.
_LEAST_TO_LINK = 15
_PAIRS_AT_ONCE = 50_000
_TEXTS_WITH_CANDIDATES = 24


@dataclass(frozen=True, eq=False)
class Scored:
    model: LinkingModel
    context: Context
    notes: list[str]

    def _log_odds(self, context: Context, pairs: Indices) -> NDArray[np.float64]:
        if len(context.words) < LEAST_TEXTS:
            return context.ratios[pairs] + context.prior
        chunks = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
        return np.concatenate([self.model.links.log_odds(context.table(own)) for own in chunks])

    @cached_property
    def pairs(self) -> Pairs:
        own = self.context
        return Pairs(own.first, own.second, expit(self._log_odds(own, np.arange(len(own.first)))))

    def _p_value(self, is_member: NDArray[np.bool_], is_kept: NDArray[np.bool_]) -> float:
        """Of a group's best link among the kept texts, against the best in classes of strangers."""
        context, is_member = self.context.only(is_kept), is_member[is_kept]
        inside = np.flatnonzero(is_member[context.first] & is_member[context.second])
        if not len(inside):
            return 1.0
        size, words = len(context.words), float(np.median(context.words))
        strangers = self.model.trials["classes"].comparable(size, words)
        return conformal_p_value(self._log_odds(context, inside).max(), strangers)

    def standing(self, labels: Indices, rate: float) -> NDArray[np.bool_]:
        """For each text, whether its group stands on its own evidence at this false-alarm rate.

        Real groups make every link likelier. So a group is tested without the stronger ones, of
        which one text each stays. The strongest that fails is dropped, with all that are weaker.
        """
        first, second, scores = self.pairs
        best = np.zeros(labels.max() + 1)
        np.maximum.at(best, labels[first], scores * (labels[first] == labels[second]))
        ranks = np.argsort(-best, kind="stable").argsort()[labels]
        is_first = np.isin(np.arange(len(labels)), np.unique(labels, return_index=True)[1])

        def fails(rank: int) -> bool:
            return self._p_value(ranks == rank, (ranks >= rank) | is_first) > rate

        groups = range(np.count_nonzero(best))
        return ranks < (0 if fails(0) else bisect_left(groups, True, lo=1, key=fails))


def _blocks(size: int) -> list[Indices]:
    return np.split(np.arange(size), range(BLOCK, size, BLOCK))


def _all_pairs(size: int) -> Iterator[tuple[Indices, Indices]]:
    for rows, columns in combinations_with_replacement(_blocks(size), 2):
        first, second = np.nonzero(rows[:, None] < columns)
        if len(first):
            yield rows[first], columns[second]


def _context(
    words: NDArray, subject: float, first: Indices, second: Indices, ratios: NDArray
) -> Context:
    is_scant = np.minimum(words[first], words[second]) < _LEAST_TO_LINK
    return Context(words, subject, first, second, np.where(is_scant, np.minimum(ratios, 0), ratios))


def _few(profiles: Profiles, language: str, model: LinkingModel, progress: Progress) -> Scored:
    """With too few texts to show what is usual, each pair is judged as `verify` would."""
    (first, second), words = np.triu_indices(len(profiles), 1), profiles.words
    measures = measure_pairs(profiles, first, second, *model.for_language(language))
    sizes = size_columns(words[first], words[second], 1)
    ratios, notes = model.alone.log_odds(plain_table(measures, sizes)), []
    for pair, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        if model.are_unfamiliar(profiles.rows([a]), profiles.rows([b]), language)[0]:
            ratios[pair], notes = min(ratios[pair], 0), [UNFAMILIAR]
    progress("Comparing", len(first), len(first))
    notes.append(f"With under {LEAST_TEXTS} texts, the probabilities are uncalibrated.")
    return Scored(model, _context(words, 0, first, second, ratios), notes)


def score_pairs(
    profiles: Profiles,
    language: str,
    model: LinkingModel,
    progress: Progress,
    *,
    max_exact: int = MAX_EXACT,
) -> Scored:
    """There are two texts or more."""
    size, (references, judge) = len(profiles), model.for_language(language)
    if size < LEAST_TEXTS:
        return _few(profiles, language, model, progress)

    def weighed() -> Iterator[tuple[Indices, NDArray]]:
        for texts in _blocks(size):
            yield texts, measure_against(profiles, texts, sample_of(size), references, judge)
            progress("Weighing", int(texts[-1]) + 1, size)

    collection = Collection.of(profiles.words, weighed())
    batches, total = _all_pairs(size), size * (size - 1) // 2
    if size > max_exact:
        sketches = np.concatenate([sketch(profiles.rows(own), references) for own in _blocks(size)])
        first, second = candidates(sketches, progress)
        chunks, total = members_of(first // _TEXTS_WITH_CANDIDATES), len(first)
        batches = ((first[chunk], second[chunk]) for chunk in chunks)
    parts, done = [], 0
    for rows, columns in batches:
        measures = measure_pairs(profiles, rows, columns, references, judge)
        parts.append(
            (rows, columns, model.likeness.log_odds(collection.table(rows, columns, measures)))
        )
        progress("Comparing", done := done + len(rows), total)
    first, second, ratios = map(np.concatenate, zip(*parts, strict=True))
    return Scored(
        model, _context(profiles.words, collection.shared_subject, first, second, ratios), []
    )
