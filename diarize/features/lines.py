"""The lines of forum threads, each a sentence or a paragraph, and the items in them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import VIEWS, Occurrences, Units, buckets, sum_occurrences

# Items are hashed to 2**BITS buckets.
BITS = 22
# Forum models use the English word lists for all text.
_WORD_LISTS = "en"
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
_BATCH_LINES = 4000
# A token's distance from an end of its line is binned at these values.
_DISTANCE_BINS = (1, 2, 4, 8, 16)


def _near_end(units: Units, found: Occurrences, from_end: bool) -> Occurrences:
    """The items near the start or the end of their line, each hashed with its distance bin."""
    edges = found.units.searchsorted(np.arange(len(units)), "right" if from_end else "left")
    distances = np.abs(np.arange(len(found.units)) - edges[found.units])
    places = np.searchsorted(_DISTANCE_BINS, distances)
    marked = Occurrences(found.units, found.hashes + places.astype(np.uint64))
    return marked.where(places < len(_DISTANCE_BINS))


_VIEWS: dict[str, Callable[[Units], Occurrences]] = VIEWS | {
    "first words": lambda units: _near_end(units, units.field("lower"), False),
    "first grammar": lambda units: _near_end(units, units.field("shape").ngrams(2), False),
    "last words": lambda units: _near_end(units, units.field("lower"), True),
    "last grammar": lambda units: _near_end(units, units.field("shape").ngrams(2), True),
}


def clean_line(line: str) -> str:
    """Remove invisible characters and extra spaces. Curly quotes stay, as they are a feature."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).split())


@dataclass(frozen=True, eq=False)
class Lines:
    """A batch of threads with equally many lines. No thread's features depend on another's.

    Attributes:
        texts: The cleaned lines of all threads, one thread after another.
        length: The number of lines in a thread.
    """

    texts: Sequence[str]
    length: int
    _bags: dict[str, sparse.csr_array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of threads and of lines in each."""
        return len(self) // self.length, self.length

    @cached_property
    def units(self) -> Units:
        """The lines as tokens, with straight quotes."""
        return Units([text.translate(_PLAIN_QUOTES) for text in self.texts], _WORD_LISTS)

    @cached_property
    def gaps(self) -> NDArray[np.int64]:
        """For each gap inside a thread, the index of the line after it."""
        return np.flatnonzero(np.arange(len(self)) % self.length)

    def bag(self, view: str) -> sparse.csr_array:
        """Lines by hash buckets: the square roots of the counts of the items of `view`."""
        if view not in self._bags:
            found = _VIEWS[view](self.units)
            columns = buckets(found.hashes, view, BITS)
            bag = sum_occurrences(found.units, columns, (len(self), 1 << BITS))
            np.sqrt(bag.data, out=bag.data)
            self._bags[view] = bag
        return self._bags[view]


def batches(threads: Sequence[Sequence[str]]) -> Iterator[tuple[list[int], Lines]]:
    """Group threads of two or more cleaned lines by length. Yield each batch and its indices."""
    by_length = defaultdict(list)
    for index, thread in enumerate(threads):
        if len(thread) > 1:
            by_length[len(thread)].append(index)
    for length, indices in by_length.items():
        step = max(_BATCH_LINES // length, 1)
        for start in range(0, len(indices), step):
            chosen = indices[start : start + step]
            yield chosen, Lines([line for index in chosen for line in threads[index]], length)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The items of `views` that a model has weights for, as sorted hash `buckets`."""

    views: tuple[str, ...]
    buckets: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.buckets)

    @cached_property
    def columns(self) -> NDArray[np.int32]:
        """For each bucket its column, or -1."""
        columns = np.full(1 << BITS, -1, dtype=np.int32)
        columns[self.buckets] = np.arange(len(self))
        return columns

    def rows(self, lines: Lines) -> sparse.csr_array:
        """Lines by the lexicon's items: the square roots of the counts."""
        bags = [lines.bag(view) for view in self.views]
        every = sum(bags[1:], bags[0])
        columns = self.columns[every.indices]
        known = np.flatnonzero(columns >= 0)
        parts = (every.data[known], columns[known], known.searchsorted(every.indptr).astype("i4"))
        return sparse.csr_array(parts, shape=(len(lines), len(self)))
