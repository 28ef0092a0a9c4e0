"""One author or several? The inputs of the regressions on which the verdict and k both rest.

A text may have a foreign passage, or be divided among writers who each wrote a large part. The two
show in different ways, so each has log odds of its own.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.pipeline.blocks import Blocks, either
from diarize.pipeline.partitions import expected_bcubed
from diarize.pipeline.sections import SEPARATION

# The odds of honest texts are not followed past this many words.
_LONGEST = 10_000
# A candidate with this share of the text, or with so many words, may be a co-author's part.
_LARGE_SHARE, _LARGE_WORDS = 0.2, 2000
# Log odds beyond this say no more.
_CERTAIN = 8


def _size(blocks: Blocks) -> float:
    return float(np.log(min(blocks.words.sum(), _LONGEST) / 1000))


def null_quantile_table(blocks: Blocks, best: NDArray[np.bool_]) -> Table:
    """What shows how high an honest text of this length and kind may score.

    In some genres all parts of a text differ, which shows outside the `best` candidate too.
    """
    rest, size = ~best[None], _size(blocks)
    columns = {"size: words, log": size, "size: words, log, squared": size**2}
    return Table.of(columns | {f"{OTHER_TEXT}, the rest": blocks.mean_odds(rest, rest)[0, 0]}, 1)


def passage_table(blocks: Blocks, excess: float) -> Table:
    """`excess` is the outlier scorer's summed odds, over those that are usual for such a text."""
    return blocks.by_length(
        {"outliers: over the usual": excess, "size: words, log": _size(blocks)}, 1
    )


def separation_table(blocks: Blocks, labels: NDArray[np.int64]) -> Table:
    """One row: how far apart the two closest authors of a long text lie. An essay has zeros."""
    names = (*SEPARATION, *(f"{odds}, the closest authors" for odds in ODDS))
    values = np.zeros((1, len(names)), np.float32)
    if blocks.book_weight:
        sections, authors = blocks.sections, one_hot(labels)
        shares = (authors * blocks.words) @ one_hot(sections.of_block).T / sections.words
        pair = authors[list(sections.closest_authors(shares))]
        whole = blocks.compare(pair, np.array([0]), np.array([1]))
        values += blocks.book_weight * np.append(sections.separation(shares), whole)
    return Table(names, values)


def divided_table(
    blocks: Blocks,
    same: NDArray[np.float64],
    partitions: Mapping[int, NDArray[np.int64]],
    candidates: Table,
    candidate_odds: NDArray[np.float64],
) -> Table:
    """One row: the large candidate that is least like the rest, and how well the blocks divide.

    Args:
        blocks: The document.
        same: Blocks by blocks, the probability of one author.
        partitions: For each number of authors, the author of each block.
        candidates: The outlier scorer's rows.
        candidate_odds: Its answers.
    """
    odds = np.stack([candidates[name] for name in ODDS])
    of_text, shares = np.minimum(odds[0], _CERTAIN), candidates["size: share of the text"]
    seams = logit(candidates["seam: weakest"].clip(1e-3, 0.999))
    is_large = (shares >= _LARGE_SHARE) | (candidates["size: words"] >= _LARGE_WORDS)
    handicap = np.where(is_large, 0, -30)
    best = (either(odds) + (of_text + seams) / 2 + handicap).argmax()
    fits = [expected_bcubed(same, blocks.shares, p) for k, p in partitions.items() if k <= 4]
    of_candidates = {
        OTHER_TEXT: of_text,
        f"{OTHER_TEXT}, if low": np.minimum(of_text, 2),
        OTHER_WRITER: odds[1],
        "comparison: either": either(odds),
        "seam: several": candidates["seam: number"] > 1,
        "size: its words, log": np.log(candidates["size: words"]),
        "size: its share": shares,
    }
    for name in (
        *(f"{own}, blocks across, over outside" for own in ODDS),
        f"{OTHER_WRITER}, blocks outside",
    ):
        of_candidates[name] = candidates[name]
    columns = {name: values[best] for name, values in of_candidates.items()} | {
        "outliers: all together": np.logaddexp.reduce(candidate_odds),
        "outliers: the large together": np.logaddexp.reduce(
            np.where(handicap, -10, candidate_odds)
        ),
        "size: words, log": _size(blocks),
        "pair: gain in expected BCubed": max(fits[1:]) - fits[0],
        "pair: mean": blocks.shares @ same @ blocks.shares,
        "seam: expected, log": np.log(blocks.strengths.sum() + 0.1),
    }
    return blocks.by_length(columns, 1)
