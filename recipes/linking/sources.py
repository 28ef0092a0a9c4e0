"""The labelled texts that the linking model learns from, with every pair of a pool measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.features.comparison import PairScorer
from diarize.models.comparison import ComparisonModel
from diarize.text.document import prepare
from diarize.writers.cohort import Cohort
from diarize.writers.measures import MEASURES, measure_pairs
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count

# The pools of each corpus in a fold, by how their texts are cut. The columns and reviews are left
# out: they are the texts of PAN's clustering problems, on which the model is measured.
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
_POOL_SIZE, _SMALL_POOL, _MOST_BY_AUTHOR = 300, 160, 8
# So many writers of a corpus are references. Old novels are nothing that users bring.
_REFERENCES = {"university-uk-en": 240, "university-us-en": 100, "learners-es": 200}
_OTHER_REFERENCES = 60


@dataclass(frozen=True, eq=False)
class Pool:
    """Texts of one fold and language. `measures` is texts by texts by MEASURES."""

    corpus: str
    cut: str
    fold: int
    language: str
    authors: Indices
    # A number for each text's corpus.
    kinds: Indices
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
    return [writing for own in shuffled for writing in own[:_MOST_BY_AUTHOR]][:size]


def fit_cohorts(writings: Sequence[Writing], comparison: ComparisonModel) -> dict[str, Cohort]:
    chosen: list[Writing] = []
    for corpus in (name for name in POOLS if not name.startswith("fiction")):
        firsts = [own[0] for own in by_author(w for w in writings if w.corpus == corpus).values()]
        size = min(_REFERENCES.get(corpus, _OTHER_REFERENCES), len(firsts))
        chosen += [firsts[index] for index in np.linspace(0, len(firsts) - 1, size).astype(int)]
    found = {}
    for language in sorted({writing.language for writing in chosen}):
        texts = [prose_of(w) for w in chosen if w.language == language and prose_of(w)]
        counts = profile(texts, language, comparison).counts()
        found[language] = Cohort.of(counts, comparison.for_language(language).background)
    return found


def _all_pairs(profiles: Profiles, references: Cohort, judge: PairScorer) -> NDArray[np.float16]:
    first, second = np.triu_indices(len(profiles), 1)
    found = np.zeros((len(profiles), len(profiles), len(MEASURES)), np.float16)
    found[first, second] = found[second, first] = measure_pairs(
        profiles, first, second, references, judge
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
        for cut in cuts if own else ():
            is_small = cut == "paragraphs" or corpus in ANONYMOUS
            yield corpus, cut, _drawn(own, _SMALL_POOL if is_small else _POOL_SIZE, rng)
    for cut in ("whole", "mixed") if mixture else ():
        yield MIXTURE, cut, mixture


def measure_pools(
    writings: Sequence[Writing],
    fold: int,
    comparison: ComparisonModel,
    references: Mapping[str, Cohort],
) -> Iterator[Pool]:
    """Neither `comparison` nor `references` has seen the writers of `writings`."""
    rng = np.random.default_rng(fold)
    for corpus, cut, drawn in _samples(writings, rng):
        cuts = [(w, text) for w in drawn if prose_of(w) for text in _cut(prose_of(w), cut, rng)]
        cuts = [(w, text) for w, text in cuts if word_count(text) >= 3][:_POOL_SIZE]
        language = drawn[0].language
        background, judge = comparison.for_language(language)
        own = references.get(language) or Cohort.empty(background)
        profiles = profile([text for _, text in cuts], language, comparison)
        yield Pool(
            corpus,
            cut,
            fold,
            language,
            np.unique([f"{w.corpus} {w.author}" for w, _ in cuts], return_inverse=True)[1],
            np.unique([w.corpus for w, _ in cuts], return_inverse=True)[1],
            profiles.words,
            own.novelty(profiles.counts()),
            _all_pairs(profiles, own, judge),
        )
