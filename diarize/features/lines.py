"""The units of forum threads, be they sentences or paragraphs, and the items in them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import VIEWS, Occurrences, Units, buckets
from diarize.features.style import sum_occurrences

BITS = 22
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
_BATCH_LINES = 4000
# Tokens up to each of these distances from an edge of their unit count as in one place.
_PLACES = (1, 2, 4, 8, 16)


def _placed(units: Units, found: Occurrences, from_end: bool) -> Occurrences:
    """The items near one edge of their unit, told apart by how near."""
    edges = found.units.searchsorted(np.arange(len(units)), "right" if from_end else "left")
    distances = np.abs(np.arange(len(found.units)) - edges[found.units])
    places = np.searchsorted(_PLACES, distances)
    marked = Occurrences(found.units, found.hashes + places.astype(np.uint64))
    return marked.where(places < len(_PLACES))


_VIEWS: dict[str, Callable[[Units], Occurrences]] = VIEWS | {
    "first words": lambda units: _placed(units, units.field("lower"), False),
    "first grammar": lambda units: _placed(units, units.field("shape").ngrams(2), False),
    "last words": lambda units: _placed(units, units.field("lower"), True),
    "last grammar": lambda units: _placed(units, units.field("shape").ngrams(2), True),
}


def clean_line(line: str) -> str:
    """Without what saving a file adds. The shape of quotation marks stays: it tells the device."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).split())


@dataclass(frozen=True, eq=False)
class Lines:
    """Threads of one length, taken together for speed. None's features depend on another's."""

    texts: Sequence[str]
    length: int
    _bags: dict[str, sparse.csr_array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self) // self.length, self.length

    @cached_property
    def units(self) -> Units:
        return Units([text.translate(_PLAIN_QUOTES) for text in self.texts], "en")

    @cached_property
    def gaps(self) -> NDArray[np.int64]:
        """For each gap inside a thread, the unit after it."""
        return np.flatnonzero(np.arange(len(self)) % self.length)

    def bag(self, view: str) -> sparse.csr_array:
        """Units by hash buckets: the root of how often each item occurs."""
        if view not in self._bags:
            found = _VIEWS[view](self.units)
            columns = buckets(found.hashes, view, BITS)
            bag = sum_occurrences(found.units, columns, (len(self), 1 << BITS))
            np.sqrt(bag.data, out=bag.data)
            self._bags[view] = bag
        return self._bags[view]


def batches(threads: Sequence[Sequence[str]]) -> Iterator[tuple[list[int], Lines]]:
    """The threads of two tidy lines or more, each batch with the indices of those in it."""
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
    """The items that a model has weights for. They are known by hash bucket only."""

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
        bags = [lines.bag(view) for view in self.views]
        every = sum(bags[1:], bags[0])
        columns = self.columns[every.indices]
        known = np.flatnonzero(columns >= 0)
        parts = (every.data[known], columns[known], known.searchsorted(every.indptr).astype("i4"))
        return sparse.csr_array(parts, shape=(len(lines), len(self)))
