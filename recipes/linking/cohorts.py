"""Choose the cohort of each language from the texts that the network learned from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.features.background import TEXT_AXES
from diarize.network.model import Network
from diarize.writers.cohort import Cohort, log_lengths, style_axes
from diarize.writers.profiles import Prose, profile
from recipes.linking.pools import prose_of, random_stretch

# So many writers of each corpus give a text. Other languages than English have fewer corpora.
_ENGLISH_WRITERS, _WRITERS = 40, 80
_PROBE_WORDS = 30, 1_000


class CohortPart(NamedTuple):
    """The texts of one corpus in one language. Each array has the whole texts, then a stretch of
    each, which shows how the distance depends on length."""

    corpus: str
    language: str
    points: NDArray[np.float32]
    words: NDArray[np.float64]
    habit_rates: NDArray[np.float64]


def cohort_parts(writings: Iterable[Writing], network: Network) -> Iterator[CohortPart]:
    """For the languages in which the network has both word lists and a background."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for first, *_ in by_author(writings).values():
        if first.language in network.word_lists and first.language in network.backgrounds:
            found[first.corpus, first.language].append(first)
    for (corpus, language), own in found.items():
        chosen = rng.permutation(len(own))[: _ENGLISH_WRITERS if language == "en" else _WRITERS]
        if texts := list[Prose](filter(None, (prose_of(own[n]) for n in chosen))):
            stretches = [random_stretch(prose, _PROBE_WORDS, rng) for prose in texts]
            counts = profile([*texts, *stretches], language, network).counts()
            points = style_axes(counts, network.backgrounds[language])[:, :TEXT_AXES]
            arrays: tuple[NDArray, ...] = points, counts.words, counts.habits.rates()
            yield CohortPart(corpus, language, *(a.reshape(2, -1, *a.shape[1:]) for a in arrays))


def _cohort(parts: Sequence[CohortPart]) -> Cohort:
    points = np.concatenate([part.points for part in parts], axis=1)
    words = np.concatenate([part.words for part in parts], axis=1)
    rates = np.concatenate([part.habit_rates[0] for part in parts]).mean(axis=0).astype(np.float32)
    # A text and its stretch are measured against the other texts only.
    distances = [
        Cohort(np.delete(points[0], n, axis=0), np.zeros(0), rates).distances(points[:, n])
        for n in range(points.shape[1])
    ]
    usual = np.polyfit(log_lengths(words.T.ravel()), np.ravel(distances), 1)
    return Cohort(points[0].astype(np.float16), usual, rates)


def fit_cohorts(parts: Sequence[CohortPart], without: Collection[str] = ()) -> dict[str, Cohort]:
    """By language. The corpora `without` stay out, unless a language has no other."""
    cohorts = {}
    for language in sorted({part.language for part in parts}):
        own = [part for part in parts if part.language == language]
        own = [part for part in own if part.corpus not in without] or own
        if sum(part.words.shape[1] for part in own) > 1:
            cohorts[language] = _cohort(own)
    return cohorts
