"""A text as a sequence of hashed words, in which runs can be looked up."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from diarize.spans import SetAside, Span
from diarize.text.normalise import normalise

_WORD = regex.compile(r"\w+(?:'\w+)*")
# An odd 64-bit multiplier, for a polynomial hash.
_BASE = np.uint64(0x9E3779B97F4A7C15)
_VERSION_RUN, _VERSION_SHARE = 5, 0.5


@dataclass(frozen=True, eq=False)
class Words:
    """For each word, a hash that ignores case and typography, and its offsets in the text."""

    codes: NDArray[np.uint32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    @classmethod
    def of(cls, text: str) -> "Words":
        copy = normalise(text)
        found = list(_WORD.finditer(copy.text))
        codes = np.array([zlib.crc32(word[0].casefold().encode()) for word in found], np.uint32)
        starts, ends = np.array([word.span() for word in found], np.int64).reshape(-1, 2).T
        return cls(codes, copy.origins[starts], copy.ends[ends - 1])

    def __len__(self) -> int:
        return len(self.codes)

    def where(self, is_kept: NDArray[np.bool_]) -> "Words":
        return Words(self.codes[is_kept], self.starts[is_kept], self.ends[is_kept])

    def outside(self, spans: Iterable[SetAside]) -> "Words":
        """`spans` are in order and do not overlap."""
        edges = [edge for span in spans for edge in span[:2]]
        return self.where(np.searchsorted(edges, self.starts, "right") % 2 == 0)

    def runs(self, length: int) -> NDArray[np.uint64]:
        """A hash of each `length` consecutive words."""
        count = max(len(self) - length + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for shift in range(length):
            hashes = hashes * _BASE + self.codes[shift : shift + count]
        return hashes

    def covered(self, known: NDArray[np.uint64], length: int) -> NDArray[np.bool_]:
        """For each word, whether it lies in one of the `known` runs, which are sorted."""
        runs = self.runs(length)
        if not len(known) or not len(runs):
            return np.zeros(len(self), bool)
        is_known = known.take(known.searchsorted(runs), mode="clip") == runs
        return np.convolve(is_known, np.ones(length, int)) > 0

    def span(self, first: int, end: int) -> Span:
        """The characters of the words from `first` up to `end`."""
        return Span(int(self.starts[first]), int(self.ends[end - 1]))


def found_in(one: Words, other: Words) -> NDArray[np.bool_]:
    """For each word of `one`, whether it lies in a run that `other` has too."""
    return one.covered(np.unique(other.runs(_VERSION_RUN)), _VERSION_RUN)


def are_versions(one: Words, other: Words) -> bool:
    """Whether the longer text has half of the shorter one's wording."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 0 and bool(found_in(shorter, longer).mean() >= _VERSION_SHARE)
