"""The training texts in short parts, counted once, and the backgrounds that they give."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.partners import ANY_TOPIC, Partners
from diarize.features.background import Background
from diarize.features.comparison import Counts
from diarize.features.habits import count_habits
from diarize.features.matrices import members_between
from diarize.languages import LANGUAGES, lists_for
from diarize.network.model import tokenised
from recipes.network.backgrounds import Sample, common_words, fit_backgrounds
from recipes.prose_corpora import Prose, corpus_shares

# A corpus gives up to its share of so many texts.
_TEXTS = 60_000
_PART_WORDS = (14, 45)
# A language with fewer texts gets no background, and its items count alike.
_LEAST_TEXTS = 50


class Counted(NamedTuple):
    """A text in parts: the sentences at which they start and the last ends, and their counts."""

    edges: NDArray[np.int64]
    counts: Counts


def _counted(prose: Prose, language: str, common: NDArray, least: float) -> Counted:
    """Parts have `least` words or more, and end with a paragraph where they can."""
    units = tokenised(prose.sentences, lists_for(language, LANGUAGES))
    edges, words = [0], 0.0
    for index, size in enumerate(units.words):
        if words >= least * (1 if prose.opens_paragraph[index] else 2):
            edges.append(index)
            words = 0
        words += size
    counts = Counts.of(units, count_habits(units), common)
    bounds = np.array([*edges, len(units)])
    return Counted(bounds, counts.merged(members_between(bounds)))


def balanced(
    folds: Sequence[Sequence[Writing]], texts: Mapping[Writing, Prose]
) -> list[list[Writing]]:
    """Each fold with the large corpora cut down to their shares, by leaving writers out."""
    shares, rng, found = corpus_shares(texts), np.random.default_rng(0), []
    for fold in folds:
        authors, taken = list(by_author(w for w in fold if w in texts).values()), Counter[str]()
        found.append(list[Writing]())
        for own in (authors[index] for index in rng.permutation(len(authors))):
            if taken[corpus := own[0].corpus] < shares[corpus] * _TEXTS / len(folds):
                taken[corpus] += len(own)
                found[-1] += own
    return found


def count_texts(
    folds: Sequence[Sequence[Writing]], texts: Mapping[Writing, Prose]
) -> tuple[list[list[Counted]], dict[str, NDArray[np.uint32]]]:
    """The parts of each writing of each fold, and by language the words that are not masked."""
    languages, rng = defaultdict(list), np.random.default_rng(0)
    for writing in (writing for fold in folds for writing in fold):
        languages[writing.language].append(writing)
    common = {
        language: common_words(own) if len(own) >= _LEAST_TEXTS else np.zeros(0, np.uint32)
        for language, own in languages.items()
    }
    counted = [
        [
            _counted(texts[w], w.language, common[w.language], rng.uniform(*_PART_WORDS))
            for w in fold
        ]
        for fold in folds
    ]
    return counted, common


def _samples(counts: Mapping[Writing, Counts]) -> dict[Writing, Sample]:
    if not counts:
        return {}
    partners, rng = Partners(list(counts)), np.random.default_rng(0)
    return {
        writing: Sample(
            own,
            tuple(partners.strangers(writing, 8, rng)[:3]),
            tuple(partners.own(writing, ANY_TOPIC, rng)[:4]),
        )
        for writing, own in counts.items()
    }


def backgrounds_by_fold(
    folds: Sequence[Mapping[Writing, Counted]], common: Mapping[str, NDArray[np.uint32]]
) -> dict[int | None, dict[str, Background]]:
    """By language: under each fold's number the backgrounds without it, under None with all."""
    found: dict[int | None, dict[str, Background]] = {n: {} for n in (*range(len(folds)), None)}
    for language in sorted(language for language in common if len(common[language])):
        samples = [
            _samples({w: own.counts for w, own in fold.items() if w.language == language})
            for fold in folds
        ]
        for held_out, background in fit_backgrounds(samples, common[language]).items():
            found[held_out][language] = background
    return found
