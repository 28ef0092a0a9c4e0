"""Each possible intrusion against the rest of its text, and summaries of them for later scorers.

Throughout, `log_odds` is the candidate scorer's output for each candidate.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.blocks import Blocks

_MAX_RUNS = 48
_MAX_SHARE, _LEAST_WORDS = 0.55, 30
# The start and the end of a text count as seams of this probability.
_END_STRENGTH = 0.3
# The groups of partitions into up to this many authors are candidates too.
_MAX_GROUPS = 4
_MAX_SPLITS = 9
# These families of features are not also given relative to the median candidate.
_ABSOLUTE_FAMILIES = ("habit", "size", "style vector")
_OF_SPLITS = (*ODDS, "size: the smaller")
_OF_A_CANDIDATE = (
    *ODDS,
    "size: the smaller",
    "size: share of the text",
    "seam: number",
    "seam: weakest",
    "layout: seams at paragraph breaks",
    "pair: across",
    "pair: inside",
    "pair: outside",
    "vocabulary: content words, cosine by rarity",
    "phrasing: masked pairs, same writer by the smaller",
    "style vector: masked words, cosine",
    "style vector: axes 49 to 80, cosine",
)
_SUMMARISED_SPLITS = 5


@dataclass(frozen=True, eq=False)
class Candidates:
    """The sets of blocks that may be intrusions.

    Attributes:
        sets: Candidates by blocks.
        table: A row of features for each candidate.
        splits: For each k from 2 up, a row that compares the two groups which merge at k - 1.
    """

    sets: NDArray[np.bool_]
    table: Table
    splits: Table


def _runs(blocks: Blocks) -> NDArray[np.bool_]:
    """The runs of blocks with the likeliest seams at their ends."""
    start, end = np.triu_indices(len(blocks) + 1, 1)
    before = np.append(0, blocks.words.cumsum())
    words = before[end] - before[start]
    strengths = np.pad(blocks.strengths, 1, constant_values=_END_STRENGTH)
    fits = np.flatnonzero((words >= _LEAST_WORDS) & (words <= _MAX_SHARE * before[-1]))
    best = fits[np.argsort(-(strengths[start] * strengths[end])[fits], kind="stable")[:_MAX_RUNS]]
    places = np.arange(len(blocks))
    return (places >= start[best, None]) & (places < end[best, None])


def _groups(blocks: Blocks, partitions: Mapping[int, NDArray]) -> NDArray[np.bool_]:
    """The groups of the coarsest partitions. One of over half the text gives its complement."""
    sets = np.concatenate([one_hot(p) for k, p in partitions.items() if 1 < k <= _MAX_GROUPS])
    return sets ^ (sets @ blocks.shares > 0.5)[:, None]


def _splits(partitions: Mapping[int, NDArray]) -> NDArray[np.bool_]:
    """For each k from 2 up, two rows: the groups which merge at k - 1."""
    found = []
    for k in range(2, min(max(partitions), _MAX_SPLITS + 1) + 1):
        sets, coarse = one_hot(partitions[k]), partitions[k - 1]
        parents = coarse[sets.argmax(axis=1)]
        found.append(sets[parents == np.bincount(parents).argmax()])
    return np.concatenate(found)


def _place_columns(blocks: Blocks, same: NDArray, sets: NDArray[np.bool_]) -> dict[str, NDArray]:
    cuts, strengths = np.diff(sets, axis=1), blocks.strengths
    inside, outside = sets * blocks.shares, ~sets * blocks.shares
    shares, before = inside.sum(axis=1), np.append(0, blocks.shares.cumsum())
    inside, outside = inside / shares[:, None], outside / (1 - shares[:, None])
    opens = blocks.features.opens_paragraph
    return {
        "size: share of the text": shares,
        "size: words in the text": np.full(len(sets), blocks.words.sum()),
        "size: candidates": np.full(len(sets), len(sets)),
        "position: share before": before[sets.argmax(axis=1)],
        "position: share after": 1 - before[len(blocks) - sets[:, ::-1].argmax(axis=1)],
        "seam: number": cuts.sum(axis=1),
        "seam: weakest": np.where(cuts, strengths, 1).min(axis=1),
        "seam: strongest": (cuts * strengths).max(axis=1),
        "seam: strongest inside": (sets[:, 1:] * ~cuts * strengths).max(axis=1),
        "seam: strongest outside": (~sets[:, 1:] * ~cuts * strengths).max(axis=1),
        "layout: seams at paragraph breaks": cuts @ (1.0 * opens[blocks.edges[1:-1]]) / cuts.sum(1),
        "layout: breaks for a sentence": np.full(len(sets), opens[1:].mean()),
        "pair: across": (inside @ same * outside).sum(axis=1),
        "pair: inside": (inside @ same * inside).sum(axis=1),
        "pair: outside": (outside @ same * outside).sum(axis=1),
    }


def _relational_columns(blocks: Blocks, sets: NDArray[np.bool_]) -> dict[str, NDArray]:
    relational, values = blocks.features.relational, blocks.features.relational_scores
    sums = sets @ (blocks.members @ values) / np.sqrt(sets @ np.diff(blocks.edges))[:, None]
    return dict(zip(relational.names, sums.T, strict=True))


def find_candidates(blocks: Blocks, same: NDArray, partitions: Mapping[int, NDArray]) -> Candidates:
    """Choose the candidates of a document, and compute their features.

    Args:
        blocks: The document.
        same: Blocks by blocks, the probability of one author.
        partitions: For each number of authors, the author of each block.
    """
    found = np.concatenate([_runs(blocks), _groups(blocks, partitions)])
    sets = np.array(list({row.tobytes(): row for row in found}.values()))
    splits, own = _splits(partitions), np.arange(len(sets))
    first = 2 * len(sets) + np.arange(0, len(splits), 2)
    compared = blocks.compare(
        np.concatenate([sets, ~sets, splits]),
        np.append(own, first),
        np.append(own + len(sets), first + 1),
        with_measures=True,
    )
    against_rest = Table.of(compared, len(sets) + len(first)).rows(own)
    columns = _place_columns(blocks, same, sets) | _relational_columns(blocks, sets)
    for name in (OTHER_TEXT, OTHER_WRITER):
        values = against_rest[name]
        columns[f"{name}, below the highest"] = values - values.max()
        columns[f"{name}, highest apart from it"] = np.where(sets @ sets.T, -20, values).max(axis=1)
    # The usual distance of a part from the rest depends on the writer and the genre.
    is_measure = [name.partition(":")[0] not in _ABSOLUTE_FAMILIES for name in compared]
    measures = against_rest.values[:, is_measure]
    relative = Table(
        tuple(f"{name}, over the median" for name in compress(compared, is_measure)),
        np.subtract(measures, np.median(measures, axis=0), dtype=np.float32),
    )
    return Candidates(
        sets,
        Table.side_by_side([against_rest, relative, Table.of(columns, len(sets))]),
        Table.of({name: compared[name][len(sets) :] for name in _OF_SPLITS}, len(first)),
    )


def foreign_blocks(candidates: Candidates, log_odds: NDArray) -> NDArray[np.float64]:
    """For each block, the probability that it intrudes, given that one candidate does."""
    return softmax(log_odds) @ candidates.sets


def block_summary(candidates: Candidates, log_odds: NDArray) -> dict[str, NDArray]:
    """Features for each block, from the candidates that hold it."""
    holding = np.where(candidates.sets, log_odds[:, None], -15)
    columns = {
        "candidate: share of the odds": foreign_blocks(candidates, log_odds),
        "candidate: the best": holding.max(axis=0),
        "candidate: the best, below the highest": holding.max(axis=0) - log_odds.max(),
    }
    best = holding.argmax(axis=0)
    return columns | {f"{n}, best candidate": candidates.table[n][best] for n in _OF_A_CANDIDATE}


def split_summary(candidates: Candidates, rows: int) -> dict[str, NDArray]:
    """Features for `rows` values of k from 2 up: the split that makes k, and its neighbours."""
    columns = {}
    for name, found in candidates.splits.columns().items():
        values = np.append(found, np.full(rows + 1, np.nan))
        later = np.fmax.accumulate(values[::-1])[::-1]
        columns[f"{name}, last split"] = values[:rows]
        columns[f"{name}, next split"] = values[1 : rows + 1]
        columns[f"{name}, weakest split so far"] = np.minimum.accumulate(values)[:rows]
        columns[f"{name}, strongest later split"] = later[1 : rows + 1]
    return columns


def summary_table(
    blocks: Blocks, same: NDArray, candidates: Candidates, log_odds: NDArray
) -> Table:
    """Build the document scorer's row. `same` is the probability of one author, by blocks."""
    table, best = candidates.table, int(log_odds.argmax())
    apart = np.where(candidates.sets @ candidates.sets[best], -15, log_odds)
    columns: dict[str, Any] = {
        "candidate: all together": logsumexp(log_odds),
        "candidate: the best apart from the best": apart.max(),
    }
    chosen: dict[str, Any] = {
        "the best candidate": best,
        "the most unlike the text": table[OTHER_TEXT].argmax(),
        "the most unlike the writer": (
            table[OTHER_WRITER] + np.minimum(table[OTHER_TEXT], 0)
        ).argmax(),
    }
    for title, row in chosen.items():
        columns[f"candidate: {title}"] = log_odds[row]
        columns |= {f"{name}, {title}": table[name][row] for name in _OF_A_CANDIDATE}
    for name, values in candidates.splits.columns().items():
        padded = np.append(values, np.full(_SUMMARISED_SPLITS, np.nan))
        columns |= {f"{name}, split {n + 1}": padded[n] for n in range(_SUMMARISED_SPLITS)}
    splits = candidates.splits
    strongest = np.sort(np.pad(blocks.strengths, (3, 0)))[::-1]
    columns |= {f"seam: strongest {rank + 1}": strongest[rank] for rank in range(4)}
    columns |= {
        "split: most unlike both text and writer": np.minimum(*(splits[n] for n in ODDS)).max(),
        "seam: expected": blocks.strengths.sum(),
        "pair: mean": blocks.shares @ same @ blocks.shares,
        "pair: lowest pair": same.min(),
        "size: words": blocks.words.sum(),
        "layout: breaks for a sentence": blocks.features.opens_paragraph[1:].mean(),
    }
    return Table.of(columns, 1)
