"""The outlier scorer's rows: each set of blocks that may be foreign, against the rest."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.features.comparison import ODDS
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.pipeline.blocks import Blocks, named_odds

_MAX_SHARE, _LEAST_WORDS = 0.55, 30
# The start and the end of a text count as seams of this probability.
_END_STRENGTH = 0.3
# The groups of the divisions among up to this many authors are candidates too.
_MAX_GROUPS = 4
# A neighbour's weight falls by a factor of e over this many words.
_NEAR_WORDS = 500


def runs_of(blocks: Blocks, least: float, most: float) -> tuple[NDArray, NDArray, NDArray]:
    """All runs of blocks with `least` to `most` words: their starts, their ends, and their sets."""
    start, end = np.triu_indices(len(blocks) + 1, 1)
    before = np.append(0, blocks.words.cumsum())
    words = before[end] - before[start]
    fits = (words >= least) & (words <= most)
    start, end, places = start[fits], end[fits], np.arange(len(blocks))
    return start, end, (places >= start[:, None]) & (places < end[:, None])


def _runs(blocks: Blocks, same: NDArray) -> NDArray[np.bool_]:
    """The runs of blocks with the likeliest seams at their ends, and least like the rest."""
    start, end, runs = runs_of(blocks, _LEAST_WORDS, _MAX_SHARE * blocks.words.sum())
    inside, outside = runs * blocks.shares, ~runs * blocks.shares
    across = (inside @ same * outside).sum(axis=1) / inside.sum(axis=1) / outside.sum(axis=1)
    strengths = np.pad(blocks.strengths, 1, constant_values=_END_STRENGTH)
    promise = np.log(strengths[start] * strengths[end]) - logit(across.clip(1e-4, 1 - 1e-4))
    # A run ties with its complement, and rounding errors must not decide between them.
    return runs[np.argsort(-promise.round(9), kind="stable")[: blocks.search.runs]]


def candidate_sets(
    blocks: Blocks, same: NDArray, partitions: Mapping[int, NDArray]
) -> NDArray[np.bool_]:
    """Candidates by blocks: runs, and the groups of the coarsest `partitions`.

    `same` is the probability of one author, blocks by blocks. A group of over half the text
    gives its complement.
    """
    groups = np.concatenate([one_hot(p) for k, p in partitions.items() if 1 < k <= _MAX_GROUPS])
    found = np.concatenate([_runs(blocks, same), groups ^ (groups @ blocks.shares > 0.5)[:, None]])
    return np.array(list({row.tobytes(): row for row in found}.values()))


def _place_columns(blocks: Blocks, sets: NDArray[np.bool_]) -> dict[str, NDArray]:
    cuts, strengths = np.diff(sets, axis=1), blocks.strengths
    before, opens = np.append(0, blocks.shares.cumsum()), blocks.opens_paragraph
    return {
        "size: words": sets @ blocks.words,
        "size: share of the text": sets @ blocks.shares,
        "size: words in the text": np.full(len(sets), blocks.words.sum()),
        "position: share before": before[sets.argmax(axis=1)],
        "position: share after": 1 - before[len(blocks) - sets[:, ::-1].argmax(axis=1)],
        "seam: number": cuts.sum(axis=1),
        "seam: weakest": np.where(cuts, strengths, 1).min(axis=1),
        "seam: strongest": (cuts * strengths).max(axis=1),
        "seam: strongest inside": (sets[:, 1:] * ~cuts * strengths).max(axis=1),
        "seam: strongest outside": (~sets[:, 1:] * ~cuts * strengths).max(axis=1),
        "seam: expected elsewhere": ~cuts @ strengths,
        "layout: seams at paragraph breaks": cuts @ (1.0 * opens[blocks.edges[1:-1]]) / cuts.sum(1),
        "layout: breaks for a sentence": np.full(len(sets), opens[1:].mean()),
    }


def _pair_columns(blocks: Blocks, sets: NDArray[np.bool_]) -> dict[str, NDArray]:
    """The mean odds between the set's blocks and the others, beside those within each side."""
    across, inside, outside = (
        blocks.paired_mean_odds(*sides) for sides in ((sets, ~sets), (sets, sets), (~sets, ~sets))
    )
    inside = np.where(sets.sum(axis=1) > 1, inside, np.nan)
    measures = {
        "blocks across": across,
        "blocks inside": inside,
        "blocks outside": outside,
        "blocks across, over inside": across - inside,
        "blocks across, over outside": across - outside,
    }
    return named_odds(measures)


def neighbourhood_odds(blocks: Blocks, sets: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """Mean `ODDS` by sets: against the blocks just before or just after, whichever are more like
    the set, and between those two. The second is NaN for a set at an end of the text."""
    before, after = (np.exp(-abs(gap) / _NEAR_WORDS) * (gap >= 0) for gap in blocks.distances(sets))

    def mean_odds(first: NDArray, second: NDArray) -> NDArray:
        odds = blocks.paired_mean_odds(first, second)
        return np.where(first.any(axis=1) & second.any(axis=1), odds, np.nan)

    return np.fmin(mean_odds(sets, before), mean_odds(sets, after)), mean_odds(before, after)


def _neighbourhood_columns(blocks: Blocks, sets: NDArray[np.bool_]) -> dict[str, NDArray]:
    """The text goes on after an inserted passage, but not after a change of chapter."""
    nearer, bridge = neighbourhood_odds(blocks, sets)
    measures = {
        "the nearer neighbour": nearer,
        "between the neighbours": bridge,
        "the nearer neighbour, over between them": nearer - bridge,
    }
    return named_odds(measures)


def _contrasts(blocks: Blocks, sets: NDArray[np.bool_], table: Table) -> NDArray[np.float64]:
    """Sets by the columns of `table`, which has a row for each sentence: z-scores of the means."""
    values = table.values - table.values.mean(axis=0)
    sizes = sets @ np.diff(blocks.edges)
    errors = np.sqrt(sizes * (1 - sizes / len(values)))[:, None] * (values.std(axis=0) + 1e-6)
    return sets @ (blocks.members @ values) / errors


def outlier_table(blocks: Blocks, sets: NDArray[np.bool_], added: Mapping[str, Table]) -> Table:
    """A row for each of `sets`.

    Args:
        blocks: The document.
        sets: Candidates by blocks.
        added: By family, what an annotator or an encoder adds to each sentence's vector.
    """
    own = np.arange(len(sets))
    odds = blocks.compare(np.concatenate([sets, ~sets]), own, own + len(sets)).T
    columns = _place_columns(blocks, sets) | _pair_columns(blocks, sets)
    columns |= _neighbourhood_columns(blocks, sets)
    for name, values in zip((*ODDS, "comparison: both"), (*odds, odds.sum(axis=0)), strict=True):
        columns[name] = values
        # How far a part usually lies from the rest depends on the writer and the genre.
        columns[f"{name}, over the median"] = values - np.median(values)
        columns[f"{name}, below the highest"] = values - values.max()
        apart = np.where(sets @ sets.T, -20, values).max(axis=1)
        columns[f"{name}, highest apart from it"] = apart
    relational = blocks.sentences.relational
    columns |= dict(zip(relational.names, _contrasts(blocks, sets, relational).T, strict=True))
    for family, table in added.items():
        distances = (_contrasts(blocks, sets, table) ** 2).mean(axis=1)
        columns[f"{family}: distance"] = distances
        columns[f"{family}: distance, over the median"] = distances / (np.median(distances) + 1e-6)
    return Table.of(columns, len(sets))
