"""Burrows's Delta: the mean difference between the standard scores of the commonest words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from diarize.errors import InputError
from diarize.options import check_count
from diarize.text.document import Document, prepare
from diarize.text.words import SPACELESS
from diarize.writers.profiles import Prose

N_WORDS, _MAX_WORDS = 150, 5_000
# What short lines with little punctuation are taken for.
_LIKE_VERSE = ("table", "heading", "title page", "contents")


def check_n_words(n_words: int, method: str) -> None:
    check_count("n_words", n_words)
    if n_words > _MAX_WORDS:
        raise InputError(f"n_words must be at most {_MAX_WORDS:,}, not {n_words:,}")
    if method != "delta" and n_words != N_WORDS:
        raise InputError("n_words serves the method delta only")


def prepare_with_verse(text: str, **options: Any) -> Document:
    """As `prepare`, but a text that is largely short lines keeps them."""
    document = prepare(text, **options)
    short_lines = sum(end - start for start, end, kind in document.set_aside if kind in _LIKE_VERSE)
    is_verse = short_lines > sum(map(len, document.prose))
    return prepare(text, prose_only=False, **options) if is_verse else document


class _Separators(dict[int, str]):
    """For `str.translate`. The pattern \\w would cut words at the vowel signs of Indic scripts."""

    def __missing__(self, code: int) -> str:
        own = chr(code) if unicodedata.category(chr(code))[0] in "LMN" else " "
        self[code] = f" {own} " if SPACELESS.match(own) else own
        return self[code]


def words_of(prose: Prose) -> list[list[str]]:
    """The words of each sentence, in lower case. In a script without spaces, its characters."""
    separators = _Separators()
    return [sentence.lower().translate(separators).split() for sentence in prose]


@dataclass(frozen=True, eq=False)
class Delta:
    """Some people's rates of the commonest words of their writing.

    Attributes:
        columns: The number of each of those words.
        rates: People by words, over each person's writing as one.
        deviations: Of each word's rate among the known texts; infinite where it does not vary.
    """

    columns: dict[str, int]
    rates: NDArray[np.float64]
    deviations: NDArray[np.float64]

    @classmethod
    def of(cls, people: Sequence[Sequence[Prose]], n_words: int) -> "Delta":
        known = [Counter(chain.from_iterable(words_of(prose))) for own in people for prose in own]
        total = Counter[str]()
        for own in known:
            total.update(own)
        words = sorted(total, key=lambda word: (-total[word], word))[:n_words]
        counts = np.array([[own[word] for word in words] for own in known])
        sizes = np.array([[max(own.total(), 1)] for own in known])
        starts, deviations = np.cumsum([0, *map(len, people[:-1])]), (counts / sizes).std(axis=0)
        return cls(
            {word: column for column, word in enumerate(words)},
            np.add.reduceat(counts, starts) / np.add.reduceat(sizes, starts),
            np.where(deviations > 1e-12, deviations, np.inf),
        )

    def distances(self, words: Sequence[str], starts: NDArray, ends: NDArray) -> NDArray:
        """Runs by people, for the runs of `words` from each of `starts` up to its end."""
        size, scores = len(self.columns), self.rates / self.deviations
        columns = np.array([self.columns.get(word, size) for word in words], np.int64)
        found = []
        for start, end in zip(starts, ends, strict=True):
            rates = np.bincount(columns[start:end], minlength=size)[:size] / max(end - start, 1)
            found.append(cdist([rates / self.deviations], scores, "cityblock")[0] / size)
        return np.array(found)


def delta_distances(
    text: Prose, people: Sequence[Sequence[Prose]], n_words: int = N_WORDS
) -> NDArray[np.float64]:
    """To each person's writing as one. Words are chosen and standardised on the known texts."""
    words = list(chain.from_iterable(words_of(text)))
    return Delta.of(people, n_words).distances(words, np.array([0]), np.array([len(words)]))[0]
