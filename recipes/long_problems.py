"""The long texts, and the windows of long texts, on which the parts for books are fitted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import splice_folds
from recipes.long_texts import LongText, splice_long, stretch, whole_writings
from recipes.sliver import sized

_LONG_WORDS = range(10_500, 40_000)
# In a collection: how often it has each number of writers from 1 up, and the most texts by each.
_WRITERS, _MOST_TEXTS = (0.3, 0.2, 0.2, 0.1, 0.07, 0.07, 0.03, 0.03), 6
_LEAST_IN_A_COLLECTION, _COLLECTION_WORDS = 350, range(2500, 40_000)
_WINDOW_WORDS, _PASSAGE_WORDS = (4200, 6400), (200, 2000)

Works = Sequence[Sequence[Writing]]


def _any_collection(authors: Works, prolific: Works, rng: Generator) -> LongText:
    """Whole texts by one or more writers."""
    k = 1 + rng.choice(len(_WRITERS), p=_WRITERS)
    most = 1 if k > 2 and rng.random() < 0.4 else _MOST_TEXTS * (1 + (k == 1))
    among = authors if most == 1 else prolific
    chosen = [
        own[index]
        for own in (among[i] for i in rng.permutation(len(among))[:k])
        for index in rng.permutation(len(own))[: rng.integers(1 + most // 3, most + 1)]
    ]
    # Most collections mix their writers' texts, and the others keep each writer's together.
    order = rng.permutation(len(chosen)) if rng.random() < 0.7 else range(len(chosen))
    return whole_writings([chosen[index] for index in order])


def uneven_collection(authors: Works, prolific: Works, rng: Generator) -> LongText:
    """A text each by many writers, one guest's among a writer's many, or writers in short turns."""
    shape, writers = rng.integers(3), [prolific[i] for i in rng.permutation(len(prolific))[:4]]
    if shape == 0:
        many = (authors[index] for index in rng.permutation(len(authors))[: rng.integers(4, 11)])
        return whole_writings([own[int(rng.integers(len(own)))] for own in many])
    if shape == 1:
        chosen = [*writers[0][: 2 * _MOST_TEXTS], writers[1][int(rng.integers(len(writers[1])))]]
        return whole_writings([chosen[index] for index in rng.permutation(len(chosen))])
    works, turn = [own[:4] for own in writers[: rng.integers(1, 5)]], int(rng.integers(400, 1500))
    return splice_long(works, _COLLECTION_WORDS.stop // 2, (turn, 2 * turn), rng)


def collections(
    group: str,
    writings: Sequence[Writing],
    shares: Mapping[str, float],
    count: int,
    collect: Callable[[Works, Works, Generator], LongText] = _any_collection,
) -> list[Problem]:
    """About `count` long texts, each made by `collect` from the `writings` of one corpus."""
    rng, corpora, problems = np.random.default_rng(len(writings)), defaultdict(list), []
    long = (w for w in writings if w.text.count(" ") >= _LEAST_IN_A_COLLECTION)
    for (corpus, _), own in by_author(long).items():
        corpora[corpus].append(own)
    for corpus, authors in corpora.items():
        prolific = [own for own in authors if len(own) > 2]
        for _ in range(rng.poisson(2 * count * shares[corpus]) if len(prolific) > 1 else 0):
            text = collect(authors, prolific, rng)
            if text.text.count(" ") in _COLLECTION_WORDS:
                problems.append(text.as_problem(f"{corpus}, joined", group))
    return problems


def novel_problems(group: str, novels: Sequence[Writing], count: int) -> list[Problem]:
    """`count` books by one novelist or by several in turns, and essay-sized splices of novels."""
    rng, authors, problems = np.random.default_rng(0), list(by_author(novels).values()), []
    for _ in range(count):
        words, kind = int(np.exp(rng.uniform(np.log(8000), np.log(50_000)))), rng.random()
        own = authors[rng.integers(len(authors))]
        if kind < 0.3:
            text = whole_writings([stretch(own[rng.integers(len(own))], words, rng)])
        else:
            turn = int(np.exp(rng.uniform(np.log(1000), np.log(words / 3))))
            chosen = [own] if kind < 0.5 else authors
            sources = [works[: rng.integers(1 + (kind < 0.5), len(works) + 1)] for works in chosen]
            odds = [0.85, 0.15] if kind > 0.85 and len(sources) == 2 else None
            text = splice_long(sources, words, (turn, 2 * turn), rng, odds=odds)
        problems.append(text.as_problem("novels", group))
    excerpts = [
        stretch(n, int(rng.integers(1500, 7000)), rng) for n in novels for _ in range(count // 4)
    ]
    kinds = {"honest": 0.45, "intruded": 0.35, "patched": 0.2}
    spliced = splice_folds([excerpts], 2 * count, kinds=kinds)
    return problems + [replace(problem, group=group) for problem in spliced]


def long_honest_problems(
    writings: Sequence[Writing], novels: Sequence[Writing], count: int
) -> list[Problem]:
    """Long texts by one writer: up to `count` of collected `writings`, and parts of `novels`."""
    rng, works = np.random.default_rng(0), list(by_author(writings).values())
    in_any_order = (works[index] for index in rng.permutation(len(works)))
    long = (own for own in in_any_order if whole_writings(own).text.count(" ") in _LONG_WORDS)
    texts = list(islice(long, count))
    for novel in novels:
        sixths = np.array_split(np.array(novel.paragraphs, object), 6)
        parts = (replace(novel, paragraphs=tuple(sixth)) for sixth in sixths)
        texts += [[stretch(part, 25_000, rng)] for part in parts]
    problems = (whole_writings(t).as_problem(t[0].corpus, str(n)) for n, t in enumerate(texts))
    return [replace(problem, kind="honest") for problem in problems]


def windows(writings: Sequence[Writing], rng: Generator) -> list[Writing]:
    """Each writer's works, joined and cut into stretches as long as a long text's windows."""
    found, (least, most) = [], sized(_WINDOW_WORDS, (500, 900))
    for works in by_author(writings).values():
        paragraphs = [paragraph for work in works for paragraph in work.paragraphs]
        before, start = np.cumsum([0, *(paragraph.count(" ") + 1 for paragraph in paragraphs)]), 0
        while before[-1] - before[start] >= least:
            end = before[:-1].searchsorted(before[start] + rng.integers(least, most))
            found.append(replace(works[0], paragraphs=tuple(paragraphs[start:end])))
            start = end
    return found


def window_problems(group: str, writings: Sequence[Writing], count: int) -> list[Problem]:
    """Up to `count` of the `windows` of each corpus, as they are and with a stranger's passage."""
    rng, taken, problems = np.random.default_rng(0), Counter[str](), []
    hosts = windows(writings, rng)
    for host in (hosts[index] for index in rng.permutation(len(hosts))):
        taken[host.corpus] += 1
        if taken[host.corpus] > count:
            continue
        # A sliver's fold may have only one writer of each corpus.
        among = sized([w for w in writings if w.corpus == host.corpus], writings)
        strangers = [writing for writing in among if writing.author != host.author]
        if not strangers:
            continue
        near = [writing for writing in strangers if writing.topic == host.topic] or strangers
        words = int(np.exp(rng.uniform(*np.log(_PASSAGE_WORDS))))
        passage = stretch(near[rng.integers(len(near))], words, rng)
        at = rng.integers(len(host.paragraphs) + 1)
        parts = (
            replace(host, paragraphs=host.paragraphs[:at]),
            passage,
            replace(host, paragraphs=host.paragraphs[at:]),
        )
        for own in ([host], [part for part in parts if part.paragraphs]):
            problems.append(whole_writings(own).as_problem(host.corpus, group))
    return problems
