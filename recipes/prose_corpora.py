"""The corpora that `prose` learns from, and the writers that are kept out to measure it on."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from diarize.datasets.corpus import Writing, by_author, read_corpus, split_by_author
from diarize.datasets.loading import data_folder
from diarize.files import write_whole
from diarize.text.document import prepare

STUDENTS = (
    "university-uk-en",
    "university-us-en",
    "school-en",
    "learners-en",
    "students-en",
    "learners-es",
    "essays-uol-pt",
)
# No part of the model learns from these, so they show what it does in a genre that it has not met.
LEFT_OUT = ("students-en", "essays-en", "proposals-en", "carpentries-en", "extropians-en")
# Their terms allow commercial use.
COMMERCIAL = (
    "stackexchange-en",
    "rust-rfcs-en",
    "eips-en",
    "carpentries-en",
    "gov18f-en",
    "reviews-f1000-en",
    "proposals-en",
    "film-reviews-es",
    "learners-es",
    "speeches-fr",
    "blogs-fr",
    "writers-uk",
    "merlin-de-it-cs",
    "fiction-de",
    "fiction-es",
    "fiction-fr",
    "fiction-pt",
)
N_FOLDS = 6
# Their writers have no ids, so they are split by prompt.
_ANONYMOUS = ("school-en", "learners-en", "essays-uol-pt", "merlin-de-it-cs", "un-debate-en")
# Newswire would otherwise outweigh the university essays.
_MAX_DOCUMENTS_BY_AUTHOR = 16
_HELD_OUT_SEED = 2026
# A corpus is drawn in proportion to this power of its words, and one of students more often.
_SIZE_POWER, _STUDENT_WEIGHT = 0.55, 2.0

_Value = TypeVar("_Value")


class Prose(NamedTuple):
    """The judged sentences of a writing, as `prepare` finds them."""

    sentences: tuple[str, ...]
    opens_paragraph: tuple[bool, ...]


class Split(NamedTuple):
    """Writings that share no writer, nor a prompt where writers have no ids.

    Attributes:
        folds: What the model learns from. The sentence encoder does not see the first fold, on
            which the parts that read its output are fitted.
        measured: By corpus, what no part learns from.
    """

    folds: list[list[Writing]]
    measured: dict[str, list[Writing]]


def kept(name: str, make: Callable[[], _Value]) -> _Value:
    """What `make` returns, saved in the data folder so that a stopped run goes on."""
    path = data_folder() / "stages" / f"{name}.pickle"
    if path.exists():
        return pickle.loads(path.read_bytes())
    value = make()
    path.parent.mkdir(exist_ok=True)
    write_whole(path, pickle.dumps(value), private=False)
    return value


def _read(*folders: str) -> list[Writing]:
    """A text that stands in two corpora is taken once."""
    unique: dict[str, Writing] = {}
    for folder in folders:
        for own in by_author(read_corpus([data_folder() / folder])).values():
            for writing in own[:_MAX_DOCUMENTS_BY_AUTHOR]:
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


def _split() -> Split:
    measured, training = defaultdict[str, list[Writing]](list), list[Writing]()
    for folders, n_parts in ((("authors", "students"), 4), (("genres",), 6)):
        for number, part in enumerate(split_writings(_read(*folders), n_parts, _HELD_OUT_SEED)):
            for writing in part:
                is_measured = number == 0 or writing.corpus in LEFT_OUT
                (measured[writing.corpus] if is_measured else training).append(writing)
    return Split(split_writings(training, N_FOLDS, 0), dict(measured))


@cache
def split() -> Split:
    """A quarter of the writers of `authors` and `students` is measured, and a sixth of `genres`."""
    return kept("split", _split)


def _prose_of(writing: Writing) -> Prose:
    document = prepare(writing.text, language=writing.language)
    return Prose(document.prose, document.opens_paragraph)


@cache
def training_prose() -> dict[Writing, Prose]:
    """The judged sentences of each writing of the training folds that has two or more."""
    writings = [writing for fold in split().folds for writing in fold]
    found = kept("prose", lambda: [_prose_of(writing) for writing in writings])
    return {w: prose for w, prose in zip(writings, found, strict=True) if len(prose.sentences) > 1}


def corpus_shares(writings: Iterable[Writing]) -> dict[str, float]:
    """How often the texts of each corpus are drawn. The shares add up to 1."""
    sizes = Counter[str]()
    for writing in writings:
        sizes[writing.corpus] += sum(map(len, writing.paragraphs))
    weights = {
        corpus: size**_SIZE_POWER * (_STUDENT_WEIGHT if corpus in STUDENTS else 1)
        for corpus, size in sizes.items()
    }
    return {corpus: weight / sum(weights.values()) for corpus, weight in weights.items()}
