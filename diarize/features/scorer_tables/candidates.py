"""What the candidate scorer sees: each part of a text that may be foreign, against the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from diarize.features.blocks import Blocks
from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.membership import one_hot
from diarize.features.table import Table

_MAX_RUNS = 48
_MAX_SHARE, _LEAST_WORDS = 0.55, 30
# The ends of a text bound a foreign passage about as often as an edge of this strength does.
_END_STRENGTH = 0.3
# The groups of partitions into up to so many authors are candidates too.
_MAX_GROUPS = 4
_MAX_SPLITS = 9
_OF_SPLITS = (*ODDS, "size: the smaller")


@dataclass(frozen=True, eq=False)
class Candidates:
    """`sets` is candidates by blocks, and `table` has a row for each candidate.

    `splits` has a row for each k from 2 up: the two groups that are one with an author fewer.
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
    """Several passages by one stranger, or all but the main author's."""
    sets = np.concatenate([one_hot(p) for k, p in partitions.items() if 1 < k <= _MAX_GROUPS])
    return sets ^ (sets @ blocks.shares > 0.5)[:, None]


def _splits(partitions: Mapping[int, NDArray]) -> NDArray[np.bool_]:
    """Two rows for each k from 2 up."""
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
    relational = blocks.features.relational
    values = relational.values.astype(np.float64)
    values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
    sums = sets @ (blocks.members @ values) / np.sqrt(sets @ np.diff(blocks.edges))[:, None]
    return dict(zip(relational.names, sums.T, strict=True))


def find_candidates(blocks: Blocks, same: NDArray, partitions: Mapping[int, NDArray]) -> Candidates:
    found = np.concatenate([_runs(blocks), _groups(blocks, partitions)])
    sets = np.array(list({row.tobytes(): row for row in found}.values()))
    splits, own = _splits(partitions), np.arange(len(sets))
    first = 2 * len(sets) + np.arange(0, len(splits), 2)
    compared = blocks.compare(
        np.concatenate([sets, ~sets, splits]),
        np.append(own, first),
        np.append(own + len(sets), first + 1),
        in_full=True,
    )
    against_rest = Table.of(compared, len(sets) + len(first)).rows(own)
    columns = _place_columns(blocks, same, sets) | _relational_columns(blocks, sets)
    for name in (OTHER_TEXT, OTHER_WRITER):
        values = against_rest[name]
        columns[f"{name}, below the highest"] = values - values.max()
        columns[f"{name}, highest apart from it"] = np.where(sets @ sets.T, -20, values).max(axis=1)
    # How far a text's parts usually stand from the rest differs by writer and by genre.
    is_measure = [not name.startswith(("habit", "size", "style vector")) for name in compared]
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
