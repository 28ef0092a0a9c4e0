"""Cut a long text into sections where its source changes, judged by up to 1,500 words a side."""

from bisect import bisect, insort

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import ODDS
from diarize.features.matrices import run_members
from diarize.features.table import Table
from diarize.legacy.books.blocks import BookBlocks, topic_vectors
from diarize.legacy.books.pairs import compare
from diarize.legacy.tables.gaps import above_neighbours

# Sections are compared pair by pair, so this bounds the quadratic cost.
MAX_SECTIONS = 300
_REACHES = (150, 500, 1500)
_COMPARED_REACHES = (300, 1200)
_EDGES_AT_ONCE = 60
_PLAUSIBLE = 0.12
_SHORTEST_SECTION = 100
# This limits the words that a missed change of source can mislabel.
_LONGEST_SECTION = 2000


def _sides(words: NDArray, reach: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Inner edges by blocks: the `reach` words before each, and those after."""
    before, size, edges = np.append(0, words.cumsum()), len(words), np.arange(1, len(words))
    firsts = np.maximum(before.searchsorted(before[edges] - reach, "right") - 1, 0)
    lasts = np.minimum(before.searchsorted(before[edges] + reach), size)
    return run_members(firsts, edges, size), run_members(edges, lasts, size)


def _batches(blocks: BookBlocks) -> list[slice]:
    starts = range(0, len(blocks) - 1, _EDGES_AT_ONCE)
    return [slice(start, start + _EDGES_AT_ONCE) for start in starts]


def _cosines(blocks: BookBlocks, view: sparse.csr_array, reach: int) -> NDArray:
    """For each inner edge, the cosine of its two sides."""
    sides, found = _sides(blocks.words, reach), []
    for batch in _batches(blocks):
        left, right = (topic_vectors(side[batch] @ view) for side in sides)
        found.append((left * right).sum(axis=1))
    return np.concatenate(found)


def _odds(blocks: BookBlocks) -> NDArray:
    """ODDS by _COMPARED_REACHES by inner edges, for the two sides of each."""
    lefts, rights = zip(*(_sides(blocks.words, r) for r in _COMPARED_REACHES), strict=True)
    found = []
    for batch in _batches(blocks):
        sets = sparse.vstack([side[batch] for side in (*lefts, *rights)], format="csr")
        used, first = np.unique(sets.indices), np.arange(sets.shape[0] // 2)
        parts = run_members(used, used + 1, len(blocks))
        values = compare(blocks, parts, sets[:, used].toarray(), first, first + len(first))
        found.append(values[: len(ODDS)].reshape(len(ODDS), len(lefts), -1))
    return np.concatenate(found, axis=2)


def source_change_table(blocks: BookBlocks) -> Table:
    """Build a row for each inner edge of `blocks`."""
    before = blocks.words.cumsum()[:-1]
    columns = {
        "seam: here": blocks.seams,
        "seam: above the edges beside it": above_neighbours(blocks.seams, 1),
        "layout: paragraph break": blocks.opens_paragraph,
        "size: the smaller block": np.minimum(blocks.words[:-1], blocks.words[1:]),
        "position: words to an end": np.minimum(before, blocks.words.sum() - before).clip(0, 1000),
    }
    differences = {
        f"in the text: {name}, {reach} words": -np.log(_cosines(blocks, view, reach) + 0.02)
        for name, view in blocks.topics.items()
        for reach in _REACHES
    }
    for name, odds in zip(ODDS, _odds(blocks), strict=True):
        differences |= {
            f"{name}, {r} words": o for r, o in zip(_COMPARED_REACHES, odds, strict=True)
        }
    for name, values in differences.items():
        columns[name] = values
        columns[f"{name}, above the usual"] = values - np.median(values)
        columns[f"{name}, above the edges beside it"] = above_neighbours(values, 2)
    return Table.of(columns, len(before))


def cut_into_sections(words: NDArray, source_changes: NDArray, fewest: int) -> NDArray[np.int64]:
    """Cut at the likeliest changes of source, and wherever else a section would be too long.

    Args:
        words: The number of words in each block.
        source_changes: For each inner edge, the probability that the source changes.
        fewest: The fewest sections to make, if there are that many blocks.

    Returns:
        The first block of each section, and then the number of blocks.
    """
    before, cuts = np.append(0, words.cumsum()), [0, len(words)]
    longest = max(_LONGEST_SECTION, 4 * before[-1] / MAX_SECTIONS)
    order = (np.argsort(-source_changes, kind="stable") + 1).tolist()
    for edge in order:
        place = bisect(cuts, edge)
        sides = before[edge] - before[cuts[place - 1]], before[cuts[place]] - before[edge]
        is_change = source_changes[edge - 1] >= _PLAUSIBLE and len(cuts) <= MAX_SECTIONS * 0.6
        if min(sides) >= (_SHORTEST_SECTION if is_change else longest / 4) and (
            is_change or sum(sides) > longest
        ):
            cuts.insert(place, edge)
    for edge in order:
        if len(cuts) <= fewest and edge not in cuts:
            insort(cuts, edge)
    return np.array(cuts)
