"""The untouched texts and the splices on which the parts after the comparison are fitted."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import (
    NEW_LAYOUT_SHARE,
    Plan,
    splice_folds,
    untouched,
    with_new_layout,
)
from recipes.long_texts import splice_long, stretch, whole_writings

_KINDS = {"intruded": 0.38, "patched": 0.18, "mixed": 0.3, "shifted": 0.14}
_HONEST_FOR_A_SPLICE = 0.55
_WORDS, _LONG_WORDS = range(130, 10_000), range(11_500, 40_000)
# In a collection: how often it has each number of writers from 1 up, and the most texts by each.
_WRITERS, _MOST_TEXTS = (0.3, 0.2, 0.2, 0.1, 0.07, 0.07, 0.03, 0.03), 6
_LEAST_IN_A_COLLECTION, _COLLECTION_WORDS = 350, range(2500, 40_000)


def drawn(
    writings: Sequence[Writing], counts: Mapping[str, float], rng: np.random.Generator
) -> list[Writing]:
    """Up to `counts` of each corpus, of the lengths that are judged whole."""
    taken, found = Counter[str](), []
    for writing in (writings[index] for index in rng.permutation(len(writings))):
        if taken[writing.corpus] < counts[writing.corpus] and writing.text.count(" ") in _WORDS:
            taken[writing.corpus] += 1
            found.append(writing)
    return found


def fold_problems(
    number: int, writings: Sequence[Writing], shares: Mapping[str, float], splices: int
) -> list[Problem]:
    """So many `splices` of the `writings` of fold `number`, and about half as many honest texts."""
    rng, honest = np.random.default_rng(number), splices * _HONEST_FOR_A_SPLICE
    counts = {corpus: share * honest for corpus, share in shares.items()}
    problems = [untouched(w, "untouched", f"fold-{number}") for w in drawn(writings, counts, rng)]
    folds = [()] * number + [writings]
    # Honest texts are laid out anew as often as the spliced, or the layout would tell them apart.
    problems += splice_folds(
        folds,
        round(len(problems) * NEW_LAYOUT_SHARE / (1 - NEW_LAYOUT_SHARE)),
        seed=number,
        planner=lambda host, rng: with_new_layout(
            Plan(paragraphs="own", at_paragraphs=False), host, rng
        ),
        kinds={"honest": 1},
        shares=shares,
    )
    return problems + splice_folds(folds, splices, seed=number, kinds=_KINDS, shares=shares)


def collections(
    group: str, writings: Sequence[Writing], shares: Mapping[str, float], count: int
) -> list[Problem]:
    """About `count` long texts, each of whole `writings` by one or more writers of a corpus."""
    rng, corpora, problems = np.random.default_rng(len(writings)), defaultdict(list), []
    long = (w for w in writings if w.text.count(" ") >= _LEAST_IN_A_COLLECTION)
    for (corpus, _), own in by_author(long).items():
        corpora[corpus].append(own)
    for corpus, authors in corpora.items():
        prolific = [own for own in authors if len(own) > 2]
        for _ in range(rng.poisson(2 * count * shares[corpus]) if len(prolific) > 1 else 0):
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
            text = whole_writings([chosen[index] for index in order])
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
    joined = (whole_writings(works[index]) for index in rng.permutation(len(works)))
    texts = list(islice((t for t in joined if t.text.count(" ") in _LONG_WORDS), count))
    for novel in novels:
        thirds = np.array_split(np.array(novel.paragraphs, object), 3)
        parts = (replace(novel, paragraphs=tuple(third)) for third in thirds)
        texts += [whole_writings([stretch(part, 25_000, rng)]) for part in parts]
    return [text.as_problem("long", str(number)) for number, text in enumerate(texts)]
