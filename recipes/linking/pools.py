"""The labelled texts that the linking model learns from, with every pair of a pool scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.pan_clustering import ClusteringProblem
from diarize.network.model import Network
from diarize.text.document import prepare
from diarize.writers.cohort import Cohort
from diarize.writers.copies import find_copies, without_shared_sentences
from diarize.writers.grouping import members_of
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count
from diarize.writers.scores import NETWORK_SCORES, Scorer, score_against

# For each way of cutting texts: the size of its pool, and the range of their lengths in words.
_CUTS = {"whole": (240, None), "passages": (150, (100, 700)), "paragraphs": (80, (20, 100))}
_MAX_BY_AUTHOR, _MIN_TEXTS, _MIN_TEXTS_TO_CUT, _MIN_WORDS = 5, 10, 60, 10
# One text in so many stays whole among the passages, so that short texts meet long ones.
_WHOLE_AMONG_PASSAGES = 4
# The most pools of whole texts from one corpus.
_MAX_POOLS = 2
# A pool is given so many texts of each of so many other corpora.
_FOREIGN_TEXTS, _FOREIGN_CORPORA = 8, 3
PROBLEM = "problem"


class Labelled(NamedTuple):
    """A text, its writer, and the work that it is from."""

    prose: Prose
    author: object
    work: object


@dataclass(frozen=True, eq=False)
class Pool:
    """Texts of one corpus and language, from which collections and lineups are drawn.

    Attributes:
        corpus: Where the texts come from.
        cut: "whole", "passages" or "paragraphs", or PROBLEM for a collection that is given.
        language: Their language.
        authors: A number for each text's writer.
        works: A number for each text. Excerpts of one novel have the same.
        profiles: The texts, then any foreign ones.
        foreign: For some other corpora, the rows of `profiles` that hold texts of theirs.
        foreign_authors: For those rows, a negative number for each writer.
    """

    corpus: str
    cut: str
    language: str
    authors: Indices
    works: Indices
    profiles: Profiles
    foreign: tuple[Indices, ...] = ()
    foreign_authors: tuple[int, ...] = ()

    @classmethod
    def of(
        cls, corpus: str, cut: str, language: str, texts: Sequence[Labelled], network: Network
    ) -> "Pool":
        """Copies and shared sentences are left out, as they are from a user's collection."""
        copies = {copy.second for copy in find_copies([text.prose for text in texts])}
        texts = [text for index, text in enumerate(texts) if index not in copies]
        own = without_shared_sentences([text.prose for text in texts])
        kept = [index for index, prose in enumerate(own) if word_count(prose) >= _MIN_WORDS]
        authors, works = (
            np.unique([str(texts[n][field]) for n in kept], return_inverse=True)[1]
            for field in (1, 2)
        )
        profiles = profile([own[n] for n in kept], language, network)
        return cls(corpus, cut, language, authors, works, profiles)

    def with_foreign(self, sources: Sequence["Pool"], rng: np.random.Generator) -> "Pool":
        """Add texts of other kinds, two by each writer where it can, from some of the `sources`."""
        alike = [p for p in sources if (p.language, p.cut) == (self.language, self.cut)]
        others = list({p.corpus: p for p in alike if p.corpus != self.corpus}.values())
        parts, authors = [self.profiles], list[int]()
        for number in rng.permutation(len(others))[:_FOREIGN_CORPORA]:
            other = others[number]
            writers = members_of(other.authors)
            chosen = np.concatenate([writers[n][:2] for n in rng.permutation(len(writers))])
            chosen = chosen[:_FOREIGN_TEXTS]
            parts.append(other.profiles.rows(chosen))
            authors += (min(authors, default=0) - 1 - other.authors[chosen]).tolist()
        rows = tuple(np.arange(*ends) for ends in pairwise(np.cumsum([*map(len, parts)])))
        profiles = Profiles.stacked(parts)
        return replace(self, profiles=profiles, foreign=rows, foreign_authors=tuple(authors))

    def scores(self, network: Network, cohorts: Sequence[Cohort]) -> list[NDArray[np.float32]]:
        """Texts by texts by SCORES, with each of the `cohorts`."""
        rows = np.arange(len(self.profiles))
        scorers = [Scorer(self.profiles, network, self.language, cohort) for cohort in cohorts]
        shared = score_against(scorers[0].network_scores, rows, rows, len(NETWORK_SCORES))
        every_pair = np.divmod(np.arange(len(rows) ** 2), len(rows))
        return [
            np.dstack([shared, own.placement.scores(*every_pair).reshape(len(rows), len(rows), -1)])
            for own in scorers
        ]


def prose_of(writing: Writing) -> Prose:
    return prepare(writing.text, language=writing.language).prose


def work_of(writing: Writing) -> object:
    """Excerpts of one novel are one work. Any other text is a work of its own."""
    is_fiction = writing.corpus.startswith(("fiction", "novels"))
    return (writing.author, writing.topic) if is_fiction else writing


def stretch(prose: Prose, size: float, place: float) -> Prose:
    """Whole sentences that hold `size` words, from `place` of the way that they can start."""
    before = np.cumsum([0, *(len(sentence.split()) for sentence in prose)])
    start = int(place * before.searchsorted(before[-1] - size))
    return prose[start : int(before.searchsorted(before[start] + size))]


def random_stretch(prose: Prose, lengths: tuple[int, int], rng: np.random.Generator) -> Prose:
    return stretch(prose, np.exp(rng.uniform(*np.log(lengths))), rng.random())


def corpus_pools(writings: Sequence[Writing], network: Network) -> Iterator[Pool]:
    """Pools of each cut of one corpus. Writers with several texts come first."""
    rng, corpus, language = np.random.default_rng(0), writings[0].corpus, writings[0].language
    writers = list(by_author(w for w in writings if w.language == language).values())
    writers = sorted((writers[n] for n in rng.permutation(len(writers))), key=lambda w: len(w) < 2)
    most, size = max(_MAX_BY_AUTHOR, _MIN_TEXTS_TO_CUT // len(writers)), _CUTS["whole"][0]
    repeated = sum(len(own[:most]) for own in writers if len(own) > 1)
    count = size * int(np.clip(round(repeated / size), 1, _MAX_POOLS))
    chosen = [writing for own in writers for writing in own[:most]][:count]
    works = {work_of(writing): number for number, writing in enumerate(chosen)}
    whole = [Labelled(own, w.author, works[work_of(w)]) for w in chosen if (own := prose_of(w))]
    if len(writers) < 3 or len(whole) < _MIN_TEXTS:
        return
    for cut, (size, lengths) in _CUTS.items():
        if lengths is None:
            for start in range(0, len(whole), size):
                yield Pool.of(corpus, cut, language, whole[start : start + size], network)
        elif len(whole) >= _MIN_TEXTS_TO_CUT:
            texts = [t._replace(prose=random_stretch(t.prose, lengths, rng)) for t in whole[:size]]
            if cut == "passages":
                texts[::_WHOLE_AMONG_PASSAGES] = whole[:size:_WHOLE_AMONG_PASSAGES]
            yield Pool.of(corpus, cut, language, texts, network)


def problem_corpus(language: str) -> str:
    """PAN's problems of one language share writers, so they count as one corpus."""
    return f"pan-{language}"


def problem_pool(problem: ClusteringProblem, network: Network) -> Pool:
    language = problem.language or "en"
    texts = [
        Labelled(prepare(text, language=language, quotations="keep").prose, author, number)
        for number, (text, author) in enumerate(
            zip(problem.texts, problem.truth or (), strict=True)
        )
        if text
    ]
    return Pool.of(
        problem_corpus(language), PROBLEM, language, [t for t in texts if t.prose], network
    )
