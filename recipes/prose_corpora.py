"""The texts that the `prose` model learns from, and folds of them that share no writer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from diarize.datasets.corpus import Writing, by_author, read_corpus, split_by_author
from diarize.datasets.loading import data_folder

# How often each corpus's texts are drawn, for comparisons and as hosts of splices.
SHARES = {
    "university-uk-en": 0.25,
    "university-us-en": 0.06,
    "school-en": 0.17,
    "learners-en": 0.07,
    "learners-es": 0.13,
    "students-en": 0.06,
    "proposals-en": 0.025,
    "essays-en": 0.04,
    "newswire-en": 0.015,
    "opinion-en": 0.015,
    "reviews-en": 0.02,
    "opinion-nl": 0.025,
    "opinion-el": 0.02,
    "reviews-el": 0.01,
    "fiction-de": 0.018,
    "fiction-es": 0.012,
    "fiction-fr": 0.018,
    "fiction-pt": 0.018,
}
# Their writers have no ids, so they are split by prompt.
_ANONYMOUS = ("school-en", "learners-en")
# Newswire would otherwise outweigh the university essays.
_MAX_DOCUMENTS_BY_AUTHOR = 16
# These corpora are held out whole. Of the others, a quarter of the writers or prompts is.
LEFT_OUT = ("essays-en", "proposals-en")
_HELD_OUT_SEED = 2026


def _read(folder: str) -> list[Writing]:
    authors = by_author(read_corpus([data_folder() / folder])).values()
    return [writing for own in authors for writing in own[:_MAX_DOCUMENTS_BY_AUTHOR]]


@cache
def prose_writings() -> list[Writing]:
    """The `authors` and `students` corpora. A text that stands in two of them is taken once."""
    unique: dict[str, Writing] = {}
    for writing in [*_read("authors"), *_read("students")]:
        letters = "".join(filter(str.isalpha, writing.text[:600].lower()))
        unique.setdefault(letters[100:300] or letters, writing)
    return list(unique.values())


def split_writings(writings: Sequence[Writing], n_folds: int, seed: int) -> list[list[Writing]]:
    """Folds that share no writer, nor a prompt of the corpora whose writers have no ids."""
    folds = split_by_author([w for w in writings if w.corpus not in _ANONYMOUS], n_folds, seed)
    prompts = defaultdict(list)
    for writing in writings:
        if writing.corpus in _ANONYMOUS:
            prompts[writing.topic.lower().replace("-", " ")].append(writing)
    groups = list(prompts.values())
    shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
    shuffled.sort(key=lambda group: any(writing.corpus == "school-en" for writing in group))
    for number, group in enumerate(shuffled):
        folds[number % n_folds] += group
    return folds


def held_out_quarters() -> list[list[Writing]]:
    """All writings in four folds. The benchmarks measure on the first."""
    return split_writings(prose_writings(), 4, _HELD_OUT_SEED)


@cache
def held_out_split() -> tuple[list[Writing], dict[str, list[Writing]]]:
    """The writings to train on, and by corpus those to measure on."""
    unseen, *folds = held_out_quarters()
    others = [writing for fold in folds for writing in fold]
    measured = defaultdict(list)
    for writing in [*unseen, *(w for w in others if w.corpus in LEFT_OUT)]:
        measured[writing.corpus].append(writing)
    return [writing for writing in others if writing.corpus not in LEFT_OUT], dict(measured)
