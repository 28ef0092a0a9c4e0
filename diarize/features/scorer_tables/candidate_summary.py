"""Summaries of the scored candidates, as features of later scorers.

Throughout, `log_odds` is the candidate scorer's output for each candidate.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from diarize.features.blocks import Blocks
from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.scorer_tables.candidates import Candidates
from diarize.features.table import Table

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
