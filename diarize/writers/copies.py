"""Texts that share their very words, which says nothing of whether they share a writer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.writers.profiles import Prose

_WORD = re.compile(r"\w+")
_RUN = 4
# A text with every fifth word changed keeps a fifth of its runs, and with every eighth, half.
_LEAST_SHARE = 0.3
# In a very short text, a stock phrase or two can reach that share.
_LEAST_RUNS, _NEARLY_ALL = 20, 0.8
_LEAST_SENTENCE_WORDS = 7


@dataclass(frozen=True)
class Copy:
    """`overlap` is the share of the shorter text's runs of four words that the other has too."""

    first: int
    second: int
    overlap: float


def _runs(prose: Prose) -> NDArray[np.int64]:
    words = _WORD.findall(" ".join(prose).casefold())
    runs = zip(*(words[shift:] for shift in range(min(_RUN, len(words)))), strict=False)
    return np.fromiter(set(map(hash, runs)), dtype=np.int64)


def find_copies(texts: Sequence[Prose]) -> list[Copy]:
    """Each text that is largely a copy of an earlier one, once, as `second`."""
    runs = [_runs(prose) for prose in texts]
    sizes = np.array([len(own) for own in runs])
    owners = np.repeat(np.arange(len(texts)), sizes)
    # A run is credited to its first holder alone, so the work does not grow with the pairs.
    _, firsts, inverse = np.unique(np.concatenate(runs), return_index=True, return_inverse=True)
    sources = owners[firsts][inverse]
    cells, shared = np.unique((owners << 32 | sources)[sources != owners], return_counts=True)
    later, earlier = cells >> 32, cells & 0xFFFFFFFF
    shorter = np.minimum(sizes[later], sizes[earlier])
    found: dict[int, Copy] = {}
    for index in np.flatnonzero(shared >= shorter * _LEAST_SHARE / 3):
        first, second = int(earlier[index]), int(later[index])
        common = len(np.intersect1d(runs[first], runs[second], assume_unique=True))
        overlap = float(common / shorter[index])
        is_copy = overlap >= (_LEAST_SHARE if common >= _LEAST_RUNS else _NEARLY_ALL)
        if is_copy and (second not in found or overlap > found[second].overlap):
            found[second] = Copy(first, second, overlap)
    return list(found.values())


def _sentence_key(sentence: str) -> int | None:
    words = _WORD.findall(sentence.casefold())
    return hash(tuple(words)) if len(words) >= _LEAST_SENTENCE_WORDS else None


def without_shared_sentences(texts: Sequence[Prose]) -> list[Prose]:
    """A pasted question or a common source would otherwise link everyone who has it."""
    keys = [list(map(_sentence_key, prose)) for prose in texts]
    holders = Counter(key for own in keys for key in set(own) - {None})
    return [
        tuple(sentence for sentence, key in zip(prose, own, strict=True) if holders[key] < 2)
        for prose, own in zip(texts, keys, strict=True)
    ]
