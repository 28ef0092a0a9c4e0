"""Train the model for long texts: `python -m diarize.training.books OUT`.

Most authors serve to weigh the items of style. The prolific teach the scorers.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from diarize.decoding.books.model import BookModel
from diarize.evaluation.datasets import data_folder
from diarize.features.style import StyleSpace
from diarize.scoring.presets import load_model
from diarize.training.book_scorers import Lesson, fit_book_scorers
from diarize.training.corpus import Writing, by_author, read_corpus
from diarize.training.forum import read_forum
from diarize.training.long_texts import LongText, read_novels, splice_long
from diarize.training.style_space import Sample, fit_style_space

# With fewer words, an author cannot return in a long text.
_PROLIFIC_WORDS = 4000
_MAX_DOCUMENTS_FOR_WEIGHTS = 16
# For each corpus: the texts by one author, and those by several.
_TEXTS = {
    "novels": (64, 130),
    "essays-en": (24, 70),
    "students-en": (16, 40),
    "newswire-en": (20, 24),
    "opinion-nl": (12, 16),
}
# How much each corpus counts in weighing the items.
_SPACE_SHARES = {
    "essays-en": 0.08,
    "students-en": 0.32,
    "newswire-en": 0.05,
    "opinion-en": 0.06,
    "reviews-en": 0.08,
    "opinion-nl": 0.11,
    "opinion-el": 0.09,
    "reviews-el": 0.04,
}
_FORUM_SHARE = 0.1
_TURNS = ((300, 700), (700, 2000), (2000, 3500), (2000, 3500), (3500, 7000))

# By corpus, each author's writings.
Authors = Mapping[str, Sequence[Sequence[Writing]]]


@dataclass(frozen=True)
class Cast:
    weighing: list[Writing]
    teaching: Authors
    held_out: Authors


def _firsts(authors: Sequence[Sequence[Writing]]) -> list[Writing]:
    return [writing for own in authors for writing in own[:_MAX_DOCUMENTS_FOR_WEIGHTS]]


def cast_authors(unseen_novelists: Sequence[str] = ()) -> Cast:
    """With novelists to hold out, every third prolific author of each corpus is held out too."""
    weighing: list[Writing] = []
    teaching: dict[str, list[Sequence[Writing]]] = defaultdict(list)
    held_out: dict[str, list[Sequence[Writing]]] = defaultdict(list)
    prolific = defaultdict(list)
    for (_, name), own in by_author(read_novels(data_folder() / "novels")).items():
        (held_out if name in unseen_novelists else teaching)["novels"].append(own)
    for (corpus, _), own in sorted(by_author(read_corpus([data_folder() / "authors"])).items()):
        if corpus in _TEXTS and sum(len(w.text.split()) for w in own) >= _PROLIFIC_WORDS:
            prolific[corpus].append(own)
        else:
            weighing += own
    for corpus, authors in prolific.items():
        for index, own in enumerate(authors):
            if index % 3 == 1 and len(authors) >= 30:
                weighing += _firsts([own])
            else:
                (held_out if unseen_novelists and index % 3 == 2 else teaching)[corpus].append(own)
    return Cast(weighing, dict(teaching), dict(held_out))


_sample = cache(Sample.of)


@cache
def _forum() -> list[Writing]:
    return list(read_forum(data_folder() / "forum"))


def fit_weights(writings: Sequence[Writing]) -> dict[str, StyleSpace]:
    samples = [_sample(writing) for writing in [*writings, *_forum()]]
    shares = {writing.corpus: _FORUM_SHARE for writing in _forum()} | _SPACE_SHARES
    spaces = {
        code: fit_style_space([s for s in samples if s.writing.language == code], shares)
        for code in sorted({writing.language for writing in writings})
    }
    return {code: replace(space, nuisance=space.nuisance[:0]) for code, space in spaces.items()}


def _draw(authors: Sequence[Sequence[Writing]], count: int, rng: np.random.Generator) -> LongText:
    chosen = [authors[index] for index in rng.permutation(len(authors))[:count]]
    count = len(chosen)
    words, turns = (
        int(np.exp(rng.uniform(np.log(15e3), np.log(55e3)))),
        _TURNS[int(rng.integers(5))],
    )
    if chosen[0][0].corpus == "novels":
        if count == 1 and rng.random() < 0.75:
            novel = chosen[0][int(rng.integers(len(chosen[0])))]
            words *= rng.choice([1, 1, 1, 3])
            return splice_long([[novel]], words, (words, words + 1), rng)
        sizes = rng.choice([1, 2, 3, 3, 3, 3, 3, 3], count) + (count == 1)
        chosen = [
            [own[index] for index in rng.permutation(len(own))[:size]]
            for own, size in zip(chosen, sizes, strict=True)
        ]
    else:
        words = words * 2 // 3
    odds = [1.0, *[0.1] * (len(chosen) - 1)] if rng.random() < 0.2 else None
    return splice_long(chosen, words, turns, rng, odds=odds, jumps=rng.random() < 0.6)


def teaching_texts(authors: Authors, seed: int = 0) -> Iterator[tuple[str, LongText]]:
    for number, (corpus, (alone, mixed)) in enumerate(_TEXTS.items()):
        rng = np.random.default_rng([seed, number])
        for count in [*[1] * alone, *rng.choice([2, 2, 3, 3, 3, 4, 4, 5, 6, 8], mixed)]:
            yield corpus, _draw(authors[corpus], count, rng)


def fit_book_model(cast: Cast) -> BookModel:
    model = load_model("prose")
    others = (w for name, own in cast.teaching.items() if name != "novels" for w in _firsts(own))
    # The scorers learn on weights that never saw the text's authors, as will be the case in use.
    unseeing, spaces = fit_weights(cast.weighing), fit_weights([*cast.weighing, *others])
    lessons = [
        Lesson.of(text, model, spaces if corpus == "novels" else unseeing)
        for corpus, text in teaching_texts(cast.teaching)
    ]
    return BookModel(fit_book_scorers(lessons), spaces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    fit_book_model(cast_authors()).save(out)


if __name__ == "__main__":
    main()
