"""Matching runs of consecutive words (word n-grams) between texts, by their hashes.

Copies, versions of a file, an assignment's wording and passages that students share are all found
with this module. Each caller chooses the length of a run, and what counts as a word.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import regex
from numpy.typing import NDArray

from diarize.spans import SetAside, Span
from diarize.text.normalise import normalise

RunHashes = NDArray[np.uint64]

PLAIN_WORD = re.compile(r"\w+")
_WORD_WITH_APOSTROPHES = regex.compile(r"\w+(?:'\w+)*")
# An odd 64-bit multiplier, for a polynomial hash.
_BASE = np.uint64(0x9E3779B97F4A7C15)
_VERSION_RUN_LENGTH, _MIN_VERSION_SHARE = 5, 0.5


def hash_words(words: Iterable[str]) -> NDArray[np.uint32]:
    """A hash of each word that ignores case."""
    return np.fromiter(map(zlib.crc32, map(str.encode, map(str.casefold, words))), np.uint32)


def hash_runs(word_hashes: NDArray[np.uint32], length: int) -> RunHashes:
    """A hash of each run of `length` words, in the order of the text."""
    count = max(len(word_hashes) - length + 1, 0)
    hashes = word_hashes[:count].astype(np.uint64)
    for shift in range(1, length):
        hashes *= _BASE
        hashes += word_hashes[shift : shift + count]
    return hashes


def distinct(runs: RunHashes) -> RunHashes:
    """The hashes sorted, each once. Several times as fast as `np.unique`."""
    runs = np.sort(runs)
    return np.concatenate([runs[:1], runs[1:][runs[1:] != runs[:-1]]])


def is_known(runs: RunHashes, known: RunHashes) -> NDArray[np.bool_]:
    """For each of `runs`, whether it is in `known`, which is sorted."""
    if not len(known):
        return np.zeros(len(runs), bool)
    return known.take(known.searchsorted(runs), mode="clip") == runs


def digest_runs(text: str, length: int) -> Iterator[int]:
    """A slower hash of each run of `length` words. Model files store it, so it must not change."""
    words = PLAIN_WORD.findall(text.casefold())
    for start in range(len(words) - length + 1):
        run = " ".join(words[start : start + length]).encode()
        yield int.from_bytes(blake2b(run, digest_size=8).digest())


@dataclass(frozen=True, eq=False)
class Words:
    """The words of a text: for each, its hash and its offsets in the text."""

    hashes: NDArray[np.uint32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    @classmethod
    def of(cls, text: str) -> "Words":
        """The words of a text as it was given. Their hashes ignore typography."""
        copy = normalise(text)
        words = cls.matching(_WORD_WITH_APOSTROPHES, copy.text)
        return cls(words.hashes, copy.origins[words.starts], copy.ends[words.ends - 1])

    @classmethod
    def matching(cls, word: re.Pattern[str] | regex.Pattern, text: str) -> "Words":
        """The matches of `word` in a text that is already normalised."""
        found: Sequence[re.Match[str]] = list(word.finditer(text))
        starts, ends = np.array([match.span() for match in found], np.int32).reshape(-1, 2).T
        return cls(hash_words([match[0] for match in found]), starts, ends)

    def __len__(self) -> int:
        return len(self.hashes)

    def where(self, is_kept: NDArray[np.bool_]) -> "Words":
        return Words(self.hashes[is_kept], self.starts[is_kept], self.ends[is_kept])

    def outside(self, spans: Iterable[SetAside]) -> "Words":
        """The words that start outside `spans`, which are in order and do not overlap."""
        edges = [edge for span in spans for edge in span[:2]]
        return self.where(np.searchsorted(edges, self.starts, "right") % 2 == 0)

    def runs(self, length: int) -> RunHashes:
        """A hash of each run of `length` words, in the order of the text."""
        return hash_runs(self.hashes, length)

    def covered(self, known: RunHashes, length: int) -> NDArray[np.bool_]:
        """For each word, whether it lies in one of the `known` runs, which are sorted."""
        if len(self) < length:
            return np.zeros(len(self), bool)
        return np.convolve(is_known(self.runs(length), known), np.ones(length, int)) > 0

    def span(self, first: int, end: int) -> Span:
        """The characters of the words from `first` up to `end`."""
        return Span(int(self.starts[first]), int(self.ends[end - 1]))


def found_in(one: Words, other: Words) -> NDArray[np.bool_]:
    """For each word of `one`, whether it lies in a run that `other` has too."""
    return one.covered(distinct(other.runs(_VERSION_RUN_LENGTH)), _VERSION_RUN_LENGTH)


def are_versions(one: Words, other: Words) -> bool:
    """Whether the longer text has half of the shorter one's wording."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 0 and bool(found_in(shorter, longer).mean() >= _MIN_VERSION_SHARE)
