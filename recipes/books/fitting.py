"""Splice the labelled long texts, and train the scorers for books on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.partners import ANY_TOPIC, Partners
from diarize.legacy.books.answers import save_scorers
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.models.model import Model
from diarize.training.stages import N_FOLDS
from recipes.books.scorers import BookExample, fit_book_scorers
from recipes.books.splicing import LongText, read_novels, splice_long
from recipes.catalogue import latest
from recipes.presets import prose_comparisons
from recipes.prose_corpora import held_out_quarters, prose_writings, split_writings
from recipes.sliver import sized

# The benchmarks measure on these novelists.
UNSEEN_NOVELISTS = ("Burnett", "Haggard", "Stevenson")
_TURNS = ((400, 1000), (1000, 2000), (2000, 3500), (2000, 3500), (3500, 6000))
_NEAREST = (3, 10, 40, ANY_TOPIC)
_LONG_PAPER, _PAPER, _PROLIFIC = 4500, 1800, 6000
_EXCERPT_LANGUAGES = ("de", "es", "fr", "pt")

Rng = np.random.Generator
_Item = TypeVar("_Item")


def unseen_writings() -> list[Writing]:
    return held_out_quarters()[0]


def _words(*writings: Writing) -> int:
    return sum(paragraph.count(" ") + 1 for w in writings for paragraph in w.paragraphs)


def _some(items: Sequence[_Item], count: int, rng: Rng) -> list[_Item]:
    return [items[index] for index in rng.permutation(len(items))[:count]]


def _in_turns(authors: Sequence[Sequence[Writing]], words: int, rng: Rng) -> LongText:
    odds = [1.0, *[0.1] * (len(authors) - 1)] if rng.random() < 0.15 else None
    turns = _TURNS[rng.integers(len(_TURNS))]
    return splice_long(authors, words, turns, rng, odds=odds, jumps=rng.random() < 0.6)


def novel_texts(novels: Sequence[Writing], rng: Rng) -> Iterator[LongText]:
    authors = list(by_author(novels).values())
    for words in (*[16_000] * 24, *[30_000] * 10, *[80_000] * 4):
        yield splice_long([_some(novels, 1, rng)], 0, (words, words + 1), rng)
    for _ in range(18):
        (own,) = _some(authors, 1, rng)
        yield _in_turns(
            [_some(own, rng.choice([2, 3, 3]), rng)], int(rng.integers(16_000, 30_000)), rng
        )
    for _ in range(22):
        yield splice_long([_some(own, 1, rng) for own in authors], 0, (5000, 18_000), rng)
    for _ in range(36):
        chosen = [_some(own, rng.choice([1, 2, 3, 3, 3]), rng) for own in authors]
        yield _in_turns(chosen, int(rng.integers(18_000, 36_000)), rng)


def excerpt_texts(excerpts: Sequence[Writing], rng: Rng) -> Iterator[LongText]:
    """Splices of excerpts, one from each novel. They add many novelists to the few in English."""
    authors = [list({w.topic: w for w in own}.values()) for own in by_author(excerpts).values()]
    authors = [own for own in authors if len(own) > 1]
    for count in (1, 1, 2, 3, 3, 4) if len(authors) > 1 else ():
        yield splice_long(_some(authors, count, rng), 20_000, (1200, 1500), rng)


def _from_anywhere(paper: Writing, rng: Rng) -> Writing:
    """Drop some first paragraphs, since a part of a joint work has no introduction."""
    return replace(
        paper, paragraphs=paper.paragraphs[rng.integers(len(paper.paragraphs) // 3 + 1) :]
    )


def student_texts(writings: Sequence[Writing], rng: Rng) -> Iterator[LongText]:
    scale = sized(1, 0.04)
    papers, works = [w for w in writings if _words(w) >= scale * _PAPER], by_author(writings)
    long_papers = [paper for paper in papers if _words(paper) >= scale * _LONG_PAPER]
    prolific = [own for own in works.values() if len(own) > 1 and _words(*own) >= scale * _PROLIFIC]

    def with_strangers(among: Sequence[Writing], partners: Partners, count: int) -> list[Writing]:
        (host,) = _some(among, 1, rng)
        near = partners.strangers(host, rng.choice(_NEAREST), rng)
        return list({w.author: w for w in (host, *near)[: 2 * count][::-1]}.values())[-count:]

    for paper in sorted(long_papers, key=_words)[-28:]:
        yield splice_long([[paper]], 0, (20_000, 20_001), rng)
    for own in _some(prolific, 16, rng):
        yield splice_long([own], 11_000, (5000, 5001), rng)
    partners = Partners(long_papers)
    for count in (*[2] * 12, 3, 3):
        chosen = with_strangers(long_papers, partners, count)
        yield splice_long([[paper] for paper in chosen], 0, (4000, 7000), rng)
    partners = Partners(papers)
    for count in rng.choice([2, 3, 3, 4, 4, 5, 6, 8], 18):
        chosen = [_from_anywhere(w, rng) for w in with_strangers(papers, partners, count)]
        turns = (600, 1500) if rng.random() < 0.25 else (7000 // count, 16_000 // count)
        yield splice_long([[paper] for paper in chosen], 9000, turns, rng)
    for count in rng.choice([2, 2, 3, 3, 4], 12):
        chosen = with_strangers(papers, partners, count)
        own_papers = [_some(works[w.corpus, w.author], 3, rng) for w in chosen]
        yield splice_long(own_papers, 6000 * count, (1500, 4000), rng)


def examples(model: LegacyModel, seed: int = 0) -> Iterator[BookExample]:
    """Each text is read with a comparison that has not seen its writers, as in use."""
    rng, step = np.random.default_rng(seed), sized(1, 16)
    novels = [w for w in read_novels(data_folder() / "novels") if w.author not in UNSEEN_NOVELISTS]
    yield from (
        BookExample.of(text, model) for text in islice(novel_texts(novels, rng), 0, None, step)
    )
    folds, unseen = split_writings(prose_writings(), N_FOLDS, 0), set(unseen_writings())
    comparisons = prose_comparisons(folds)
    for number, fold in enumerate(folds):
        held_out = replace(model, comparison=comparisons[f"fold-{number}"])
        seen = [writing for writing in fold if writing not in unseen]
        texts = list(student_texts([w for w in seen if w.corpus.startswith("university")], rng))
        for language in _EXCERPT_LANGUAGES:
            texts += excerpt_texts([w for w in seen if w.corpus == f"fiction-{language}"], rng)
        yield from (BookExample.of(text, held_out) for text in texts[::step])


def build(path: Path) -> None:
    prose = as_legacy(Model.load(latest("prose", path.parent)))
    save_scorers(fit_book_scorers(list(examples(prose))), path)
