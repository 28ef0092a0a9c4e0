"""Learn a language's Norms from texts with known authors."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from diarize.features.habits import Habits, count_habits
from diarize.features.items import Units
from diarize.features.style import N_BUCKETS, bucket_occurrences, sum_occurrences
from diarize.languages import lists_for
from diarize.linking.norms import HabitSpace, Norms, space_counts
from diarize.linking.profiles import Prose, profile
from diarize.training.corpus import Writing
from diarize.training.linking_sources import Source, joined_authors
from diarize.training.style_space import Sample, fit_style_space

_SHARES = {"essays-en": 0.15, "students-en": 0.3, "newswire-en": 0.05}
_OTHER_SHARE = 0.08
_COHORT = {"en": 240}
_OTHER_COHORT = 100
# So many degrees of freedom go to the guess that habits vary independently.
_SHRINKAGE = 150


@dataclass(frozen=True, eq=False)
class Lesson:
    """One text, counted once for all the folds that learn from it."""

    fold: str
    sample: Sample
    habits: Habits

    @classmethod
    def of(cls, fold: str, corpus: str, author: str, language: str, prose: Prose) -> "Lesson":
        units = Units(prose, lists_for(language))
        counts = sum_occurrences(*bucket_occurrences(units), (len(units), N_BUCKETS))
        writing = Writing(corpus, author, language, tuple(prose))
        return cls(fold, Sample(writing, counts, units.words), count_habits(units))


def lessons_of(sources: Sequence[Source]) -> list[Lesson]:
    pools = defaultdict(list)
    for source in sources:
        if source.corpus != "pan17":
            corpus = source.fold if source.corpus == "pan16" else source.corpus
            pools[source.fold, corpus, source.language].append(source)
    return [
        Lesson.of(fold, corpus, f"{fold}/{author}", language, prose)
        for (fold, corpus, language), pool in pools.items()
        for author, texts in enumerate(joined_authors(pool))
        for prose in texts
    ]


def _weights(lessons: Sequence[Lesson], shares: Mapping[str, float]) -> NDArray[np.float64]:
    corpora = [lesson.sample.writing.corpus for lesson in lessons]
    sizes = Counter(corpora)
    weights = np.array([shares[corpus] / sizes[corpus] for corpus in corpora])
    return weights / weights.sum()


def _fit_habits(lessons: Sequence[Lesson], shares: Mapping[str, float]) -> HabitSpace:
    corpora = np.array([lesson.sample.writing.corpus for lesson in lessons])
    weights = _weights(lessons, shares)
    names = lessons[0].habits.names
    counts = np.array([lesson.habits.counts.sum(axis=0) for lesson in lessons])
    habits = Habits(names, counts, np.array([x.habits.bases.sum(axis=0) for x in lessons]))
    means = weights @ habits.rates()
    noise = weights @ np.array([lesson.habits.variances for lesson in lessons])
    total = weights @ (habits.rates() - means) ** 2
    spreads = np.maximum(total - weights @ (noise / habits.bases), total / 5) + 1e-10
    space = HabitSpace(names, means, spreads, noise, np.eye(len(names)))

    scores = space.scores(habits)
    for corpus in set(corpora):
        scores[corpora == corpus] -= scores[corpora == corpus].mean(axis=0)
    writers = [f"{x.sample.writing.corpus}/{x.sample.writing.author}" for x in lessons]
    _, authors, sizes = np.unique(writers, return_inverse=True, return_counts=True)
    centres = np.zeros((len(sizes), len(names)))
    np.add.at(centres, authors, scores / sizes[authors, None])
    freedom = weights * (1 - 1 / sizes[authors])
    residuals = scores - centres[authors]
    within = residuals.T * weights @ residuals / freedom.sum()
    overall = scores.T * weights @ scores
    guess = _SHRINKAGE / (_SHRINKAGE + len(lessons) - len(sizes))
    floor = np.diag(np.diag(overall) + 0.1)
    ratios, directions = linalg.eigh(
        (1 - guess) * overall + guess * floor, (1 - guess) * within + guess * 0.75 * floor
    )
    between = np.maximum(ratios - 1, 0.02)
    projection = directions * np.sqrt(between / (1 + 2 * between))
    return replace(space, projection=projection / np.sqrt((scores @ projection).var(axis=0).sum()))


def fit_norms(lessons: Sequence[Lesson], forum: Sequence[Sample] = ()) -> Norms:
    """`lessons` are in one language. Forum posts only help to weigh the style space's items."""
    samples = [*(lesson.sample for lesson in lessons), *forum]
    shares = {s.writing.corpus: _SHARES.get(s.writing.corpus, _OTHER_SHARE) for s in samples}
    style, language = fit_style_space(samples, shares), samples[0].writing.language
    odds = _weights(lessons, shares)
    size = min(_COHORT.get(language, _OTHER_COHORT), len(lessons))
    chosen = np.random.default_rng(0).choice(len(lessons), size, replace=False, p=odds)
    cohort = profile([lessons[i].sample.writing.paragraphs[:50] for i in chosen], language)
    counts = space_counts(style, cohort).astype(np.uint16)
    return Norms(style, _fit_habits(lessons, shares), counts, cohort.words)
