"""The n-grams by which a language model's sentences are told from a person's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import Occurrences, Units, buckets, item_hash

BITS = 19
# These show how a text was pasted or typed, and not who worded it.
_LAYOUT_MARKS = np.array([item_hash(mark) for mark in "\"'*#_`[]•"], np.uint64)
_NUMBER = np.uint64(item_hash("0"))


def word_buckets(words: list[str]) -> NDArray[np.int64]:
    """The column of each lower-case word."""
    return buckets(np.array(list(map(item_hash, words)), np.uint64), "words", BITS)


def hashed_rows(views: dict[str, Occurrences], lengths: NDArray) -> sparse.csr_array:
    """Sentences by the hash buckets of the `views`, divided by the root of their `lengths`."""
    rows = np.concatenate([view.units for view in views.values()])
    columns = np.concatenate([buckets(view.hashes, name, BITS) for name, view in views.items()])
    order = np.argsort(rows, kind="stable")
    starts = np.append(0, np.bincount(rows, minlength=len(lengths)).cumsum())
    values = (lengths**-0.5).astype(np.float32)[rows[order]]
    cells = values, columns[order].astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(cells, shape=(len(lengths), 1 << BITS))


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Rows are sentences, divided by the root of their tokens. Columns are hashed items."""

    units: Units

    @cached_property
    def _kept(self) -> NDArray[np.bool_]:
        tokens = self.units.tokens
        is_mark = ~(tokens["word"] | tokens["number"] | tokens["newline"])
        repeats_mark = is_mark & np.append(False, np.diff(tokens["lower"]) == 0)
        return ~repeats_mark & ~np.isin(tokens["lower"], _LAYOUT_MARKS)

    @cached_property
    def _words(self) -> Occurrences:
        tokens = self.units.tokens
        hashes = np.where(tokens["number"], _NUMBER, tokens["lower"])
        return Occurrences(self.units.token_units, hashes).where(self._kept)

    @cached_property
    def tokens(self) -> NDArray[np.float64]:
        return np.bincount(self._words.units, minlength=len(self.units)).astype(np.float64)

    @cached_property
    def wording(self) -> sparse.csr_array:
        frames, shapes = (self.units.field(name).where(self._kept) for name in ("frame", "shape"))
        views = {
            "words": self._words,
            "word pairs": self._words.ngrams(2),
            "phrasing triples": frames.ngrams(3),
            "grammar triples": shapes.ngrams(3),
        }
        return hashed_rows(views, self.tokens)
