"""Choose the cohort of each language from the texts that the network learned from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.network.model import Network
from diarize.writers.cohort import STEP, Cohort, StylePoints, log_lengths
from diarize.writers.profiles import Prose, profile
from recipes.linking.pools import prose_of, random_stretch

# So many writers of each corpus give a text.
_WRITERS = 80
_PROBE_WORDS = 30, 1_000


class CohortPart(NamedTuple):
    """The texts of one corpus in one language.

    Each array has the whole texts, then a stretch of each, which shows what length does.
    """

    corpus: str
    language: str
    directions: NDArray[np.float32]
    norms: NDArray[np.float32]
    words: NDArray[np.float64]
    habit_rates: NDArray[np.float64]


def cohort_parts(writings: Iterable[Writing], network: Network) -> Iterator[CohortPart]:
    """For the languages in which the network has both word lists and a background."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for first, *_ in by_author(writings).values():
        if first.language in network.word_lists and first.language in network.backgrounds:
            found[first.corpus, first.language].append(first)
    for (corpus, language), own in found.items():
        chosen = rng.permutation(len(own))[:_WRITERS]
        if texts := list[Prose](filter(None, (prose_of(own[n]) for n in chosen))):
            stretches = [random_stretch(prose, _PROBE_WORDS, rng) for prose in texts]
            both = profile([*texts, *stretches], language, network).encoded(network, language)
            arrays: list[NDArray] = [*StylePoints.of(both), both.words, both.counts.habits.rates()]
            yield CohortPart(corpus, language, *(a.reshape(2, -1, *a.shape[1:]) for a in arrays))


def _joined(parts: Sequence[CohortPart]) -> list[NDArray]:
    """The arrays of all parts, in the order of their fields."""
    return [np.concatenate(own, axis=1) for own in zip(*(part[2:] for part in parts), strict=True)]


def _unscaled(parts: Sequence[CohortPart]) -> Cohort:
    """The cohort, but for its usual distance."""
    directions, norms, _, rates = (whole for whole, _ in _joined(parts))
    stored = np.rint(directions / STEP).astype(np.int8), norms.astype(np.float16)
    return Cohort(*stored, np.zeros(1), rates.mean(axis=0).astype(np.float32))


def _cohort(parts: Sequence[CohortPart]) -> Cohort:
    cohort, (directions, norms, words, _) = _unscaled(parts), _joined(parts)
    distances = []
    for text in range(words.shape[1]):
        # A text and its stretch are measured against the other texts only.
        is_other = np.arange(words.shape[1]) != text
        others = replace(
            cohort, directions=cohort.directions[is_other], norms=cohort.norms[is_other]
        )
        distances.append(others.distances(StylePoints(directions[:, text], norms[:, text])))
    return replace(cohort, usual=np.polyfit(log_lengths(words.T.ravel()), np.ravel(distances), 1))


def fit_cohorts(parts: Sequence[CohortPart]) -> dict[str, Cohort]:
    """By language."""
    cohorts = {}
    for language in sorted({part.language for part in parts}):
        own = [part for part in parts if part.language == language]
        if sum(part.words.shape[1] for part in own) > 1:
            cohorts[language] = _cohort(own)
    return cohorts


def without_corpus(cohort: Cohort, parts: Sequence[CohortPart], corpus: str) -> Cohort:
    """The cohort of `parts` as if `corpus` were a new kind of text, unless it has no other."""
    others = [part for part in parts if part.corpus != corpus]
    return replace(_unscaled(others), usual=cohort.usual) if others else cohort
