"""Copies and shared sentences. Shared wording is no evidence of a shared writer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.text.word_runs import RunHashes, distinct, hash_runs, hash_words, is_known
from diarize.writers.profiles import Prose, word_count

# With the vowel signs of Hebrew, Arabic and Indic scripts, which \w lacks.
_WORD = re.compile(r"[\w\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+")
_SHINGLE_WORDS = 4
# A text with every fifth word changed keeps a fifth of its shingles, and with every eighth, half.
_MIN_OVERLAP = 0.3
# In a very short text, a stock phrase or two can reach that share.
_MIN_SHARED, _NEARLY_ALL = 20, 0.8
_MIN_SENTENCE_WORDS = 7


@dataclass(frozen=True)
class Copy:
    """Two texts with much of the same wording.

    Attributes:
        first: The index of one text.
        second: The index of the other.
        overlap: The share of the shorter text's four-word sequences that the other has too.
    """

    first: int
    second: int
    overlap: float


def _shingles(prose: Prose) -> RunHashes:
    """The distinct runs of four words, sorted. A text with fewer words is one run."""
    words = hash_words(_WORD.findall(" ".join(prose).casefold()))
    return distinct(hash_runs(words, min(_SHINGLE_WORDS, len(words)) or 1))


def find_copies(texts: Sequence[Prose]) -> list[Copy]:
    """Each text that is largely a copy of an earlier one, once, as `second`."""
    shingles = [_shingles(prose) for prose in texts]
    sizes = np.array([len(own) for own in shingles])
    owners = np.repeat(np.arange(len(texts)), sizes)
    # A shingle is credited to its first holder alone, so the work does not grow with the pairs.
    _, firsts, inverse = np.unique(np.concatenate(shingles), return_index=True, return_inverse=True)
    sources = owners[firsts][inverse]
    cells, shared = np.unique((owners << 32 | sources)[sources != owners], return_counts=True)
    later, earlier = cells >> 32, cells & 0xFFFFFFFF
    shorter = np.minimum(sizes[later], sizes[earlier])
    found: dict[int, Copy] = {}
    for index in np.flatnonzero(shared >= shorter * _MIN_OVERLAP / 3):
        first, second = int(earlier[index]), int(later[index])
        common = is_known(shingles[first], shingles[second]).sum()
        overlap = float(common / shorter[index])
        is_copy = overlap >= (_MIN_OVERLAP if common >= _MIN_SHARED else _NEARLY_ALL)
        if is_copy and (second not in found or overlap > found[second].overlap):
            found[second] = Copy(first, second, overlap)
    return list(found.values())


def without_copied_passages(prose: Prose, copies: Sequence[Prose]) -> Prose:
    """A text less what it shares with `copies`, which may be another writer's words.

    A text that they share nearly all of is a version of the same text, and stays whole.
    """
    copied = distinct(np.concatenate([np.zeros(0, np.uint64), *map(_shingles, copies)]))
    own = []
    for sentence in prose:
        is_copied = is_known(_shingles([sentence]), copied)
        if is_copied.sum() <= _MIN_OVERLAP * len(is_copied):
            own.append(sentence)
    return tuple(own) if word_count(own) > (1 - _NEARLY_ALL) * word_count(prose) else prose


def part_of(text: Prose, samples: Sequence[Prose]) -> list[NDArray[np.bool_] | None]:
    """For each sample, which sentences of `text` it holds, or None if it is no part of `text`.

    A part lies nearly all within the text. One that is nearly all of the text is a copy instead.
    """
    whole, found = _shingles(text), list[NDArray[np.bool_] | None]()
    sentences: list[RunHashes] = []
    for sample in map(_shingles, samples):
        shared = sample[is_known(sample, whole)]
        if not _NEARLY_ALL * len(sample) <= len(shared) < _NEARLY_ALL * len(whole):
            found.append(None)
            continue
        sentences = sentences or [_shingles([sentence]) for sentence in text]
        is_held = np.array([2 * is_known(own, shared).sum() > len(own) for own in sentences])
        # A sentence too short for a shingle is held if the nearest longer ones both are.
        longer = np.flatnonzero([len(_WORD.findall(own)) >= _SHINGLE_WORDS for own in text])
        if len(longer):
            is_held = np.interp(np.arange(len(text)), longer, is_held[longer]) == 1
        found.append(is_held if is_held.any() else None)
    return found


def _sentence_key(sentence: str) -> int | None:
    words = _WORD.findall(sentence.casefold())
    return hash(tuple(words)) if len(words) >= _MIN_SENTENCE_WORDS else None


def without_shared_sentences(texts: Sequence[Prose]) -> list[Prose]:
    """Each text less the sentences that another has too, such as a pasted question."""
    keys = [list(map(_sentence_key, prose)) for prose in texts]
    holders = Counter(key for own in keys for key in set(own) - {None})
    return [
        tuple(sentence for sentence, key in zip(prose, own, strict=True) if holders[key] < 2)
        for prose, own in zip(texts, keys, strict=True)
    ]
