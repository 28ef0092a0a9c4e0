"""The outlier scorer's features: a sentence, its neighbours, and its block against the rest."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d

from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.blocks import SPACE_COSINE, Blocks, SetPairs, key_measures, suffixed
from diarize.legacy.tables.pairs import SECTION_STRENGTHS

_NEIGHBOURS = np.array([0.15, 0.35, 0, 0.35, 0.15])
HABIT_SUFFIX = " of its group against the rest"


def _sentence_columns(blocks: Blocks) -> dict[str, NDArray]:
    features = blocks.features
    values = features.relational_scores
    in_block = (blocks.members @ values / np.diff(blocks.edges)[:, None])[blocks.of_sentence]
    around = convolve1d(values, _NEIGHBOURS, axis=0, mode="mirror")
    columns = {}
    for index, name in enumerate(features.relational.names):
        columns[name] = values[:, index]
        columns[f"{name}, neighbours"] = around[:, index]
        columns[f"{name}, block"] = in_block[:, index]
    for name in ("sentence length", "word length", "function words", "commas"):
        rates = features.habits.rates()[:, features.habits.names.index(name)]
        columns[f"habit: {name}"] = rates - rates.mean()
        columns[f"habit: {name}, neighbours"] = convolve1d(rates - rates.mean(), _NEIGHBOURS)
    return columns


def _set_columns(
    blocks: Blocks, same: NDArray, labels: NDArray, columns: dict[str, NDArray]
) -> dict[str, NDArray]:
    """For each block, features of the set that holds it against the rest of the text."""
    sets = one_hot(labels)
    shares = sets @ blocks.shares
    columns["size: share of the text"] = shares
    columns["pair: same author as the text"] = (
        sets @ (blocks.shares * (same @ blocks.shares)) / shares
    )
    for name in key_measures((SPACE_COSINE, "topic: content words, cosine"), columns):
        columns[f"{name}, above the lowest"] = columns[name] - columns[name].min()
        columns[f"{name}, above the mean"] = columns[name] - columns[name] @ shares
    return {name: values[labels] for name, values in columns.items()}


def _block_columns(blocks: Blocks, same: NDArray) -> dict[str, NDArray]:
    support = same @ blocks.shares
    core = blocks.shares * support**4
    with_core = same @ core / core.sum()
    before = np.append(0, blocks.shares.cumsum())
    edges = np.pad(blocks.strengths, 1, constant_values=np.nan)
    expected = np.append(0, blocks.strengths.cumsum())
    return {
        "pair: same author as the text": support,
        "pair: same author as the core": with_core,
        "pair: same author as the core, above the lowest": with_core - with_core.min(),
        "pair: same author as the core, over the highest": with_core / with_core.max(),
        "pair: same author as the core, previous block": np.append(np.nan, with_core[:-1]),
        "pair: same author as the core, next block": np.append(with_core[1:], np.nan),
        "pair: share of the text that is odder": (with_core < with_core[:, None]) @ blocks.shares,
        "pair: mean of the text": np.full(len(blocks), support @ blocks.shares),
        "seam: before the block": edges[:-1],
        "seam: after the block": edges[1:],
        "seam: expected before": expected,
        "seam: expected after": expected[-1] - expected,
        "position: share before": before[:-1],
        "position: share after": 1 - before[1:],
        "size: words in the block": blocks.words,
        "size: words in the text": np.full(len(blocks), blocks.words.sum()),
    }


def group_columns(blocks: Blocks, same: NDArray, groups: NDArray) -> dict[str, NDArray]:
    """Compare each block's section, and its group, with the rest. For models without candidates.

    Args:
        blocks: The document.
        same: Blocks by blocks, the probability of one author.
        groups: Each block's group in the best partition.
    """
    sections = blocks.sections(min(SECTION_STRENGTHS.values()))
    comparisons = [SetPairs.against_rest(one_hot(labels)) for labels in (sections, groups)]
    of_sections, of_groups = blocks.compare_each(comparisons)
    columns = suffixed(_set_columns(blocks, same, sections, of_sections), "section")
    columns |= suffixed(_set_columns(blocks, same, groups, of_groups), "group")
    habits = blocks.habit_scores(*comparisons[1])[groups]
    return columns | blocks.features.habits.columns(np.abs(habits), HABIT_SUFFIX)


def outlier_table(blocks: Blocks, same: NDArray, against_rest: dict[str, NDArray]) -> Table:
    """Build a row for each sentence.

    Args:
        blocks: The document.
        same: Blocks by blocks, the probability of one author.
        against_rest: Features of each block, from `group_columns` or `block_summary`.
    """
    own = Table.of(_sentence_columns(blocks), len(blocks.features))
    of_blocks = Table.of(_block_columns(blocks, same) | against_rest, len(blocks))
    return Table.side_by_side([own, of_blocks.rows(blocks.of_sentence)])
