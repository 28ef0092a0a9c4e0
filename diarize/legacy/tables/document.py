"""The document scorer's features in a model without candidates.

The likeliest divisions of the text mostly follow its topics. To tell whether the author changes
too, the difference between the parts is set against the differences inside the main part.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.blocks import SPACE_COSINE, Blocks, SetPairs, key_measures

_SUMMARISED = (
    SPACE_COSINE,
    "space: phrasing",
    "habit: all, distance",
    "style: phrasing pairs, distance",
    "style: punctuation, distance",
    "topic: content words, cosine",
)


def _halves(blocks: Blocks, members: NDArray[np.bool_]) -> list[NDArray[np.bool_]]:
    middles = np.cumsum(blocks.words * members) - blocks.words / 2
    early = members & (middles < blocks.words @ members / 2)
    return [early, members & ~early]


def _across_and_within(blocks: Blocks, parts: Iterable[NDArray[np.bool_]]) -> SetPairs:
    """Each part against the rest, and the rest's halves against each other."""
    sets = np.array([s for part in parts for s in (part, ~part, *_halves(blocks, ~part))])
    first = np.arange(0, len(sets), 2)
    return SetPairs(sets, first, first + 1)


def _each_with_each(labels: NDArray[np.int64]) -> SetPairs:
    sets = one_hot(labels)
    return SetPairs(sets, *np.triu_indices(len(sets), 1))


def _divisions(
    blocks: Blocks, divisions: Iterable[str], compared: dict[str, NDArray], habits: NDArray
) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for index, division in enumerate(divisions):
        across, within = 2 * index, 2 * index + 1
        columns |= {f"{name}, {division}": values[across] for name, values in compared.items()}
        for name in key_measures(_SUMMARISED, compared):
            values = compared[name]
            columns[f"{name}, within the rest of {division}"] = values[within]
            columns[f"{name}, {division} beyond the rest"] = values[across] - values[within]
        scores = dict(zip(blocks.features.habits.names, habits[across], strict=True))
        for name in (
            "sentence length",
            "word length",
            "commas",
            "contractions",
            "paragraph breaks",
        ):
            columns[f"habit: {name}, {division}"] = scores[name]
        columns[f"habit: the largest difference, {division}"] = habits[across].max()
    return columns


def _among_parts(labels: NDArray, compared: dict[str, NDArray], title: str) -> dict[str, Any]:
    weights = compared["size: the smaller"]
    columns = {f"size: {title}": float(labels.max() + 1)}
    for name in key_measures(_SUMMARISED, compared):
        values = compared[name]
        sizeable = values[weights >= min(weights.max(), 120)]
        columns[f"{name}, mean among {title}"] = values @ weights / weights.sum()
        columns[f"{name}, least among {title}"] = sizeable.min()
        columns[f"{name}, most among {title}"] = sizeable.max()
    return columns


def document_table(
    blocks: Blocks,
    same: NDArray,
    halves: NDArray[np.int64],
    groups: NDArray[np.int64],
    outliers: NDArray[np.float64],
    flagged: NDArray[np.bool_],
) -> Table:
    """Build the document's one row.

    Args:
        blocks: The document.
        same: Blocks by blocks, the probability of one author.
        halves: Each block's group in the partition into two.
        groups: Each block's group in the best partition.
        outliers: Each block's probability of not being the main author's.
        flagged: Whether each block is among the likeliest intrusions.
    """
    smaller = halves == np.bincount(halves, blocks.shares).argmin()
    divisions = {"the candidates": flagged, "the two groups": smaller}
    strongest = np.sort(np.pad(blocks.strengths, (3, 0)))[::-1]
    support = same @ blocks.shares
    sections = blocks.sections(min(strongest[0], 0.3))
    divided = _across_and_within(blocks, divisions.values())
    of_divisions, of_groups, of_sections = blocks.compare_each(
        [divided, _each_with_each(groups), _each_with_each(sections)]
    )
    columns = _divisions(blocks, divisions, of_divisions, np.abs(blocks.habit_scores(*divided)))
    columns |= _among_parts(groups, of_groups, "the groups")
    columns |= _among_parts(sections, of_sections, "the sections")
    for division, part in divisions.items():
        weights = np.outer(blocks.shares * part, blocks.shares * ~part)
        columns[f"pair: same author, {division}"] = (same * weights).sum() / (weights.sum() + 1e-9)
        columns[f"size: share, {division}"] = blocks.shares @ part
        columns[f"seam: number, {division}"] = np.count_nonzero(np.diff(part))
    columns |= {f"seam: strongest {rank + 1}": strongest[rank] for rank in range(4)}
    columns |= {
        "seam: expected": blocks.strengths.sum(),
        "pair: mean": support @ blocks.shares,
        "pair: lowest block": support.min(),
        "pair: lowest pair": same.min(),
        "outlier: highest": outliers.max(),
        "outlier: mean": outliers @ blocks.shares,
        "outlier: mean of the candidates": np.average(outliers, weights=blocks.shares * flagged),
        "size: words": blocks.words.sum(),
        "layout: has paragraphs": blocks.features.opens_paragraph[1:].any(),
    }
    return Table.of(columns, 1)
