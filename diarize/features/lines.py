"""The lines of forum threads, the items in them, and a forum model's weights for those items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import VIEWS, Items, Units, buckets, sum_occurrences

# Items are hashed to 2**BITS buckets.
BITS = 22
# Forum models use the English word lists for all text.
_WORD_LISTS = "en"
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
_BATCH_LINES = 4000
# A token's distance from an end of its line is binned at these values.
_DISTANCE_BINS = (1, 2, 4, 8, 16)
# The views that each table of weights reads.
TABLE_VIEWS = {
    "style": (
        "words",
        "word pairs",
        "word endings",
        "punctuation",
        "phrasing pairs",
        "phrasing triples",
        "grammar pairs",
        "character 3-grams",
    ),
    "topic": ("content words", "names"),
    "cues": (
        "words",
        "word pairs",
        "punctuation",
        "phrasing triples",
        "grammar pairs",
        "first words",
        "first grammar",
        "last words",
        "last grammar",
    ),
    "rarity": ("content words", "names", "word pairs", "character 4-grams", "phrasing triples"),
}
# The cues have three columns for each: before a gap, after it, and on both sides.
CUE_UNITS = ("sentences", "paragraphs")


def _near_end(units: Units, found: Items, from_end: bool) -> Items:
    """The items near the start or the end of their line, each hashed with its distance bin."""
    edges = found.units.searchsorted(np.arange(len(units)), "right" if from_end else "left")
    distances = np.abs(np.arange(len(found.units)) - edges[found.units])
    places = np.searchsorted(_DISTANCE_BINS, distances)
    marked = Items(found.units, found.hashes + places.astype(np.uint64))
    return marked.where(places < len(_DISTANCE_BINS))


_VIEWS: dict[str, Callable[[Units], Items]] = VIEWS | {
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


@dataclass(frozen=True, eq=False)
class ItemTable:
    """A row of `weights` for each item of `lexicon`."""

    lexicon: Lexicon
    weights: NDArray[np.float32]

    def embed(self, lines: Lines) -> NDArray[np.float32]:
        """Lines by columns: the sum of the rows of each line's items."""
        return self.lexicon.rows(lines) @ self.weights

    def to_arrays(self, name: str) -> dict[str, NDArray]:
        """Quantise to a byte for each weight, with a scale for each column."""
        scales = np.abs(self.weights).max(axis=0, initial=1e-9) / 127
        return {
            f"{name}/steps": np.diff(self.lexicon.buckets, prepend=0).astype(np.int32),
            f"{name}/scales": scales.astype(np.float32),
            f"{name}/weights": np.rint(self.weights / scales).astype(np.int8),
        }

    def rounded(self, name: str) -> "ItemTable":
        """Quantise as a file does, so that a model scores alike before and after saving."""
        return self.from_arrays(self.to_arrays(name), name)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], name: str) -> "ItemTable":
        """Undo `to_arrays`."""
        lexicon = Lexicon(TABLE_VIEWS[name], arrays[f"{name}/steps"].cumsum(dtype=np.int32))
        return cls(lexicon, arrays[f"{name}/weights"] * arrays[f"{name}/scales"])


def shared_items(rows: sparse.csr_array, gaps: NDArray[np.int64]) -> sparse.csr_array:
    """Gaps by items: 1 where the units on both sides have the item."""
    return rows[gaps - 1].multiply(rows[gaps]).sign()
