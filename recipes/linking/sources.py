"""The labelled texts that the linking model learns from, with every pair of a pool measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.pan_clustering import ClusteringProblem
from diarize.features.comparison import PairScorer
from diarize.models.comparison import ComparisonModel
from diarize.text.document import prepare
from diarize.writers.cohort import Cohort
from diarize.writers.measures import MEASURES, measure_pairs
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count

# The pools of each corpus in a fold, by how their texts are cut. The columns and reviews come from
# PAN's clustering problems instead, which have folds of their own.
_FICTION = ("whole", "mixed", "paragraphs")
POOLS = {
    "university-uk-en": ("whole", "whole", "mixed", "mixed", "paragraphs"),
    "university-us-en": ("whole",),
    "students-en": ("whole", "mixed", "openings"),
    "learners-es": ("whole", "openings"),
    "newswire-en": ("whole", "paragraphs"),
    "essays-en": ("whole",),
    "proposals-en": ("whole",),
    "school-en": ("whole", "openings"),
    "learners-en": ("whole",),
    **{f"fiction-{code}": _FICTION for code in ("de", "fr", "pt")},
}
# Nobody is known to have written two of their texts.
ANONYMOUS = ("school-en", "learners-en")
MIXTURE = "several corpora"
PAN_2016, PAN_2017 = "pan16-clustering", "pan17-clustering"
_POOL_SIZE, _SMALL_POOL, _MAX_BY_AUTHOR = 300, 160, 8
# So many writers of a corpus join the cohort. Fiction stays out: it is unlike users' texts.
_COHORT_SIZES = {"university-uk-en": 240, "university-us-en": 100, "learners-es": 200}
_DEFAULT_COHORT_SIZE = 60


@dataclass(frozen=True, eq=False)
class Pool:
    """Texts of one fold and language, from which collections and lineups are drawn.

    Attributes:
        corpus: Where the texts come from.
        cut: "whole", "mixed" (any length), "openings" or "paragraphs".
        fold: The fold of their writers.
        language: Their language.
        authors: A number for each text's writer.
        corpora: A number for each text's corpus.
        works: A number for each text. Excerpts of one novel have the same.
        words: The length of each text.
        novelty: Texts by the signs of `Cohort.novelty`.
        measures: Texts by texts by MEASURES.
    """

    corpus: str
    cut: str
    fold: int
    language: str
    authors: Indices
    corpora: Indices
    works: Indices
    words: NDArray[np.float64]
    novelty: NDArray[np.float64]
    measures: NDArray[np.float16]

    def between(self, rows: Indices, columns: Indices) -> NDArray[np.float32]:
        return self.measures[np.ix_(rows, columns)].astype(np.float32)


@cache
def prose_of(writing: Writing) -> Prose:
    return prepare(writing.text, language=writing.language).prose


def stretch(prose: Prose, size: float, place: float) -> Prose:
    """Whole sentences that hold `size` words, from `place` of the way that they can start."""
    before = np.cumsum([0, *(len(sentence.split()) for sentence in prose)])
    start = int(place * before.searchsorted(before[-1] - size))
    return prose[start : int(before.searchsorted(before[start] + size))]


def _cut(prose: Prose, cut: str, rng: np.random.Generator) -> list[Prose]:
    if cut == "whole":
        return [prose]
    if cut == "openings":
        # Like short answers, they echo the question.
        return [stretch(prose, np.exp(rng.uniform(*np.log((8, 200)))), 0)]
    if cut == "mixed":
        return [stretch(prose, np.exp(rng.uniform(*np.log((40, 2500)))), rng.random())]
    parts = np.array_split(np.arange(len(prose)), min(int(rng.integers(1, 4)), len(prose)))
    return [stretch(prose[p[0] : p[-1] + 1], rng.uniform(25, 90), rng.random()) for p in parts]


def _drawn(writings: Sequence[Writing], size: int, rng: np.random.Generator) -> list[Writing]:
    authors = list(by_author(writings).values())
    shuffled = (authors[index] for index in rng.permutation(len(authors)))
    return [writing for own in shuffled for writing in own[:_MAX_BY_AUTHOR]][:size]


def fit_cohorts(writings: Sequence[Writing], comparison: ComparisonModel) -> dict[str, Cohort]:
    chosen: list[Writing] = []
    for corpus in (name for name in POOLS if not name.startswith("fiction")):
        firsts = [own[0] for own in by_author(w for w in writings if w.corpus == corpus).values()]
        size = min(_COHORT_SIZES.get(corpus, _DEFAULT_COHORT_SIZE), len(firsts))
        chosen += [firsts[index] for index in np.linspace(0, len(firsts) - 1, size).astype(int)]
    found = {}
    for language in sorted({writing.language for writing in chosen}):
        texts = [prose_of(w) for w in chosen if w.language == language and prose_of(w)]
        counts = profile(texts, language, comparison).counts()
        found[language] = Cohort.of(counts, comparison.for_language(language).background)
    return found


def _all_pairs(profiles: Profiles, cohort: Cohort, scorer: PairScorer) -> NDArray[np.float16]:
    first, second = np.triu_indices(len(profiles), 1)
    found = np.zeros((len(profiles), len(profiles), len(MEASURES)), np.float16)
    found[first, second] = found[second, first] = measure_pairs(
        profiles, first, second, cohort, scorer
    )
    return found


def _samples(
    writings: Sequence[Writing], rng: np.random.Generator
) -> Iterator[tuple[str, str, list[Writing]]]:
    mixture: list[Writing] = []
    for corpus, cuts in POOLS.items():
        own = [writing for writing in writings if writing.corpus == corpus]
        if corpus in ANONYMOUS:
            topics = sorted({writing.topic for writing in own})[:3]
            own = [writing for writing in own if writing.topic in topics]
        elif corpus.endswith("-en"):
            mixture += _drawn(own, _SMALL_POOL // 3, rng)
        has_strangers = len({writing.author for writing in own}) > 1
        for cut in cuts if has_strangers else ():
            is_small = cut == "paragraphs" or corpus in ANONYMOUS
            yield corpus, cut, _drawn(own, _SMALL_POOL if is_small else _POOL_SIZE, rng)
    for cut in ("whole", "mixed") if mixture else ():
        yield MIXTURE, cut, mixture


def _numbered(keys: Sequence[object]) -> Indices:
    return np.unique(list(map(str, keys)), return_inverse=True)[1]


@dataclass(frozen=True)
class FoldMeasurer:
    """Makes the pools of one fold, whose writers neither `comparison` nor `cohorts` has seen."""

    fold: int
    comparison: ComparisonModel
    cohorts: Mapping[str, Cohort]

    def _pool(
        self, corpus: str, cut: str, writings: Sequence[Writing], rng: np.random.Generator
    ) -> Pool:
        cuts = [(w, text) for w in writings if prose_of(w) for text in _cut(prose_of(w), cut, rng)]
        cuts = [(w, text) for w, text in cuts if word_count(text) >= 3][:_POOL_SIZE]
        language, is_fiction = writings[0].language, corpus.startswith("fiction")
        background, scorer = self.comparison.for_language(language)
        cohort = self.cohorts.get(language) or Cohort.empty(background)
        profiles = profile([text for _, text in cuts], language, self.comparison)
        works = [f"{w.author} {w.topic}" if is_fiction else n for n, (w, _) in enumerate(cuts)]
        return Pool(
            corpus,
            cut,
            self.fold,
            language,
            authors=_numbered([f"{w.corpus} {w.author}" for w, _ in cuts]),
            corpora=_numbered([w.corpus for w, _ in cuts]),
            works=_numbered(works),
            words=profiles.words,
            novelty=cohort.novelty(profiles.counts()),
            measures=_all_pairs(profiles, cohort, scorer),
        )

    def pools(self, writings: Sequence[Writing]) -> list[Pool]:
        """The POOLS of the fold's writings."""
        rng = np.random.default_rng(self.fold)
        return [self._pool(corpus, cut, own, rng) for corpus, cut, own in _samples(writings, rng)]

    def pan_pools(self, corpus: str, problems: Sequence[ClusteringProblem]) -> Iterator[Pool]:
        """A pool for each problem. Those of PAN_2016 are also cut into paragraphs."""
        rng = np.random.default_rng(self.fold)
        for problem in problems:
            writings = [
                Writing(corpus, str(author), problem.language or "en", (text,))
                for author, text in zip(problem.truth or (), problem.texts, strict=True)
                if text
            ]
            for cut in ("whole", "paragraphs") if corpus == PAN_2016 else ("whole",):
                yield self._pool(corpus, cut, writings, rng)


def pan_fold(problem: ClusteringProblem, n_folds: int) -> int:
    """Problems of one language and genre share texts, and so a fold, in both years."""
    language = ("en", "nl", "el").index(problem.language)
    return (2 * language + (problem.genre == "reviews")) % n_folds
