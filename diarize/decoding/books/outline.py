"""A long text, read window by window into blocks and their counts."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.decoding.partitions import MAX_AUTHORS
from diarize.decoding.windows import equal_parts, reported, window
from diarize.features.items import VIEWS, Units, buckets
from diarize.features.style import (
    BUCKET_BITS,
    N_BUCKETS,
    StyleSpace,
    bucket_occurrences,
    sum_occurrences,
)
from diarize.languages import lists_for
from diarize.options import Progress
from diarize.text.document import Document
from diarize.text.words import count_words

_WINDOW_WORDS = 6000
# In sentences. The gap scorer looks this far to either side.
_MARGIN = 16
_PLAUSIBLE = 0.02
_LONGEST_BLOCK = 300
_SUBJECT_BITS = 18
# Without a style space for the language, the commonest items of the first window serve.
_UNWEIGHTED_ITEMS = 4000
_WORD = re.compile(r"\w+")
_INSIDE_SENTENCE = re.compile(r"(?<=[\w,;] )\w\w+")
_BEFORE_CAPITAL = re.compile(r"\b([A-Z]\w+)\.? (?=[A-Z]\w)")
_TITLE_SHARE = 0.7

# The probability of a seam at each gap of a text of essay length.
Seams = Callable[[Document], NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class Outline:
    """Block i runs from judged sentence `edges[i]` up to `edges[i + 1]`."""

    edges: NDArray[np.int64]
    words: NDArray[np.float64]
    # For each inner edge.
    seams: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]
    # Blocks by items.
    subjects: sparse.csr_array
    names: sparse.csr_array
    style: sparse.csr_array
    # For each item of `style`: its view, its weight, and its rate in the language if that is known.
    views: NDArray[np.int32]
    weights: NDArray[np.float32]
    rates: NDArray[np.float32] | None

    def __len__(self) -> int:
        return len(self.words)


def find_names(prose: Sequence[str]) -> dict[str, int]:
    """A number for each word that has a capital inside a sentence, and is seldom without one.

    It is 0 for a title such as Mrs, which mostly leads another name and belongs to no one work.
    """
    uses: Counter[str] = Counter()
    leading: Counter[str] = Counter()
    inside: set[str] = set()
    for sentence in prose:
        uses.update(_WORD.findall(sentence))
        leading.update(_BEFORE_CAPITAL.findall(sentence))
        inside.update(_INSIDE_SENTENCE.findall(sentence))
    names = sorted(w for w in inside if w[0].isupper() and uses[w] > 4 * uses[w.lower()])
    return {
        name: 0 if leading[name] > _TITLE_SHARE * uses[name] else number
        for number, name in enumerate(names, 1)
    }


def _cuts(seams: NDArray, opens: NDArray, words: NDArray) -> NDArray[np.int64]:
    """The sentences of a window that open a block. `seams` has the gap before each."""
    padded = np.pad(seams, 1)
    merit = seams * np.where(opens | (seams >= np.maximum(padded[:-2], padded[2:])), 1, 0.1)
    is_cut = merit > _PLAUSIBLE
    is_cut[0] = is_cut[np.argsort(-merit, kind="stable")[:MAX_AUTHORS]] = True
    cells = words.cumsum() // _LONGEST_BLOCK
    for cell in np.unique(cells):
        is_cut[np.where(cells == cell, merit, -1).argmax()] = True
    return np.flatnonzero(is_cut)


class _Counter:
    """Counts windows in the same columns. Names go with a work, so style is counted without."""

    def __init__(self, document: Document, space: StyleSpace | None) -> None:
        self._language, self._names = document.language, find_names(document.prose)
        self._columns = None if space is None else space.column_of_bucket
        self.buckets = np.zeros(0, np.int32) if space is None else space.buckets
        self.weights = np.ones(_UNWEIGHTED_ITEMS, np.float32) if space is None else space.weights

    def _style(self, units: Units, block: NDArray) -> sparse.csr_array:
        rows, found = bucket_occurrences(units)
        if self._columns is None:
            uses = np.bincount(found, minlength=N_BUCKETS)
            self._columns = np.full(N_BUCKETS, -1, np.int32)
            self.buckets = np.argsort(-uses, kind="stable")[:_UNWEIGHTED_ITEMS].astype(np.int32)
            self._columns[self.buckets] = np.arange(_UNWEIGHTED_ITEMS)
        columns = self._columns[found]
        shape = (block[-1] + 1, len(self.weights))
        return sum_occurrences(block[rows[columns >= 0]], columns[columns >= 0], shape)

    def count(self, prose: Sequence[str], block: NDArray) -> tuple[sparse.csr_array, ...]:
        """Subject words, names and style. `block` has each sentence's."""
        names, rows, columns, masked = self._names, [], [], []
        for row, sentence in zip(block, prose, strict=True):
            found = [names[word] for word in _WORD.findall(sentence) if word in names]
            rows += [row] * len(found)
            columns += found
            if found:
                sentence = _WORD.sub(lambda word: "X" if word[0] in names else word[0], sentence)
            masked.append(sentence)
        units, size = Units(masked, lists_for(self._language)), block[-1] + 1
        content = VIEWS["content words"](units)
        subjects = buckets(content.hashes, "subjects", _SUBJECT_BITS)
        return (
            sum_occurrences(block[content.units], subjects, (size, 1 << _SUBJECT_BITS)),
            sum_occurrences(
                np.array(rows, np.int64), np.array(columns, np.int64), (size, len(names) + 2)
            ),
            self._style(units, block),
        )


def _used_columns(counts: sparse.csr_array) -> sparse.csr_array:
    return counts[:, np.union1d(counts.indices, [0])]


def outline_of(
    document: Document, seams_in: Seams, space: StyleSpace | None, progress: Progress | None = None
) -> Outline:
    size, counter = len(document.prose), _Counter(document, space)
    words = np.array([count_words(sentence) for sentence in document.prose], dtype=np.float64)
    opens, seams = np.array(document.opens_paragraph), np.zeros(size)
    starts, counts = [], []
    for start, end in reported(equal_parts(document, _WINDOW_WORDS), "Reading", progress):
        low, high = max(start - _MARGIN, 0), min(end + _MARGIN, size)
        found = np.append(0, seams_in(window(document, low, high)))
        seams[start:end] = found[start - low : end - low]
        cuts = _cuts(seams[start:end], opens[start:end], words[start:end])
        block = cuts.searchsorted(np.arange(end - start), "right") - 1
        starts.append(start + cuts)
        counts.append(counter.count(document.prose[start:end], block))
    edges = np.concatenate([*starts, [size]])
    subjects, names, style = (
        sparse.vstack(part, format="csr") for part in zip(*counts, strict=True)
    )
    return Outline(
        edges=edges,
        words=np.add.reduceat(words, edges[:-1]),
        seams=seams[edges[1:-1]],
        opens_paragraph=opens[edges[1:-1]],
        subjects=_used_columns(subjects),
        names=_used_columns(names[:, 1:]),
        style=style,
        views=counter.buckets >> BUCKET_BITS,
        weights=counter.weights,
        rates=None if space is None else space.rates,
    )
