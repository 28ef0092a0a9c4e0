"""Where one source ends and another begins, judged by far more text than a seam is."""

from bisect import bisect, insort

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.decoding.books.outline import Outline
from diarize.features.table import Table

# Pieces are compared pair by pair, so this bounds all work that grows with a square.
MAX_PIECES = 300
_REACHES = (150, 400, 1000, 2000)
_EDGES_AT_ONCE = 500
_PLAUSIBLE = 0.12
_SHORTEST_PIECE = 100
# A border that was missed then spoils no more than this many words.
_LONGEST_PIECE = 2500


def rarity(counts: sparse.csr_array, words: NDArray, reach: int = 1000) -> NDArray[np.float32]:
    """For each item, more the fewer stretches of the text use it; 0 if it is used only once."""
    cells = (words.cumsum() - words).astype(np.int64) // reach
    stretches = sparse.csr_array((np.ones(len(cells), np.float32), (cells, np.arange(len(cells)))))
    used_in = np.bincount((stretches @ counts).indices, minlength=counts.shape[1])
    weights = np.log((cells[-1] + 2) / np.maximum(used_in, 1)) * (counts.sum(axis=0) > 1)
    return weights.astype(np.float32)


def subject_vectors(counts: sparse.csr_array, weights: NDArray) -> sparse.csr_array:
    """Of length 1, or 0 for a row without items."""
    data = np.sqrt(counts.data) * weights[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    data /= np.sqrt(np.bincount(rows, data**2) + 1e-9)[rows]
    return sparse.csr_array((data, counts.indices, counts.indptr), shape=counts.shape)


def _runs(firsts: NDArray, lasts: NDArray, size: int) -> sparse.csr_array:
    starts = np.append(0, np.cumsum(lasts - firsts))
    columns = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lasts - firsts)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(firsts), size))


def _across(outline: Outline, counts: sparse.csr_array, weights: NDArray, reach: int) -> NDArray:
    """For each inner edge, the cosine of the `reach` words before it and those after."""
    before, size, found = np.append(0, outline.words.cumsum()), len(outline), []
    for start in range(1, size, _EDGES_AT_ONCE):
        edges = np.arange(start, min(start + _EDGES_AT_ONCE, size))
        firsts = np.maximum(before.searchsorted(before[edges] - reach, "right") - 1, 0)
        lasts = np.minimum(before.searchsorted(before[edges] + reach), size)
        left, right = (
            subject_vectors(_runs(a, b, size) @ counts, weights)
            for a, b in ((firsts, edges), (edges, lasts))
        )
        found.append((left * right).sum(axis=1))
    return np.concatenate(found)


def _above_neighbours(values: NDArray, reach: int) -> NDArray:
    padded = np.pad(values, reach, constant_values=values.min())
    shifts = [shift for shift in range(2 * reach + 1) if shift != reach]
    return values - np.max([padded[shift : shift + len(values)] for shift in shifts], axis=0)


def border_table(outline: Outline) -> Table:
    """A row for each inner edge of the blocks."""
    before = outline.words.cumsum()[:-1]
    columns = {
        "seam: here": outline.seams,
        "seam: above the edges beside it": _above_neighbours(outline.seams, 1),
        "layout: paragraph break": outline.opens_paragraph,
        "size: the smaller block": np.minimum(outline.words[:-1], outline.words[1:]),
        "position: words to an end": np.minimum(before, outline.words.sum() - before).clip(0, 1000),
    }
    views = {
        "subjects": (outline.subjects, rarity(outline.subjects, outline.words)),
        "names": (outline.names, rarity(outline.names, outline.words)),
        "leading names": (outline.names, np.log1p(outline.names.sum(axis=0))),
    }
    for view, (counts, weights) in views.items():
        for reach in _REACHES:
            found = _across(outline, counts, weights, reach)
            relative = found / (np.median(found) + 0.01)
            columns[f"{view}: cosine, {reach} words"] = found
            columns[f"{view}: over the usual, {reach} words"] = relative
            columns[f"{view}: below the edges beside it, {reach} words"] = _above_neighbours(
                -relative, 2
            )
    return Table.of(columns, len(before))


def cut_into_pieces(words: NDArray, borders: NDArray, fewest: int) -> NDArray[np.int64]:
    """The blocks that open a piece, and then their number. The likeliest borders go first."""
    before, cuts = np.append(0, words.cumsum()), [0, len(words)]
    longest = max(_LONGEST_PIECE, 4 * before[-1] / MAX_PIECES)
    order = (np.argsort(-borders, kind="stable") + 1).tolist()
    for edge in order:
        place = bisect(cuts, edge)
        sides = before[edge] - before[cuts[place - 1]], before[cuts[place]] - before[edge]
        is_border = borders[edge - 1] >= _PLAUSIBLE and len(cuts) <= MAX_PIECES * 0.6
        if min(sides) >= (_SHORTEST_PIECE if is_border else longest / 4) and (
            is_border or sum(sides) > longest
        ):
            cuts.insert(place, edge)
    for edge in order:
        if len(cuts) <= fewest and edge not in cuts:
            insort(cuts, edge)
    return np.array(cuts)
