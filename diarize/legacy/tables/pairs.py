"""The pair scorer's features: two blocks, the sections around them, and the seams between."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.comparison import ODDS
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.blocks import SPACE_COSINE, Blocks, SetPairs, key_measures, suffixed

SECTION_STRENGTHS = {"short sections": 0.2, "long sections": 0.5}
_COMPARED_WITH_OTHERS = (SPACE_COSINE, "topic: content words, cosine")
_HABITS = (
    "sentence length",
    "word length",
    "commas",
    "paragraph breaks",
    "words of 14 letters or more",
    "missing spaces after punctuation",
    "spaces before punctuation",
    "semicolons",
    "contractions",
    "connectives",
    "intensifiers",
    "first person singular",
    "second person",
    "commas before 'and' or 'or'",
    "sentences with an early comma",
)


def _among_others(values: NDArray, words: NDArray) -> dict[str, NDArray]:
    """Set each pair's similarity against those that its two sets have with all the others."""
    weights = words * (1 - np.eye(len(words))) + 1e-9
    known = np.where(np.isnan(values), 0, values) * (weights > 1e-6)
    above_mean = values - ((known * weights).sum(axis=1) / weights.sum(axis=1))[:, None]
    below_best = values - known.max(axis=1, keepdims=True)
    rows = np.where(np.isnan(above_mean), 0, above_mean) * np.sqrt(weights)
    lengths = np.linalg.norm(rows, axis=1) + 1e-9
    return {
        "above their means": above_mean + above_mean.T,
        "below their best, least": np.maximum(below_best, below_best.T),
        "below their best, most": np.minimum(below_best, below_best.T),
        "agreement on others": rows @ rows.T / np.outer(lengths, lengths),
    }


def _all_pairs(labels: NDArray) -> SetPairs:
    sets = one_hot(labels)
    return SetPairs(sets, *np.divmod(np.arange(len(sets) ** 2), len(sets)))


def _set_columns(
    blocks: Blocks, labels: NDArray, columns: dict[str, NDArray], first: NDArray, second: NDArray
) -> dict[str, NDArray]:
    """How the sets that hold the two blocks compare. A pair within one set has no values."""
    sets, rows, others = _all_pairs(labels)
    for name in key_measures(_COMPARED_WITH_OTHERS, columns):
        similarity = columns[name].reshape(len(sets), -1)
        found = _among_others(
            expit(-similarity / 3) if name in ODDS else similarity, sets @ blocks.words
        )
        columns |= {f"{name}, {detail}": values.ravel() for detail, values in found.items()}
    habits = np.abs(blocks.habit_scores(sets, rows, others))
    for name in _HABITS:
        columns[f"habit: {name}"] = habits[:, blocks.features.habits.names.index(name)]
    picked = np.array(list(columns.values()))[:, labels[first] * len(sets) + labels[second]]
    picked[:, labels[first] == labels[second]] = np.nan
    return dict(zip(columns, picked, strict=True))


def _seams_between(blocks: Blocks, first: NDArray, second: NDArray) -> dict[str, NDArray]:
    strengths = blocks.strengths
    expected = np.append(0, strengths.cumsum())
    unbroken = np.append(0, np.log1p(-strengths).cumsum())
    # An even number of seams between two blocks may lead back to the same author.
    signs = np.cumprod(np.where(np.triu(np.ones((len(strengths),) * 2)), 1 - 2 * strengths, 1), 1)
    strongest = np.maximum.accumulate(np.triu(np.tile(strengths, (len(strengths), 1))), axis=1)
    edges = np.pad(strengths, 1, constant_values=1)
    return {
        "seam: expected between": expected[second] - expected[first],
        "seam: none between": unbroken[second] - unbroken[first],
        "seam: an even number between": signs[first, second - 1],
        "seam: strongest between": strongest[first, second - 1],
        "seam: expected in the text": np.full(len(first), expected[-1]),
        "seam: expected before": expected[first],
        "seam: expected after": expected[-1] - expected[second],
        "seam: before the first": edges[first],
        "seam: after the first": edges[first + 1],
        "seam: before the second": edges[second],
        "seam: after the second": edges[second + 1],
    }


def pair_table(blocks: Blocks) -> Table:
    """Build a row for each pair of blocks, in the order of `numpy.triu_indices(len(blocks), 1)`."""
    first, second = np.triu_indices(len(blocks), 1)
    levels = {"blocks": np.arange(len(blocks))}
    levels |= {name: blocks.sections(strength) for name, strength in SECTION_STRENGTHS.items()}
    compared = blocks.compare_each([_all_pairs(labels) for labels in levels.values()])
    columns: dict[str, NDArray] = {}
    for (name, labels), found in zip(levels.items(), compared, strict=True):
        columns |= suffixed(_set_columns(blocks, labels, found, first, second), name)
    before = np.append(0, blocks.words.cumsum())
    columns |= _seams_between(blocks, first, second) | {
        "position: words between": before[second] - before[first + 1],
        "position: share between": (before[second] - before[first + 1]) / before[-1],
        "position: of the first": before[first] / before[-1],
        "position: of the second": before[second + 1] / before[-1],
        "size: words in the text": before[-1],
    }
    return Table.of(columns, len(first))
