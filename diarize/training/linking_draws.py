"""Collections and verification trials like the ones users bring, drawn from labelled texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.linking.collection import LARGEST_LEARNED
from diarize.linking.profiles import Profiles
from diarize.training.linking_sources import CUTS, OPENINGS, Source

# Collections drawn from one source: a fold of a corpus, or a PAN problem.
_DRAWS = {"students-en": 260, "essays-en": 80, "newswire-en": 20, "pan16": 40, "pan17": 4}
# Nobody wrote two texts; a few did, as a ghostwriter does; most did, as in an archive.
_KINDS = {"class": 0.3, "few": 0.3, "some": 0.2, "most": 0.2}
_KNOWN_SETS = {"students-en": 400, "essays-en": 200, "newswire-en": 40, "pan16": 20, "halves": 40}
_ANSWER_DRAWS = {"students-en": 240, "essays-en": 10, "pan16": 4}
_CUT_ODDS = (0.5, 0.17, 0.15, 0.09, 0.09)


@dataclass(frozen=True, eq=False)
class Draw:
    source: Source
    kind: str
    texts: NDArray[np.int64]
    cuts: NDArray[np.int64] | int = 0

    @property
    def profiles(self) -> Profiles:
        return self.source.profiles.rows(self.source.rows(self.texts, self.cuts))

    @property
    def authors(self) -> NDArray[np.int64]:
        return self.source.authors[self.texts]


def one_each(authors: NDArray[np.int64], order: NDArray[np.int64]) -> NDArray[np.int64]:
    """The first text of each author, in the order given."""
    return order[np.sort(np.unique(authors[order], return_index=True)[1])]


def _members(
    source: Source, kind: str, rng: np.random.Generator, largest: int = LARGEST_LEARNED
) -> NDArray[np.int64]:
    authors, order = source.authors, rng.permutation(len(source.authors))
    if rng.random() < 0.6:
        order = np.argsort(-source.topic_similarity[order[0]])
    size = int(np.exp(rng.uniform(*np.log((8, largest) if rng.random() < 0.75 else (2, 9)))))
    firsts = one_each(authors, order)
    if kind == "class":
        return firsts[:size]
    if kind == "few":
        repeats = int(rng.integers(1, 3 + size // 25))
    else:
        repeats = int(size * (rng.uniform(0.1, 0.5) if kind == "some" else rng.uniform(0.5, 0.85)))
    repeats = int(np.clip(repeats, 1, size - 1))
    if kind == "most":
        firsts = firsts[np.argsort(np.bincount(authors)[authors[firsts]] == 1, kind="stable")]
    firsts = firsts[: size - repeats]
    further = order[np.isin(authors[order], authors[firsts]) & ~np.isin(order, firsts)]
    # Author by author, so that there are groups of three and more.
    further = further[np.argsort(rng.random(authors.max() + 1)[authors[further]], kind="stable")]
    return np.concatenate([firsts, further[rng.random(len(further)) < 0.8][:repeats]])


def draw_collections(sources: Sequence[Source], rng: np.random.Generator) -> Iterator[Draw]:
    for source in sources:
        everything = np.arange(len(source.texts))
        if source.corpus.startswith("pan"):
            yield Draw(source, "whole", everything)
        for _ in range(_DRAWS[source.corpus]):
            if source.corpus == "pan17":
                size = rng.integers(len(everything) // 2, len(everything))
                yield Draw(source, "most", rng.permutation(everything)[:size])
                continue
            kind = str(rng.choice(list(_KINDS), p=list(_KINDS.values())))
            texts = _members(source, kind, rng)
            cuts = rng.choice(len(CUTS), len(texts) if rng.random() < 0.15 else 1, p=_CUT_ODDS)
            if len(texts) > 1:
                yield Draw(source, kind, texts, cuts)


def draw_answers(sources: Sequence[Source], rng: np.random.Generator) -> Iterator[Draw]:
    """Classes of short answers, whose shared wording would else pass for shared writers."""
    for source in sources:
        for _ in range(_ANSWER_DRAWS.get(source.corpus, 0)):
            kind = "class" if rng.random() < 0.7 else "few"
            cut = len(CUTS) + int(rng.choice(len(OPENINGS), p=(0.5, 0.3, 0.2)))
            if len(texts := _members(source, kind, rng, largest=50)) > 1:
                yield Draw(source, kind, texts, cut)


def draw_trials(source: Source, rng: np.random.Generator) -> Iterator[tuple[Draw, Draw]]:
    """Texts, and known writing by the author of half of them. A quarter are on its subject."""
    authors = source.authors
    repeated = np.flatnonzero(np.bincount(authors) > 1)
    for author in rng.choice(repeated, _KNOWN_SETS.get(source.corpus, 0) if len(repeated) else 0):
        text, *own = rng.permutation(np.flatnonzero(authors == author))
        known = np.array(own[: rng.integers(1, 7)])
        strangers = np.flatnonzero(authors != author)
        nearness = source.topic_similarity[known][:, strangers].max(axis=0)
        nearest = strangers[np.argsort(-nearness)[: max(len(strangers) // 25, 3)]]
        others = rng.permutation([*rng.choice(nearest, 2), *rng.choice(strangers, 2)])
        cuts = np.tile([0, 0, 1, 2], 2)
        yield (
            Draw(source, "text", np.array([text] * 4 + [*others]), cuts),
            Draw(source, "known", known, int(rng.choice(3, p=(0.75, 0.15, 0.1)))),
        )
