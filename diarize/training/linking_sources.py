"""The labelled texts that the linking model learns from, in folds that share no author."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.linking.profiles import Profiles, Prose, profile, word_count
from diarize.linking.voices import Listener
from diarize.text.document import prepare
from diarize.training.corpus import Writing, by_author, read_corpus, split_by_author
from diarize.training.linking_pan import read_problems

# Each is a pool of the PAN problems. The English ones also hold half of the authors of CORPORA.
FOLDS = ("en-articles", "en-reviews", "nl-articles", "nl-reviews", "el-articles", "el-reviews")
CORPORA = ("essays-en", "students-en", "newswire-en")
# Every text is profiled whole (0), and in excerpts of about so many words.
CUTS = (0, 400, 150, 50, 50)
# And by its first words, which are like a short answer: they echo the question.
OPENINGS = (50, 90, 200)
_MAX_TEXTS_BY_AUTHOR = 8


@dataclass(frozen=True, eq=False)
class Source:
    """Texts among which every pair is known to share an author or not."""

    corpus: str
    fold: str
    language: str
    texts: Sequence[Prose]
    authors: NDArray[np.int64]
    listener: Listener | None = None

    @cached_property
    def profiles(self) -> Profiles:
        """All texts under the first of CUTS, then all under the second, on to the OPENINGS."""
        rng, texts = np.random.default_rng(len(self.texts)), self.texts
        if self.corpus != "pan17":
            excerpts = [excerpt(text, cut, rng) for cut in CUTS for text in texts]
            texts = excerpts + [opening(text, words) for words in OPENINGS for text in texts]
        counted = profile(texts, self.language)
        return self.listener.heard(counted, texts, self.language) if self.listener else counted

    def rows(self, texts: NDArray, cuts: NDArray | int) -> NDArray[np.int64]:
        return np.asarray(cuts * len(self.texts) + texts)

    @cached_property
    def topic_similarity(self) -> NDArray[np.float64]:
        return topic_similarity([" ".join(prose) for prose in self.texts])


def topic_similarity(texts: Sequence[str]) -> NDArray[np.float64]:
    vectors = TfidfVectorizer(sublinear_tf=True, max_df=0.5).fit_transform(texts)
    return (vectors @ vectors.T).toarray()


def excerpt(prose: Prose, words: int, rng: np.random.Generator) -> Prose:
    return stretch(prose, words * np.exp(rng.uniform(-0.7, 0.3)), rng) if words else prose


def stretch(prose: Prose, size: float, rng: np.random.Generator) -> Prose:
    """Whole sentences from a random place, until they hold `size` words."""
    before = np.cumsum([0, *(len(sentence.split()) for sentence in prose)])
    start = int(rng.integers(max(before.searchsorted(before[-1] - size), 1)))
    return prose[start : int(before.searchsorted(before[start] + size))]


def opening(prose: Prose, words: int) -> Prose:
    ends = np.cumsum([len(sentence.split()) for sentence in prose])
    return prose[: int(ends.searchsorted(words)) + 1]


@cache
def _prose(text: str, language: str) -> Prose:
    return prepare(text, language=language).prose


def _source(
    corpus: str, fold: str, language: str, texts: Sequence[str], authors: Sequence[object]
) -> Source:
    prose = [_prose(text, language) for text in texts]
    kept = [index for index, own in enumerate(prose) if word_count(own) >= 5]
    numbers = np.unique([str(authors[index]) for index in kept], return_inverse=True)[1]
    return Source(corpus, fold, language, [prose[index] for index in kept], numbers)


def held_out_writings(data: Path, corpus: str) -> dict[str, list[Writing]]:
    """The texts of one of CORPORA, under the fold whose model has seen none of their authors."""
    authors = by_author(read_corpus([data / "authors" / f"{corpus}.jsonl"])).values()
    writings = [writing for own in authors for writing in own[:_MAX_TEXTS_BY_AUTHOR]]
    return dict(zip(FOLDS, split_by_author(writings, 2, seed=0), strict=False))


def read_sources(data: Path, without: Container[tuple[str, str]] = ()) -> Iterator[Source]:
    """`without` holds the corpus and name of authors to leave out."""
    for corpus in CORPORA:
        for fold, held in held_out_writings(data, corpus).items():
            writings = [w for w in held if (w.corpus, w.author) not in without]
            texts, authors = [w.text for w in writings], [w.author for w in writings]
            yield _source(corpus, fold, "en", texts, authors)
    for year in ("pan16", "pan17"):
        for problem in read_problems(data / f"{year}-clustering"):
            assert problem.language
            assert problem.truth
            yield _source(year, problem.group, problem.language, problem.texts, problem.truth)


def joined_authors(sources: Sequence[Source]) -> list[list[Prose]]:
    """Each author's distinct texts. Authors of two sources are one if they share a text."""
    authors: list[dict[Prose, None]] = []
    for source in sources:
        grouped: dict[int, dict[Prose, None]] = defaultdict(dict)
        for author, prose in zip(source.authors, source.texts, strict=True):
            grouped[author][prose] = None
        for own in grouped.values():
            for other in [other for other in authors if not own.keys().isdisjoint(other)]:
                authors.remove(other)
                own |= other
            authors.append(own)
    return [list(own) for own in authors]
