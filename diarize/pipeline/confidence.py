"""How often a block's label is right, once found authors are matched one to one with true ones.

An HMM fitted to a single document is far too sure of itself, so its posteriors are rescaled.
"""

import numpy as np
from numpy.typing import NDArray

from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.pipeline.analysis import Analysis

_TEMPERATURE = 8
# Stored scorers read this value of the feature "count: probability of k" as "k was given".
_K_WAS_GIVEN = 2


def probability_if_chosen(k: int, count_probabilities: dict[int, float]) -> float | None:
    """The probability of `k` authors, or None where no other number was allowed."""
    return count_probabilities[k] if len(count_probabilities) > 1 else None


def k_feature(k_probability: float | None) -> dict[str, float]:
    return {"count: probability of k": _K_WAS_GIVEN if k_probability is None else k_probability}


def confidence_table(analysis: Analysis, k: int, k_probability: float | None) -> Table:
    """A row for each block. `k_probability` is None where the caller gave k."""
    fit, blocks, same = analysis.fit(k), analysis.blocks, analysis.same_author
    sets, own = one_hot(fit.labels) * blocks.shares, (np.arange(len(blocks)), fit.labels)
    shares = sets.sum(axis=1)
    links = same @ sets.T / shares
    claims = same @ sets.T / (same @ blocks.shares)[:, None]
    rivals = links.copy()
    rivals[own] = 0
    outliers = analysis.block_outlier_scores
    columns = {
        "hmm: posterior": fit.posteriors[own],
        "pair: with its author": links[own],
        "pair: with the closest other author": rivals.max(axis=1),
        "pair: margin": links[own] - rivals.max(axis=1),
        "pair: share of its writer that its author holds": claims[own],
        "pair: product of both": claims[own] * links[own],
        "pair: with the text": same @ blocks.shares,
        "size: its author's share": shares[fit.labels],
        "size: its author's words": shares[fit.labels] * blocks.words.sum(),
        "size: words": blocks.words,
        "outlier: score": outliers,
        "outlier: score, were several unsure": outliers * analysis.p_several,
        "document: several authors": analysis.p_several,
        "count: k": k,
        **k_feature(k_probability),
        "count: expected BCubed below the best": analysis.expected_bcubed[k]
        - max(analysis.expected_bcubed.values()),
    }
    return Table.of(columns, len(blocks))


def label_blocks(
    analysis: Analysis, k: int, count_probabilities: dict[int, float]
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Each block's author among `k`, the confidence in that, and its rescaled posteriors."""
    fit = analysis.fit(k)
    table = confidence_table(analysis, k, probability_if_chosen(k, count_probabilities))
    confidences = analysis.scorers["confidence"].probabilities(table)
    # The other authors share what is left in the HMM's order.
    rivals = np.maximum(fit.posteriors, 1e-12) ** (1 / _TEMPERATURE)
    return fit.labels, confidences, with_confidences(fit.labels, rivals, confidences)


def with_confidences(labels: NDArray, rivals: NDArray, confidences: NDArray) -> NDArray[np.float64]:
    """Parts by authors. What a part's own author leaves is shared out in proportion to `rivals`."""
    if not labels.any():
        return np.ones((len(labels), 1))
    own = one_hot(labels).T
    others = np.where(own, 0, rivals)
    others /= others.sum(axis=1, keepdims=True)
    # A part's own author stays its likeliest, even where that is rarely the true one.
    rival = others.max(axis=1)
    top = np.maximum(confidences, (rival + 1e-6) / (1 + rival))[:, None]
    return np.where(own, top, (1 - top) * others)
